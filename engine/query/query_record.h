// What is known about a query from its start: the part that system.processes and system.query_log have in common.
#pragma once
#include <chrono>
#include <string>
#include <vector>
#include "engine/access/user.h"

namespace stoa {
struct QueryClient {
  std::string address;
  std::string user_agent;
};

struct QueryRecord {
  /// Unique among the running queries of its user.
  std::string id;
  std::string user;
  /// Without an insert's data, and cut to kMaxTextBytes.
  std::string text;
  /// "Select", "Insert", "Create", ...; empty if it could not be parsed.
  std::string_view kind;
  std::string database;
  std::string log_comment;
  std::vector<SettingChange> changed_settings;
  QueryClient client;
  std::chrono::system_clock::time_point start_time = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

  static constexpr size_t kMaxTextBytes = 100'000;
};
}  // namespace stoa

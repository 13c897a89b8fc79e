// What a function may know about the query that calls it.
#pragma once
#include <memory>
#include <string>
#include "common/types/physical_type.h"

namespace stoa {
class TimeZone;
struct Settings;

struct FunctionContext {
  const TimeZone* time_zone = nullptr;  ///< For DateTime types that name none. Zones live as long as the process.
  const TimeZone* server_time_zone = nullptr;
  std::string current_database;
  std::string query_id;
  UInt32 now = 0;                            ///< Unix seconds when the query began.
  UInt32 now_nanoseconds = 0;                ///< Within that second.
  std::shared_ptr<const Settings> settings;  ///< Null outside a query, as for a table's keys.
  std::string user;
};
}  // namespace stoa

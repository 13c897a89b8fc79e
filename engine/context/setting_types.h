// Reads, checks and prints the values of settings: one function for each type of row in the tables of settings.
#pragma once
#include <string>
#include <utility>
#include <vector>
#include "common/text/text_options.h"
#include "common/types/physical_type.h"

namespace stoa {
/// How to reach one setting of a `Target`.
template <class Target>
struct SettingRow {
  std::string_view name;
  std::string_view type;
  std::string_view help;
  void (*set)(Target&, std::string_view text);
  std::string (*get)(const Target&);
};

// NOLINTBEGIN(bugprone-macro-parentheses): Target is a type.
/// The row for `Target::member`, whose text setting_types::parse<type>() reads.
#define STOA_SETTING_ROW(Target, type, name, member, help)                                                    \
  SettingRow<Target>{                                                                                         \
      #name, #type, help,                                                                                     \
      [](Target& target, std::string_view text) { target.member = setting_types::parse##type(#name, text); }, \
      [](const Target& target) { return setting_types::print(target.member); }},
// NOLINTEND(bugprone-macro-parentheses)

/// Each parser throws an error that names the setting.
namespace setting_types {
bool parseBool(std::string_view name, std::string_view text);
/// Also `auto`, which is false.
bool parseAutoBool(std::string_view name, std::string_view text);
/// With an optional suffix: k, M, G or T for powers of 1000, and Ki, Mi, Gi or Ti for powers of 1024.
UInt64 parseUInt64(std::string_view name, std::string_view text);
UInt64 parsePositive(std::string_view name, std::string_view text);
/// Also `auto`, which is 0.
UInt64 parseThreads(std::string_view name, std::string_view text);
double parseSeconds(std::string_view name, std::string_view text);
double parseRatio(std::string_view name, std::string_view text);
char parseChar(std::string_view name, std::string_view text);
std::string parseString(std::string_view name, std::string_view text);
/// A time zone's name, or nothing.
std::string parseZone(std::string_view name, std::string_view text);
std::string parseSetMode(std::string_view name, std::string_view text);
std::string parseTotalsMode(std::string_view name, std::string_view text);
std::string parseOverflowMode(std::string_view name, std::string_view text);
std::string parseBlockMethod(std::string_view name, std::string_view text);
/// From strings to strings: {'key': 'value'}.
std::string parseMap(std::string_view name, std::string_view text);
std::vector<std::pair<std::string, std::string>> mapEntries(std::string_view name, std::string_view text);
TextOptions::DateTimeOutput parseDateTimeOutputFormat(std::string_view name, std::string_view text);
TextOptions::DateTimeInput parseDateTimeInputFormat(std::string_view name, std::string_view text);

std::string print(bool value);
std::string print(UInt64 value);
std::string print(double value);
std::string print(char value);
std::string print(const std::string& value);
std::string print(TextOptions::DateTimeOutput value);
std::string print(TextOptions::DateTimeInput value);
}  // namespace setting_types
}  // namespace stoa

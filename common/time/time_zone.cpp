// Loads zones with cctz, once each, and flattens them into tables.
#include "common/time/time_zone.h"

#include <cctz/time_zone.h>
#include <unistd.h>
#include <climits>
#include <cstdlib>
#include <limits>
#include <map>
#include "common/time/zone_names.h"
#include "common/types/data_type.h"
#include "metrics/shared_mutex.h"

namespace stoa {
namespace {
constexpr size_t kMaxNameBytes = 64;
constexpr std::string_view kFixedPrefix = "Fixed/UTC";

bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Fixed/UTC+05:30:00, in whole quarters of an hour, so that users cannot make us keep very many zones.
bool isFixedOffsetName(std::string_view name) {
  const std::string_view offset = name.substr(kFixedPrefix.size());
  if (offset.size() != 9 || (offset[0] != '+' && offset[0] != '-') || !isDigit(offset[1]) || !isDigit(offset[2])) {
    return false;
  }
  const std::string_view rest = offset.substr(3);
  return offset.substr(1, 2) <= "14" && (rest == ":00:00" || rest == ":15:00" || rest == ":30:00" || rest == ":45:00");
}

/// cctz takes a name as a path. Without dots, a leading slash or a scheme, it stays inside the tz database.
bool isSafeName(std::string_view name) {
  if (name.starts_with(kFixedPrefix)) return isFixedOffsetName(name);
  if (name.empty() || name.size() > kMaxNameBytes || name[0] < 'A' || name[0] > 'Z') return false;
  return name.find("//") == std::string_view::npos && std::all_of(name.begin(), name.end(), [](char c) {
           return isDigit(c) || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '/' || c == '_' || c == '+' ||
                  c == '-';
         });
}

/// cctz remembers every name that it fails to load, so it is only given names that exist.
bool exists(const std::string& name) {
  if (name == "UTC" || name.starts_with(kFixedPrefix)) return true;
  return access((zoneDirectory() + '/' + name).c_str(), R_OK) == 0;
}

std::vector<TimeZone::Period> readPeriods(const cctz::time_zone& zone, Int64 first, Int64 last) {
  std::vector<TimeZone::Period> periods;
  cctz::time_point<cctz::seconds> start{cctz::seconds(first)};
  cctz::time_zone::civil_transition change;
  while (zone.next_transition(start, &change)) {
    const auto end = zone.lookup(change.to).trans;
    if (end <= start || end.time_since_epoch().count() >= last) break;
    periods.push_back({end.time_since_epoch().count(), zone.lookup(start).offset});
    start = end;
  }
  periods.push_back({std::numeric_limits<Int64>::max(), zone.lookup(start).offset});
  return periods;
}

class LoadedZones {
 public:
  const TimeZone* find(std::string_view name) const STOA_EXCLUDES(mutex_) {
    SharedLockGuard lock(mutex_);
    const auto found = zones_.find(name);
    return found == zones_.end() ? nullptr : &found->second;
  }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, through try_emplace.
  const TimeZone& add(const std::string& name, std::vector<TimeZone::Period> periods) STOA_EXCLUDES(mutex_) {
    LockGuard lock(mutex_);
    return zones_.try_emplace(name, name, std::move(periods)).first->second;
  }

 private:
  mutable SharedMutex mutex_;
  std::map<std::string, TimeZone, std::less<>> zones_ STOA_GUARDED_BY(mutex_);
};

std::string systemZoneName() {
  std::string name;
  if (const char* variable = std::getenv("TZ")) name = variable + (variable[0] == ':' ? 1 : 0);
  if (name.empty() || name == "/etc/localtime") {
    name.resize(PATH_MAX);
    name.resize(std::max<ssize_t>(readlink("/etc/localtime", name.data(), name.size()), 0));
  }
  for (const std::string_view folder : {"zoneinfo/", "posix/"}) {
    if (const size_t at = name.find(folder); at != std::string::npos) name.erase(0, at + folder.size());
  }
  return name;
}
}  // namespace

TimeZone::TimeZone(std::string name, std::vector<Period> periods)
    : name_(std::move(name)), periods_(std::move(periods)) {
  UInt16 period = 0;
  for (Int64 start = kFirstSecond; start <= kLastSecond; start += Int64{1} << kBucketBits) {
    while (start >= periods_[period].end) ++period;
    first_period_.push_back(period);
  }
}

const TimeZone& TimeZone::byName(std::string_view name) {
  static auto* const loaded = new LoadedZones;  // Never destroyed: threads may still use zones during exit.
  if (const TimeZone* zone = loaded->find(name)) return *zone;
  const std::string key(name);
  cctz::time_zone rules;
  if (!isSafeName(key) || !exists(key) || !cctz::load_time_zone(key, &rules)) {
    throw Error(ErrorCode::BAD_ARGUMENTS,
                "Cannot load time zone '{}'. Use a name from the tz database, such as 'UTC' or 'Europe/Berlin'",
                name.substr(0, kMaxNameBytes));
  }
  return loaded->add(key, readPeriods(rules, kFirstSecond, kLastSecond));
}

const TimeZone& TimeZone::utc() {
  static const TimeZone& zone = byName("UTC");
  return zone;
}

const TimeZone& TimeZone::system() {
  static const TimeZone& zone = []() -> const TimeZone& {
    try {
      return byName(systemZoneName());
    } catch (const Error&) {
      return utc();
    }
  }();
  return zone;
}

const TimeZone& TimeZone::of(const DataType& type, const TimeZone& fallback) {
  return type.timeZone().empty() ? fallback : byName(type.timeZone());
}
}  // namespace stoa

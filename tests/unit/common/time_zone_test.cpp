// The calendar against a walk from day to day, and the time zone tables against cctz.
#include "common/time/time_zone.h"

#include <cctz/time_zone.h>
#include <random>
#include "tests/unit/catch.h"

namespace stoa {
TEST_CASE("the calendar agrees with counting days one by one") {
  CivilDate date{0, 1, 1};
  Int32 mistakes = 0;
  for (Int32 day = dayOf(date); date.year <= 2400; ++day) {
    const CivilDate computed = civilDate(day);
    mistakes +=
        dayOf(date) != day || computed.year != date.year || computed.month != date.month || computed.day != date.day;
    ++date.day;
    if (!isValid(date))
      date = date.month == 12 ? CivilDate{date.year + 1, 1, 1} : CivilDate{date.year, date.month + 1, 1};
  }
  CHECK(mistakes == 0);
  CHECK(dayOf({1970, 1, 1}) == 0);
}

TEST_CASE("a zone's table gives cctz's offsets, and local times lead back to the first moment that shows them") {
  const std::string name = GENERATE("UTC", "America/New_York", "Australia/Lord_Howe", "Africa/Monrovia", "Asia/Gaza",
                                    "Pacific/Apia", "America/St_Johns");
  const TimeZone& zone = TimeZone::byName(name);
  cctz::time_zone reference;
  REQUIRE(cctz::load_time_zone(name, &reference));
  std::mt19937 random(1);
  std::vector<Int64> times(2000);
  for (Int64& time : times) time = static_cast<Int64>(random());
  for (const TimeZone::Period& period : zone.periodsBetween(0, kMaxDateTime)) {
    if (period.end <= kMaxDateTime) times.insert(times.end(), {period.end - 1, period.end});
  }
  for (const Int64 time : times) {
    CAPTURE(name, time);
    REQUIRE(zone.offsetAt(time) == reference.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(time))).offset);
    const Int64 first = zone.toUnix(zone.toLocal(time));
    REQUIRE((first <= time && zone.toLocal(first) == zone.toLocal(time)));
    const Int64 start = zone.startOfDay(zone.dayAt(time));
    REQUIRE((start <= time && zone.dayAt(start) == zone.dayAt(time) && zone.dayAt(start - 1) < zone.dayAt(time)));
  }
}

TEST_CASE("a zone's name cannot be a path") {
  for (const char* name :
       {"", "/usr/share/zoneinfo/UTC", "Europe/../UTC", "file:UTC", "localtime", "Europe", "Europe//Berlin"}) {
    CAPTURE(name);
    CHECK_THROWS_AS(TimeZone::byName(name), Error);
  }
  CHECK_THROWS_AS(TimeZone::byName(std::string_view("UTC\0x", 5)), Error);
}
}  // namespace stoa

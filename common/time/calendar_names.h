// The English names of months and weekdays. The first three letters of each are its short form.
#pragma once
#include <array>
#include <string_view>

namespace stoa {
constexpr size_t kShortNameLength = 3;
constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                          "May",       "June",     "July",     "August",
                                                          "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                           "Friday", "Saturday", "Sunday"};
}  // namespace stoa

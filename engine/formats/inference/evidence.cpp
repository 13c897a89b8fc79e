// Each value adds facts, and the type follows from the facts alone.
#include "engine/formats/inference/evidence.h"
#include <algorithm>
#include <cmath>
#include "common/error.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "engine/formats/input/text/filler_lines.h"
#include "engine/formats/input/text/spelling.h"

namespace stoa {
namespace {
constexpr size_t kNotFound = std::string_view::npos;

bool isBoolWord(std::string_view text) { return equalsIgnoringCase(text, "true") || equalsIgnoringCase(text, "false"); }

bool isNotFinite(std::string_view text) {
  Float64 value = 0;
  return std::ranges::none_of(text, isAsciiDigit) && parseNumber(text, value);
}

/// 00144, +4930123456 and 2310009E13 would not come back from a number as they were written.
bool isLikeCode(std::string_view text) {
  constexpr size_t kShortestPhoneNumber = 8;
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && isAsciiDigit(digits[1])) return true;
  const size_t other = digits.find_first_not_of("0123456789");
  if (other == kNotFound) return text.starts_with('+') && digits.size() >= kShortestPhoneNumber;
  return other > 1 && toLowerAscii(digits[other]) == 'e' && digits.find_first_of("+-") == kNotFound;
}

template <class T>
void agree(T proven, std::optional<T>& common) {
  if (proven != T{}) common = !common || *common == proven ? proven : T{};
}

template <class T>
T firstKnown(T hinted, T own, std::optional<T> common) {
  return hinted != T{} ? hinted : own != T{} ? own : common.value_or(T{});
}
}  // namespace

Evidence::Kind Evidence::observe(std::string_view text, const TimeZone& zone) {
  const Kind kind = observeInteger(text) ? Kind::Number : classify(withoutBlanks(text), zone);
  // A row of totals must not turn its column into text: it is refused, or skipped, when the rows are read.
  if (kind == Kind::Text && !has(kTotalsLabel) && isTotalsLabel(text)) {
    facts_ |= kTotalsLabel;
  } else {
    count(kind, text);
  }
  return kind;
}

void Evidence::observeString(std::string_view text, const TimeZone& zone, bool is_nested) {
  if (text.empty()) return count(Kind::Nothing, text);
  const bool is_time = is_nested ? observeIsoTime(text, zone) : observeTime(text, zone);
  count(is_time ? Kind::Time : Kind::Text, text);
}

void Evidence::observeToken(std::string_view token) {
  if (isBoolWord(token)) {
    facts_ |= kBool;
  } else if (isNotFinite(token)) {
    facts_ |= kNotFinite;
  } else if (!observeInteger(token)) {
    observePlainNumber(token);
    if (token.find_first_of(".eE") != kNotFound) facts_ |= kFraction | kPoint;
  }
  ++typed_;
}

Evidence::Kind Evidence::classify(std::string_view text, const TimeZone& zone) {
  if (isNullWord(text)) return Kind::Nothing;
  if (isBoolWord(text)) {
    facts_ |= kBool;
    return Kind::Bool;
  }
  if (observeTime(text, zone)) return Kind::Time;
  return observeNumber(text) ? Kind::Number : Kind::Text;
}

void Evidence::count(Kind kind, std::string_view text) {
  if (kind == Kind::Nothing) {
    facts_ |= kBlank;
  } else if (kind != Kind::Text) {
    ++typed_;
  } else if (texts_++ == 0) {
    first_text_ = quoteExcerpt(text);
  }
}

/// The common case: bare digits that fit an Int64.
bool Evidence::observeInteger(std::string_view text) {
  constexpr UInt64 kMaxExactInFloat = UInt64{1} << 53;
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  UInt64 magnitude = 0;
  if (!parseDigits(digits, magnitude) || magnitude > INT64_MAX || (digits[0] == '0' && digits.size() > 1)) return false;
  facts_ |= kNumber | (negative ? kNegative : 0) | (magnitude > kMaxExactInFloat ? kBeyondFloat : 0);
  whole_digits_ = std::max(whole_digits_, static_cast<int>(digits.size()));
  return true;
}

bool Evidence::observeNumber(std::string_view text) {
  if (isNotFinite(text)) {
    facts_ |= kNotFinite;
    return true;
  }
  if (isLikeCode(text)) return false;
  const std::optional<std::string> with_point = plainNumber(text, '.');
  const std::optional<std::string> with_comma = plainNumber(text, ',');
  if (!with_point && !with_comma) return false;
  const bool has_comma = text.find(',') != kNotFound;
  if (with_point) observePlainNumber(*with_point);
  if (with_comma && with_comma != with_point) observePlainNumber(*with_comma);
  if (with_point && with_comma && with_point != with_comma) {
    facts_ |= has_comma ? kAmbiguousComma : kAmbiguousPoint;
    return true;
  }
  if (!with_comma) facts_ |= kPoint;
  if (!with_point) facts_ |= has_comma ? kComma : kPointGroups;
  if ((with_point ? with_point : with_comma)->find_first_of(".eE") != kNotFound) facts_ |= kFraction;
  if (text.find(' ') != kNotFound) facts_ |= kSpaceGroups;
  return true;
}

void Evidence::observePlainNumber(std::string_view number) {
  const Digits digits(number);
  whole_digits_ = std::max(whole_digits_, digits.whole());
  scale_ = std::max(scale_, digits.scale());
  facts_ |=
      kNumber | (number.starts_with('-') ? kNegative : 0) | (fitsFloat(number, TypeId::Float64) ? 0 : kBeyondFloat);
  if (number.find_first_of(".eE") != kNotFound) return;
  if (Int64 value = 0; !parseNumber(number, value)) facts_ |= kBeyondInt64;
  if (UInt64 value = 0; !parseNumber(number, value) && !number.starts_with('-')) facts_ |= kBeyondUInt64;
}

bool Evidence::observeTime(std::string_view text, const TimeZone& zone) {
  constexpr size_t kShortestDate = 8;
  if (text.size() < kShortestDate) return false;
  if (observeIsoTime(text, zone)) return true;
  const std::optional<std::string> day_first = plainTime(text, DateOrder::DayFirst);
  const std::optional<std::string> month_first = plainTime(text, DateOrder::MonthFirst);
  if ((!day_first && !month_first) || (day_first && !observePlainTime(*day_first, zone))) return false;
  if (day_first == month_first) return true;
  if (month_first && !observePlainTime(*month_first, zone)) return false;
  facts_ |= !month_first ? kDayFirst : !day_first ? kMonthFirst : kAmbiguousDate;
  if (text[1] == '.' || text[2] == '.') facts_ |= kDottedDate;
  return true;
}

bool Evidence::observeIsoTime(std::string_view text, const TimeZone& zone) {
  return text.size() > 4 && text[4] == '-' && isAsciiDigit(text[3]) && observePlainTime(text, zone);
}

bool Evidence::observePlainTime(std::string_view time, const TimeZone& zone) {
  Instant instant;
  if (!parseInstant(time, zone, instant) || scaleOfTime(time) > Instant::kScale) return false;
  Int32 day = 0;
  facts_ |= parseDay(time, day) ? kDate : kTime;
  if (day < 0 || day > UINT16_MAX) facts_ |= kBeyondDate;
  if (instant.seconds < 0 || instant.seconds > UINT32_MAX) facts_ |= kBeyondDateTime;
  if (std::abs(instant.seconds) >= INT64_MAX / 1'000'000'000) facts_ |= kBeyondNanoseconds;
  time_scale_ = std::max(time_scale_, scaleOfTime(time));
  return true;
}

void Evidence::merge(const Evidence& other) {
  if (texts_ == 0) first_text_ = other.first_text_;
  facts_ |= other.facts_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  scale_ = std::max(scale_, other.scale_);
  time_scale_ = std::max(time_scale_, other.time_scale_);
  typed_ += other.typed_;
  texts_ += other.texts_;
}

Spelling Evidence::provenSpelling() const {
  Spelling spelling;
  if (texts_ > 0) return spelling;
  if (has(kPoint) != has(kComma)) spelling.decimal_mark = has(kPoint) ? '.' : ',';
  if (has(kDottedDate)) spelling.date_order = DateOrder::DayFirst;
  if (has(kDayFirst) != has(kMonthFirst))
    spelling.date_order = has(kDayFirst) ? DateOrder::DayFirst : DateOrder::MonthFirst;
  return spelling;
}

Evidence::Verdict Evidence::verdict(Spelling spelling) const {
  if (texts_ > 0) return {.remark = typed_ >= texts_ ? "of values such as " + first_text_ : ""};
  const int kinds = (has(kBool) ? 1 : 0) + (has(kNumber | kNotFinite) ? 1 : 0) + (has(kDate | kTime) ? 1 : 0);
  if (kinds > 1) return {.remark = "its values are of several kinds"};
  if (!has(kBool | kNumber | kDate | kTime)) return {};
  Verdict verdict = has(kBool)     ? Verdict{TypeId::Bool}
                    : has(kNumber) ? numberVerdict(spelling.decimal_mark)
                                   : timeVerdict(spelling.date_order);
  if (!verdict.type.isString()) verdict.type = verdict.type.withNullable(has(kBlank));
  return verdict;
}

Evidence::Verdict Evidence::numberVerdict(char decimal_mark) const {
  constexpr int kInt64Digits = 18;
  const bool is_comma = decimal_mark == ',';
  if (is_comma ? has(kPoint) : has(kComma | kPointGroups))
    return {.remark = "its points and commas fit no one way of writing numbers (--decimal)"};
  if (decimal_mark == '\0' && has(kAmbiguousComma)) {
    return {.remark = "it is ambiguous whether its commas mark decimals or thousands (--decimal)"};
  }
  if (!has(kFraction | kNotFinite | (is_comma ? kAmbiguousComma : kAmbiguousPoint))) {
    if (has(kSpaceGroups) && !is_comma) return {.remark = "its digits stand in groups"};
    if (!has(kBeyondInt64)) return {TypeId::Int64};
    if (!has(kBeyondUInt64 | kNegative)) return {TypeId::UInt64};
  } else if (!has(kBeyondFloat)) {
    return {TypeId::Float64};
  }
  const int digits = whole_digits_ + scale_;
  if (digits > kMaxDecimalDigits || has(kNotFinite)) return {.remark = "no number type keeps all of its digits"};
  return {DataType::decimal(digits > kInt64Digits ? kMaxDecimalDigits : kInt64Digits, scale_)};
}

Evidence::Verdict Evidence::timeVerdict(DateOrder order) const {
  const UInt32 against = order == DateOrder::DayFirst     ? kMonthFirst
                         : order == DateOrder::MonthFirst ? kDayFirst
                                                          : kDayFirst | kMonthFirst | kAmbiguousDate;
  if (has(against))
    return {.remark = "it is ambiguous whether its dates start with the day or the month (--date-order)"};
  if (!has(kTime)) return {has(kBeyondDate) ? TypeId::Date32 : TypeId::Date};
  if (time_scale_ == 0 && !has(kBeyondDateTime)) return {TypeId::DateTime};
  const int scale = (time_scale_ + 2) / 3 * 3;
  if (scale == Instant::kScale && has(kBeyondNanoseconds)) return {.remark = "no time type keeps all of its digits"};
  return {DataType::dateTime64(scale)};
}

Spelling hintedSpelling(const DialectHints& hints) {
  const std::string& mark = hints.decimal_separator;
  const std::string order = toLowerAscii(hints.date_order);
  if (!mark.empty() && mark != "." && mark != ",") {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The decimal mark must be . or , and not {}", quoteExcerpt(mark));
  }
  if (!order.empty() && order != "dmy" && order != "mdy") {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The order of dates must be dmy or mdy, not {}", quoteExcerpt(order));
  }
  return {mark[0], order.empty() ? DateOrder::Unknown : order == "dmy" ? DateOrder::DayFirst : DateOrder::MonthFirst};
}

std::vector<Spelling> chooseSpellings(std::span<const Evidence* const> columns, const DialectHints& hints) {
  std::optional<char> common_mark;
  std::optional<DateOrder> common_order;
  for (const Evidence* column : columns) {
    agree(column->provenSpelling().decimal_mark, common_mark);
    agree(column->provenSpelling().date_order, common_order);
  }
  const Spelling hinted = hintedSpelling(hints);
  std::vector<Spelling> spellings;
  for (const Evidence* column : columns) {
    const Spelling own = column->provenSpelling();
    spellings.push_back({firstKnown(hinted.decimal_mark, own.decimal_mark, common_mark),
                         firstKnown(hinted.date_order, own.date_order, common_order)});
  }
  return spellings;
}

std::string describeSpellings(std::span<const Spelling> spellings) {
  const auto has_order = [&](DateOrder order) {
    return std::ranges::count(spellings, order, &Spelling::date_order) > 0;
  };
  return fmt::format("{}{}{}", std::ranges::count(spellings, ',', &Spelling::decimal_mark) > 0 ? ", decimal comma" : "",
                     has_order(DateOrder::DayFirst) ? ", day before month" : "",
                     has_order(DateOrder::MonthFirst) ? ", month before day" : "");
}
}  // namespace stoa

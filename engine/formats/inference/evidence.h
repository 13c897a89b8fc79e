// What the values of one column say about its type.
#pragma once
#include "engine/formats/format_options.h"
#include "engine/formats/input/dialect.h"

namespace stoa {
/// The order in which values are observed, and parts merged, changes nothing but the example in a remark.
class Evidence {
 public:
  enum class Kind : UInt8 { Nothing, Bool, Number, Time, Text };

  /// A field of text. Times without an offset are in `zone`.
  Kind observe(std::string_view text, const TimeZone& zone);
  /// A JSON string, which is never a number. Inside a nested value, only ISO 8601 is a time.
  void observeString(std::string_view text, const TimeZone& zone, bool is_nested);
  /// A JSON number, true or false.
  void observeToken(std::string_view token);
  void merge(const Evidence& other);

  /// Whether later values can still change the type.
  bool isOpen() const { return texts_ <= typed_ + kTextLead; }
  /// What these values prove; unknown if they prove nothing, or contradict each other.
  Spelling provenSpelling() const;
  bool isAmbiguous() const { return has(kAmbiguousPoint | kAmbiguousComma | kAmbiguousDate); }
  /// Whether a value such as 1.234 was seen.
  bool hasAmbiguousPoint() const { return has(kAmbiguousPoint); }

  struct Verdict {
    DataType type = TypeId::String;
    /// Why it is a String, if it nearly was not.
    std::string remark;
  };
  /// The narrowest common type that keeps every value. Nullable if some text stands for NULL.
  Verdict verdict(Spelling spelling) const;

 private:
  enum Fact : UInt32 {
    kBlank = 1 << 0,  ///< An empty text, or a word for NULL.
    kBool = 1 << 1,
    kNumber = 1 << 2,
    kNegative = 1 << 3,
    kBeyondInt64 = 1 << 4,
    kBeyondUInt64 = 1 << 5,
    kFraction = 1 << 6,
    kBeyondFloat = 1 << 7,
    kNotFinite = 1 << 8,
    kPoint = 1 << 9,
    kComma = 1 << 10,
    kAmbiguousPoint = 1 << 11,
    kAmbiguousComma = 1 << 12,
    kPointGroups = 1 << 13,  ///< 1.234.567, which may be an address or a version.
    kSpaceGroups = 1 << 14,  ///< 555 123 456, which may be a telephone number.
    kDate = 1 << 15,
    kTime = 1 << 16,
    kBeyondDate = 1 << 17,
    kBeyondDateTime = 1 << 18,
    kBeyondNanoseconds = 1 << 19,
    kDayFirst = 1 << 20,
    kMonthFirst = 1 << 21,
    kAmbiguousDate = 1 << 22,
    kDottedDate = 1 << 23,  ///< 03.04.2024, which starts with the day unless something says otherwise.
    kTotalsLabel = 1 << 24,
  };
  static constexpr UInt64 kTextLead = 64;

  bool has(UInt32 facts) const { return (facts_ & facts) != 0; }
  Kind classify(std::string_view text, const TimeZone& zone);
  void count(Kind kind, std::string_view text);
  bool observeInteger(std::string_view text);
  bool observeNumber(std::string_view text);
  void observePlainNumber(std::string_view number);
  bool observeTime(std::string_view text, const TimeZone& zone);
  bool observeIsoTime(std::string_view text, const TimeZone& zone);
  bool observePlainTime(std::string_view time, const TimeZone& zone);
  Verdict numberVerdict(char decimal_mark) const;
  Verdict timeVerdict(DateOrder order) const;

  UInt32 facts_ = 0;
  int whole_digits_ = 0;
  int scale_ = 0;
  int time_scale_ = 0;
  UInt64 typed_ = 0;
  UInt64 texts_ = 0;
  std::string first_text_;
};

/// What the hints say. Throws if one is not understood.
Spelling hintedSpelling(const DialectHints& hints);
/// For each column: the hints, else what it proves itself, else what the other columns agree on.
std::vector<Spelling> chooseSpellings(std::span<const Evidence* const> columns, const DialectHints& hints);
/// What is unusual about them, each point after a comma.
std::string describeSpellings(std::span<const Spelling> spellings);
}  // namespace stoa

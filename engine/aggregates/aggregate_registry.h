// The list of aggregate functions, and what an entry in it has to say.
#pragma once
#include <functional>
#include <map>
#include "engine/aggregates/aggregate_function.h"

namespace stoa {
class TimeZone;

using AggregatePtr = std::shared_ptr<const AggregateFunction>;

/// A definition is given it with the combinators taken off, and the numbers of arguments and parameters checked.
struct AggregateCall {
  std::string_view name;
  std::span<const Value> parameters;
  /// For a definition, never Nullable unless it `sees_nulls`: the function will not see rows with a NULL.
  std::vector<DataType> arguments;
  bool distinct = false;
  const TimeZone* time_zone = nullptr;  ///< The query's, if there is one.
  size_t conditions = 0;                ///< How many arguments -If has taken.

  /// Throws ILLEGAL_TYPE_OF_ARGUMENT unless `accepted`. `wanted` completes "it takes ...".
  void require(bool accepted, size_t argument, std::string_view wanted) const;
  void requireArguments(size_t least, size_t most) const;
  void requireParameters(size_t least, size_t most) const;
  /// Checks and removes the last argument, as -If does.
  void takeCondition();

  // These throw BAD_ARGUMENTS for a parameter of another kind.
  Int128 integerParameter(size_t index) const;
  /// `otherwise` if the call has no such parameter.
  UInt64 positiveParameter(size_t index, UInt64 otherwise) const;
  std::string_view stringParameter(size_t index) const;
};

struct TypedAggregate {
  AggregatePtr function;
  DataType result;
};

struct AggregateDefinition {
  static constexpr size_t kAny = SIZE_MAX;

  std::string name;
  std::string help;
  std::function<TypedAggregate(const AggregateCall&)> bind;
  size_t min_arguments = 1;
  size_t max_arguments = 1;
  size_t min_parameters = 0;
  size_t max_parameters = 0;
  bool case_insensitive = false;
  bool order_sensitive = false;
  bool ignores_duplicates = false;  ///< So DISTINCT need do nothing.
  bool never_null = false;          ///< Even when all that it is given is NULL.
  bool sees_nulls = false;
  bool distinct = false;  ///< It is given each different tuple of arguments once.
};

class AggregateRegistry {
 public:
  /// A name that a query may use.
  struct Spelling {
    std::shared_ptr<const AggregateDefinition> definition;
    std::string help;
    bool case_insensitive = false;
    bool distinct = false;  ///< The name implies DISTINCT.
  };

  /// Every aggregate function. Never changes.
  static const AggregateRegistry& instance();

  void add(AggregateDefinition definition);
  void addAlias(const std::string& alias, std::string_view name, bool case_insensitive = false);
  /// A name for the function `name` over distinct arguments.
  void addDistinct(const std::string& alias, std::string_view name, std::string help);

  const Spelling* find(std::string_view name) const;
  const std::map<std::string, Spelling, std::less<>>& spellings() const { return spellings_; }

 private:
  std::map<std::string, Spelling, std::less<>> spellings_;
};

BoundAggregate bindAggregate(AggregateCall call);
/// A registered function without combinators or parameters, for those that are built from it.
TypedAggregate bindPlain(std::string_view name, std::vector<DataType> arguments);

/// The name with OrNull after it, unless the function has that already or is one that is never NULL.
std::string withNullForEmpty(std::string name);

void registerSums(AggregateRegistry& registry);
void registerSingleValues(AggregateRegistry& registry);
void registerGroupArrays(AggregateRegistry& registry);
void registerFrequencies(AggregateRegistry& registry);
void registerMapAggregates(AggregateRegistry& registry);
void registerQuantiles(AggregateRegistry& registry);
void registerStatistics(AggregateRegistry& registry);
void registerDistributions(AggregateRegistry& registry);
void registerRetention(AggregateRegistry& registry);
void registerFunnel(AggregateRegistry& registry);
void registerSequences(AggregateRegistry& registry);
}  // namespace stoa

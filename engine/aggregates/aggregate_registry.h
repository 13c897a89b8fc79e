// The list of aggregate functions, and what an entry in it has to say.
#pragma once
#include <functional>
#include <map>
#include "engine/aggregates/aggregate_function.h"

namespace stoa {
using AggregatePtr = std::shared_ptr<const AggregateFunction>;

/// A call with its combinators taken off. The numbers of its arguments and parameters have been checked.
struct AggregateCall {
  std::string_view name;
  std::span<const Value> parameters;
  std::vector<DataType> arguments;  ///< Never Nullable: the function will not see rows with a NULL.

  /// Throws ILLEGAL_TYPE_OF_ARGUMENT unless `accepted`. `wanted` completes "it takes ...".
  void require(bool accepted, size_t argument, std::string_view wanted) const;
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

/// The name with OrNull after it, unless the function has that already or is one that is never NULL.
std::string withNullForEmpty(std::string name);

void registerSums(AggregateRegistry& registry);
void registerSingleValues(AggregateRegistry& registry);
void registerCollections(AggregateRegistry& registry);
void registerQuantiles(AggregateRegistry& registry);
void registerStatistics(AggregateRegistry& registry);
}  // namespace stoa

// Every scalar function, by name.
#pragma once
#include <deque>
#include <unordered_map>
#include "engine/functions/function.h"

namespace stoa {
struct FunctionEntry {
  struct Name {
    std::string text;
    bool any_case = false;
  };

  /// Makes the name or alias given last case-insensitive, as those of standard SQL are.
  FunctionEntry& anyCase();
  FunctionEntry& alias(std::string_view other_name);
  /// The binder sees whole types and decides the whole result type, and the kernel sees NULLs. Without this, a NULL
  /// argument gives NULL and the function never hears of it.
  FunctionEntry& seesNulls();
  std::string_view name() const { return names.front().text; }

  std::vector<Name> names;  ///< The canonical one, then aliases.
  std::string help;
  std::string_view category;  ///< Its family's, from families.h.
  FunctionBinder bind;
  bool sees_nulls = false;
};

class FunctionRegistry {
 public:
  /// Holds every family of families.h. Made on first use, and immutable from then on.
  static const FunctionRegistry& instance();

  FunctionEntry& add(std::string_view name, std::string_view help, FunctionBinder bind);

  /// Null if there is no such function.
  const FunctionEntry* find(std::string_view name) const;
  /// Throws UNKNOWN_FUNCTION, with the nearest name of a scalar or aggregate function.
  const FunctionEntry& get(std::string_view name) const;
  const std::deque<FunctionEntry>& entries() const { return entries_; }

 private:
  FunctionRegistry();

  std::string_view category_;  ///< Of the family that is being registered.
  std::deque<FunctionEntry> entries_;
  std::unordered_map<std::string, const FunctionEntry*> by_name_;
  std::unordered_map<std::string, const FunctionEntry*> by_lowercase_name_;
};
}  // namespace stoa

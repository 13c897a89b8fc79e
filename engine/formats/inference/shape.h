// What has been seen of the values in one place: a file's rows, one of their columns, or a part of a nested value.
#pragma once
#include <unordered_map>
#include "common/memory/memory_budget.h"
#include "common/vectors/vector.h"
#include "engine/formats/inference/evidence.h"

namespace stoa {
class Shape {
 public:
  struct Field {
    std::string name;
    std::unique_ptr<Shape> shape;
  };

  /// Rows are at depth 0.
  explicit Shape(size_t depth = 0) : depth_(depth) {}

  /// These two are for the shape of rows. The block's columns are Nullable(String), one for each name.
  void observeFields(const Block& block, std::span<const std::string> names, const TimeZone& zone);
  /// The block's column holds JSON objects, or arrays whose elements have these `names`, else c1, c2 and so on.
  /// Returns why the first row that is not JSON was left out, if there is one.
  std::string observeJson(const Block& block, std::span<const std::string> names, const TimeZone& zone);
  /// `later` was seen after all of this.
  void merge(Shape later);

  /// Adds one that has no values yet, if need be.
  Shape& field(std::string_view name);
  /// In the order in which they were first seen.
  std::span<const Field> fields() const { return fields_; }
  const Evidence& scalars() const { return scalars_; }
  UInt64 objects() const { return objects_; }
  /// `places` is how many values there would be if none were NULL or missing.
  Evidence::Verdict verdict(UInt64 places, Spelling spelling) const;

 private:
  friend class JsonObserver;
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Shape& element();
  /// Gives up on an object whose keys are data, or that lies too deep. It is then kept as text.
  void limit();

  size_t depth_;
  /// Those that are not NULL, and of these the objects and arrays.
  UInt64 values_ = 0;
  UInt64 objects_ = 0;
  UInt64 arrays_ = 0;
  UInt64 elements_ = 0;
  bool is_opaque_ = false;
  Evidence scalars_;
  std::unique_ptr<Shape> element_;
  std::vector<Field> fields_;
  std::unordered_map<std::string, size_t, NameHash, std::equal_to<>> positions_;
  MemoryCharge memory_;
};
}  // namespace stoa

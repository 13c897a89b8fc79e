// Numbers the distinct values of a LowCardinality column, in the order in which they first come.
#pragma once
#include <unordered_map>
#include "common/memory/arena.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// As in ClickHouse, the first entry is zero or empty. A Nullable type has two such, and the first stands for NULL.
class DictionaryCoder {
 public:
  explicit DictionaryCoder(const DataType& type);

  /// `values` may have any encoding.
  Buffer<UInt32> code(const Vector& values);
  /// All the entries so far, with no NULLs. Must not outlive the coder.
  Vector entries() const;

 private:
  UInt32 codeOf(std::string_view bytes);

  PhysicalType physical_;
  Arena bytes_;
  Buffer<std::string_view> entries_;
  std::unordered_map<std::string_view, UInt32> codes_;
  MemoryCharge codes_memory_;
};
}  // namespace stoa

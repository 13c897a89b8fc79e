#include "engine/formats/binary/dictionary_coder.h"
#include "engine/formats/binary/fixed_bytes.h"

namespace stoa {
namespace {
constexpr size_t kBytesPerMapEntry = 64;
constexpr UInt32 kUnknown = UINT32_MAX;
}  // namespace

DictionaryCoder::DictionaryCoder(const DataType& type) : physical_(type.physical()) {
  const std::string zero(type.isString() ? 0 : fixedSizeOf(type), '\0');
  if (type.isNullable()) entries_.append(bytes_.copy(zero));
  codeOf(zero);
}

UInt32 DictionaryCoder::codeOf(std::string_view bytes) {
  if (const auto found = codes_.find(bytes); found != codes_.end()) return found->second;
  entries_.append(bytes_.copy(bytes));
  codes_memory_.resize(entries_.capacity() * kBytesPerMapEntry);
  return codes_[entries_.back()] = static_cast<UInt32>(entries_.size() - 1);
}

Buffer<UInt32> DictionaryCoder::code(const Vector& values) {
  const Vector& base = values.base();
  const size_t width = widthOf(physical_);
  Buffer<UInt32> by_base_row(base.size(), kUnknown);
  Buffer<UInt32> codes(values.size());
  for (size_t row = 0; row < codes.size(); ++row) {
    const size_t at = values.baseRow(row);
    if (by_base_row[at] == kUnknown) {
      const std::string_view bytes = physical_ == PhysicalType::String
                                         ? base.data<std::string_view>()[at]
                                         : std::string_view(base.data<char>() + at * width, width);
      by_base_row[at] = base.isNull(at) ? 0 : codeOf(bytes);
    }
    codes[row] = by_base_row[at];
  }
  return codes;
}

Vector DictionaryCoder::entries() const {
  if (physical_ == PhysicalType::String) {
    Buffer<std::string_view> views;
    views.append(entries_);
    return Vector::strings(std::move(views), {});
  }
  Buffer<char> bytes;
  for (const std::string_view entry : entries_) bytes.append(std::span(entry));
  return Vector::flat(physical_, entries_.size(), std::move(bytes).release());
}
}  // namespace stoa

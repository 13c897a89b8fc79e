#include "engine/operators/grouping/key_layout.h"
#include "common/hash.h"
#include "common/io/binary.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
Vector serialise(const Vector& nested) {
  StringBuilder strings(nested.size());
  for (size_t row = 0; row < nested.size(); ++row) {
    BinaryWriter out;
    out.writeValue(nested.valueAt(row));
    strings.append(out.view());
  }
  return std::move(strings).finish();
}

Vector deserialise(const Vector& strings, const DataType& type) {
  Value::List values;
  for (const std::string_view bytes : strings.span<std::string_view>()) {
    values.push_back(BinaryReader(bytes, "A group's key").readValue());
  }
  return Vector::fromValues(type, values);
}

Vector stringWords(const Vector& flat) {
  constexpr size_t kPrefetchRows = 16;
  const auto texts = flat.span<std::string_view>();
  Buffer<UInt64> words(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    if (i + kPrefetchRows < texts.size()) {
      __builtin_prefetch(texts[i + kPrefetchRows].data());
      __builtin_prefetch(texts[i + kPrefetchRows].data() + texts[i + kPrefetchRows].size());
    }
    if (texts[i].size() > UINT32_MAX) throw Error(ErrorCode::TOO_LARGE_STRING_SIZE, "A key is longer than 4 GiB");
    words[i] = texts[i].empty() ? 0 : hashBytes(texts[i]) << 32 | texts[i].size();
  }
  return Vector::flat(std::move(words));
}

/// Calls `store(i, base_row)` for `count` rows, in a loop of its own for each encoding.
template <class Store>
void forEachRow(const Vector& vector, size_t first, size_t count, const Store& store) {
  if (vector.isFlat()) {
    for (size_t i = 0; i < count; ++i) store(i, first + i);
  } else if (vector.isConstant()) {
    for (size_t i = 0; i < count; ++i) store(i, 0);
  } else {
    const UInt32* codes = vector.codes() + first;
    for (size_t i = 0; i < count; ++i) store(i, codes[i]);
  }
}

template <class T>
Buffer<T> loadField(const UInt64* rows, size_t stride, size_t offset, Rows listed) {
  Buffer<T> values(listed.size());
  T* __restrict out = values.data();
  for (const UInt32 row : listed)
    std::memcpy(out++, reinterpret_cast<const char*>(rows + row * stride) + offset, sizeof(T));
  return values;
}

/// Reads `width` bytes of each row as a distance from `least`.
template <class T>
Buffer<T> loadNarrowed(const UInt64* rows, size_t stride, size_t offset, Rows listed, size_t width, UInt64 least) {
  Buffer<T> values = loadField<T>(rows, stride, offset, listed);
  const UInt64 mask = ~UInt64{0} >> (64 - 8 * width);
  for (T& value : values) value = static_cast<T>((value & mask) + least);
  return values;
}
}  // namespace

size_t KeyLayout::bytesFor(Extremes range) {
  return std::bit_ceil((static_cast<size_t>(std::bit_width(range.max - range.min)) + 7) / 8);
}

KeyLayout::KeyLayout(std::vector<DataType> types, std::span<const std::optional<Extremes>> ranges) {
  for (DataType& type : types) {
    const std::optional<Extremes> range = ranges.empty() ? std::nullopt : ranges[fields_.size()];
    const bool is_string = !isFixedWidth(type.physical());
    const size_t width = is_string ? 0 : range ? bytesFor(*range) : widthOf(type.physical());
    fields_.push_back({std::move(type), is_string, strings_ * sizeof(UInt64), 0, width, range ? range->min : 0});
    strings_ += is_string;
  }
  size_t bytes = strings_ * sizeof(UInt64);
  // The widest first, so that none straddles two words.
  for (size_t width = sizeof(UInt128); width > 0; width /= 2) {
    for (Field& field : fields_) {
      if (field.width == width) field.offset = std::exchange(bytes, bytes + width);
    }
  }
  for (Field& field : fields_) {
    if (field.type.isNullable()) field.null_offset = bytes++;
  }
  fixed_words_ = std::max<size_t>(1, (bytes + sizeof(UInt64) - 1) / sizeof(UInt64));
}

KeyLayout::Prepared KeyLayout::prepare(std::span<const Vector> keys) const {
  Prepared prepared{{keys.begin(), keys.end()}, std::vector<Vector>(keys.size())};
  for (size_t key = 0; key < keys.size(); ++key) {
    if (!fields_[key].is_string) continue;
    Vector& values = prepared.values[key];
    if (isNested(values.type())) values = serialise(values);
    if (values.isDictionary()) {
      values = values.size() <= values.values().size() / 8 ? flatten(values) : dropUnusedEntries(values);
    }
    prepared.string_words[key] = stringWords(values.base());
  }
  return prepared;
}

void KeyLayout::pack(const Prepared& keys, size_t first_row, size_t count, UInt64* out) const {
  std::fill_n(out, count * keyWords(), 0);
  packInto(keys, first_row, count, out, keyWords());
}

void KeyLayout::packInto(const Prepared& keys, size_t first_row, size_t count, UInt64* out, size_t stride) const {
  for (size_t key = 0; key < fields_.size(); ++key) {
    const Field& field = fields_[key];
    const Vector& vector = keys.values[key];
    const auto add = [&](size_t offset, const auto& value_at) {
      UInt64* __restrict word = out + offset / sizeof(UInt64);
      const size_t shift = offset % sizeof(UInt64) * 8;
      forEachRow(vector, first_row, count, [=](size_t i, size_t row) { word[i * stride] |= value_at(row) << shift; });
    };
    const UInt8* nulls = vector.base().nulls();
    const auto add_values = [&]<class T>(const T* values) {
      const auto value_at = [=, least = field.least](size_t row) {
        return UInt64{static_cast<T>(values[row] - least)};
      };
      if (!nulls) return add(field.offset, value_at);
      add(field.offset, [=](size_t row) { return nulls[row] ? 0 : value_at(row); });
    };
    if (field.is_string) {
      add_values(keys.string_words[key].data<UInt64>());
      const auto* texts = vector.base().data<std::string_view>();
      add(field.offset + fixed_words_ * sizeof(UInt64),
          [=](size_t row) { return std::bit_cast<UInt64>(texts[row].data()); });
    } else if (isWide(vector.type())) {
      for (const size_t half : {0, 1}) {
        add(field.offset + half * sizeof(UInt64), [=, values = vector.base().data<UInt128>()](size_t row) {
          return nulls && nulls[row] ? 0 : static_cast<UInt64>(values[row] >> 64 * half);
        });
      }
    } else {
      dispatchWidth(widthOf(vector.type()), [&]<class T> { add_values(vector.base().data<T>()); });
    }
    if (nulls && field.type.isNullable()) add(field.null_offset, [=](size_t row) { return UInt64{nulls[row] != 0}; });
  }
}

Vector KeyLayout::unpack(size_t key, const UInt64* rows, size_t stride, Rows listed, const Owner& strings) const {
  const Field& field = fields_[key];
  const PhysicalType type = field.type.physical();
  Vector values;
  if (field.is_string) {
    Buffer<std::string_view> texts(listed.size());
    for (size_t i = 0; i < listed.size(); ++i)
      texts[i] = stringAt(rows + listed[i] * stride, field.offset / sizeof(UInt64));
    values = Vector::strings(std::move(texts), {.owner = strings, .pooled = true});
  } else if (field.width < widthOf(type) || field.least != 0) {
    values = dispatchWidth(widthOf(type), [&]<class T> {
      return Vector::flat(type, listed.size(),
                          loadNarrowed<T>(rows, stride, field.offset, listed, field.width, field.least).release());
    });
  } else {
    values = dispatchAnyWidth(widthOf(type), [&]<class T> {
      return Vector::flat(type, listed.size(), loadField<T>(rows, stride, field.offset, listed).release());
    });
  }
  if (isNested(type)) return deserialise(values, field.type);
  if (!field.type.isNullable()) return values;
  return values.withNulls(Vector::flat(loadField<UInt8>(rows, stride, field.null_offset, listed)));
}
}  // namespace stoa

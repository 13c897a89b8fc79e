// How the keys of a group are packed into 64-bit words.
#pragma once
#include <bit>
#include <optional>
#include "common/simd/extremes.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// A packed key is, in words:   one per string (32 bits of its hash, its length) | numbers and NULL flags | one
/// pointer per string. So keys are hashed and all but compared without following a pointer. Nested values are
/// serialised and treated as strings.
class KeyLayout {
 public:
  /// A block's keys, with each distinct string hashed once.
  struct Prepared {
    std::vector<Vector> values;
    std::vector<Vector> string_words;  ///< Indexed like `values`, and by their baseRow().
  };

  /// An integer key that has one of the `ranges` is kept as its distance from the least value, in bytesFor() that.
  explicit KeyLayout(std::vector<DataType> types, std::span<const std::optional<Extremes>> ranges = {});
  static size_t bytesFor(Extremes range);

  size_t keyCount() const { return fields_.size(); }
  size_t stringCount() const { return strings_; }
  /// The words that are hashed and compared: all but the pointers.
  size_t fixedWords() const { return fixed_words_; }
  size_t keyWords() const { return fixed_words_ + strings_; }

  Prepared prepare(std::span<const Vector> keys) const;
  /// Writes keyWords() for each of `count` rows.
  void pack(const Prepared& keys, size_t first_row, size_t count, UInt64* out) const;
  /// The same, into rows of zeros that lie `stride` words apart.
  void packInto(const Prepared& keys, size_t first_row, size_t count, UInt64* out, size_t stride) const;
  /// One key of the listed rows, which lie `stride` words apart. `strings` keeps what they point to alive.
  Vector unpack(size_t key, const UInt64* rows, size_t stride, Rows listed, const Owner& strings) const;

  std::string_view stringAt(const UInt64* key, size_t string) const {
    return {std::bit_cast<const char*>(key[fixed_words_ + string]), static_cast<UInt32>(key[string])};
  }

 private:
  struct Field {
    DataType type;
    bool is_string = false;
    size_t offset = 0;  ///< In bytes.
    size_t null_offset = 0;
    size_t width = 0;  ///< Of a number.
    UInt64 least = 0;
  };

  std::vector<Field> fields_;
  size_t strings_ = 0;
  size_t fixed_words_ = 0;
};
}  // namespace stoa

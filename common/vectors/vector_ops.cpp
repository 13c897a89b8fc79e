#include "common/vectors/vector_ops.h"
#include <algorithm>
#include "common/simd/selection.h"
#include "common/vectors/string_builder.h"

namespace stoa {
namespace {
template <class T>
Buffer<T> pick(const T* __restrict values, Rows rows) {
  Buffer<T> picked(rows.size());
  T* __restrict out = picked.data();
  for (size_t i = 0; i < rows.size(); ++i) out[i] = values[rows[i]];
  return picked;
}

Vector gatherFlatValues(const Vector& vector, Rows rows) {
  if (vector.type() == PhysicalType::String) {
    return Vector::strings(pick(vector.data<std::string_view>(), rows), vector.stringOwner());
  }
  if (vector.type() == PhysicalType::List)
    return Vector::list(pick(vector.data<ListRef>(), rows), vector.children()[0]);
  if (vector.type() == PhysicalType::Struct) {
    std::vector<Vector> fields;
    for (const Vector& field : vector.children()) fields.push_back(gather(field, rows));
    return Vector::structure(std::move(fields), rows.size());
  }
  return dispatchAnyWidth(widthOf(vector.type()), [&]<class T> {
    return Vector::flat(vector.type(), rows.size(), pick(vector.data<T>(), rows).release());
  });
}

template <class T>
void copyRows(const Vector& vector, T* __restrict out) {
  const size_t rows = vector.size();
  if (rows == 0) return;
  const T* __restrict values = vector.base().data<T>();
  if (vector.isFlat()) {
    std::copy_n(values, rows, out);
  } else if (vector.isConstant()) {
    std::fill_n(out, rows, values[0]);
  } else {
    const UInt32* codes = vector.codes();
    for (size_t i = 0; i < rows; ++i) out[i] = values[codes[i]];
  }
}

template <class T>
Buffer<T> joinRows(std::span<const Vector> vectors, size_t rows) {
  Buffer<T> joined;
  joined.reserve(rows);
  for (const Vector& vector : vectors) copyRows(vector, joined.extend(vector.size()));
  return joined;
}

Vector concatenateLists(std::span<const Vector> vectors, size_t rows) {
  Buffer<ListRef> lists;
  lists.reserve(rows);
  std::vector<Vector> elements;
  size_t offset = 0;
  for (const Vector& vector : vectors) {
    const Vector packed = packLists(vector);
    for (const ListRef list : packed.span<ListRef>())
      lists.append({static_cast<UInt32>(offset + list.offset), list.size});
    offset += elements.emplace_back(packed.children()[0]).size();
  }
  return Vector::list(std::move(lists), concatenate(elements));
}

Vector concatenateStructs(std::span<const Vector> vectors, size_t rows) {
  std::vector<Block> blocks;
  for (const Vector& vector : vectors) {
    const Vector flat = flatten(vector);
    blocks.push_back({{flat.children().begin(), flat.children().end()}, flat.size()});
  }
  return Vector::structure(concatenate(blocks).columns, rows);
}

Vector concatenateValues(std::span<const Vector> vectors, size_t rows) {
  const PhysicalType type = vectors[0].type();
  if (type == PhysicalType::List) return concatenateLists(vectors, rows);
  if (type == PhysicalType::Struct) return concatenateStructs(vectors, rows);
  if (type == PhysicalType::String) {
    return Vector::strings(joinRows<std::string_view>(vectors, rows), combineStringOwners(vectors));
  }
  return dispatchAnyWidth(widthOf(type),
                          [&]<class T> { return Vector::flat(type, rows, joinRows<T>(vectors, rows).release()); });
}

Vector concatenateNulls(std::span<const Vector> vectors, size_t rows) {
  if (std::none_of(vectors.begin(), vectors.end(), [](const Vector& vector) { return vector.mayHaveNulls(); }))
    return {};
  Buffer<UInt8> nulls(rows, 0);
  UInt8* out = nulls.data();
  for (const Vector& vector : vectors) {
    if (vector.mayHaveNulls()) {
      for (size_t row = 0; row < vector.size(); ++row) out[row] = vector.base().nulls()[vector.baseRow(row)];
    }
    out += vector.size();
  }
  return Vector::flat(std::move(nulls));
}

Vector detachValues(const Vector& flat) {
  if (flat.type() == PhysicalType::String) {
    StringBuilder strings(flat.size());
    for (const std::string_view text : flat.span<std::string_view>()) strings.append(text);
    return std::move(strings).finish();
  }
  if (flat.type() == PhysicalType::List) {
    const Vector packed = packLists(flat);
    return Vector::list(joinRows<ListRef>({&packed, 1}, packed.size()), detach(packed.children()[0]));
  }
  if (flat.type() == PhysicalType::Struct) {
    return Vector::structure(detach(Block{{flat.children().begin(), flat.children().end()}}).columns, flat.size());
  }
  return concatenateValues({&flat, 1}, flat.size());
}

template <class Operation>
Block mapColumns(const Block& block, size_t rows, const Operation& operation) {
  Block result{.rows = rows};
  result.columns.reserve(block.columns.size());
  for (const Vector& column : block.columns) result.columns.push_back(column ? operation(column) : column);
  return result;
}
}  // namespace

Vector flatten(const Vector& vector) {
  if (vector.isFlat()) return vector;
  if (vector.isDictionary()) return gather(vector.values(), vector.codeVector().span<UInt32>());
  if (vector.size() == 1) return vector.values();
  if (isNested(vector.type())) return gather(vector.values(), Selection(vector.size(), 0));
  return concatenateValues({&vector, 1}, vector.size()).withNulls(concatenateNulls({&vector, 1}, vector.size()));
}

Vector gather(const Vector& vector, Rows rows) {
  if (vector.isConstant()) return Vector::constant(vector, rows.size());
  if (vector.isDictionary()) return Vector::dictionary(Vector::flat(pick(vector.codes(), rows)), vector.values());
  const Vector values = gatherFlatValues(vector, rows);
  return vector.nulls() ? values.withNulls(Vector::flat(pick(vector.nulls(), rows))) : values;
}

Block gather(const Block& block, Rows rows) {
  return mapColumns(block, rows.size(), [&](const Vector& column) { return gather(column, rows); });
}

Block slice(const Block& block, size_t offset, size_t rows) {
  return mapColumns(block, rows, [&](const Vector& column) { return column.slice(offset, rows); });
}

Vector concatenate(std::span<const Vector> vectors) {
  if (vectors.size() == 1) return flatten(vectors[0]);
  size_t rows = 0;
  for (const Vector& vector : vectors) {
    STOA_CHECK(vector.type() == vectors[0].type());
    rows += vector.size();
  }
  return concatenateValues(vectors, rows).withNulls(concatenateNulls(vectors, rows));
}

Block concatenate(std::span<const Block> blocks) {
  Block result;
  for (const Block& block : blocks) result.rows += block.rows;
  std::vector<Vector> pieces(blocks.size());
  for (size_t column = 0; column < blocks[0].columns.size(); ++column) {
    for (size_t i = 0; i < blocks.size(); ++i) pieces[i] = blocks[i].columns[column];
    result.columns.push_back(concatenate(pieces));
  }
  return result;
}

Vector dropUnusedEntries(const Vector& dictionary) {
  if (dictionary.allEntriesUsed()) return dictionary;
  const Rows codes = dictionary.codeVector().span<UInt32>();
  Buffer<UInt8> is_used(dictionary.values().size(), 0);
  UInt8* flags = is_used.data();
  for (const UInt32 code : codes) flags[code] = 1;
  const Selection used = selectTrue(Vector::flat(std::move(is_used)));
  if (used.size() == dictionary.values().size()) {
    return Vector::dictionary(dictionary.codeVector(), dictionary.values(), true);
  }
  Buffer<UInt32> new_codes(dictionary.values().size());
  for (UInt32 code = 0; code < used.size(); ++code) new_codes[used[code]] = code;
  return Vector::dictionary(Vector::flat(pick(new_codes.data(), codes)), gather(dictionary.values(), used), true);
}

Vector detach(const Vector& vector) {
  const Vector flat = flatten(vector);
  return detachValues(flat).withNulls(concatenateNulls({&flat, 1}, flat.size()));
}

Block detach(const Block& block) {
  return mapColumns(block, block.rows, [](const Vector& column) { return detach(column); });
}

Vector packLists(const Vector& lists) {
  Vector flat = flatten(lists);
  size_t total = 0;
  bool in_order = true;
  for (const ListRef list : flat.span<ListRef>()) {
    in_order &= list.offset == total;
    total += list.size;
  }
  if (in_order && total == flat.children()[0].size()) return flat;
  Buffer<ListRef> packed;
  packed.reserve(flat.size());
  Selection elements;
  elements.reserve(total);
  for (const ListRef list : flat.span<ListRef>()) {
    packed.append({static_cast<UInt32>(elements.size()), list.size});
    for (UInt32 i = 0; i < list.size; ++i) elements.append(list.offset + i);
  }
  return Vector::list(std::move(packed), gather(flat.children()[0], elements)).withNulls(flat.nullMap());
}

Selection selectTrue(const Vector& condition) {
  Vector truth = condition.base();
  if (const UInt8* nulls = truth.nulls()) {
    Buffer<UInt8> known(truth.size());
    const auto* values = truth.data<UInt8>();
    for (size_t i = 0; i < known.size(); ++i) known[i] = nulls[i] ? 0 : values[i];
    truth = Vector::flat(std::move(known));
  }
  if (!condition.isFlat()) {
    const auto entries = truth.span<UInt8>();
    if (std::all_of(entries.begin(), entries.end(), [](UInt8 entry) { return entry == 0; })) return {};
    truth = condition.isConstant() ? flatten(Vector::constant(truth, condition.size()))
                                   : gather(truth, condition.codeVector().span<UInt32>());
  }
  Selection rows(truth.size());
  rows.resize(selectNonZero(truth.span<UInt8>(), rows.data()));
  return rows;
}

size_t byteSize(const Vector& vector) {
  if (vector.isConstant()) return byteSize(vector.values());
  if (vector.isDictionary()) return byteSize(vector.values()) + vector.size() * sizeof(UInt32);
  size_t bytes = vector.size() * (widthOf(vector.type()) + (vector.nulls() ? 1 : 0));
  if (vector.type() == PhysicalType::String) {
    for (const std::string_view text : vector.span<std::string_view>()) bytes += text.size();
  }
  for (const Vector& child : vector.children()) bytes += byteSize(child);
  return bytes;
}

size_t byteSize(const Block& block) {
  size_t bytes = 0;
  for (const Vector& column : block.columns) bytes += column ? byteSize(column) : 0;
  return bytes;
}

StringOwner combineStringOwners(std::span<const Vector> vectors) {
  std::vector<Owner> owners;
  bool pooled = true;
  UInt32 page_kibibytes = 0;
  for (const Vector& vector : vectors) {
    const StringOwner& strings = vector.stringOwner();
    if (!strings.owner || (!owners.empty() && owners.back() == strings.owner)) continue;
    owners.push_back(strings.owner);
    pooled &= strings.pooled;
    page_kibibytes += strings.page_kibibytes;
  }
  if (owners.size() <= 1) return {owners.empty() ? nullptr : owners[0], pooled, page_kibibytes};
  return {std::make_shared<std::vector<Owner>>(std::move(owners)), pooled, page_kibibytes};
}
}  // namespace stoa

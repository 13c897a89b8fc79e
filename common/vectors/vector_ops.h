// Moving rows between vectors. Everything here takes any type and encoding.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
Vector flatten(const Vector& vector);

/// Row i of the result is row rows[i] of `vector`. Constants and dictionaries keep their encoding.
Vector gather(const Vector& vector, Rows rows);
Block gather(const Block& block, Rows rows);

Block slice(const Block& block, size_t offset, size_t rows);

/// One flat vector of all the rows. `vectors` is not empty, and has one type. String bytes are shared, not copied.
Vector concatenate(std::span<const Vector> vectors);
Block concatenate(std::span<const Block> blocks);

/// A dictionary vector without its unused entries.
Vector dropUnusedEntries(const Vector& dictionary);

/// A flat copy that holds just its own rows' strings and elements, so that keeping it keeps nothing larger alive.
Vector detach(const Vector& vector);
Block detach(const Block& block);

/// A flat list vector whose lists cover its elements exactly, in order.
Vector packLists(const Vector& lists);

/// The rows where a UInt8 vector is neither 0 nor NULL.
Selection selectTrue(const Vector& condition);

/// Roughly the memory that the rows take, string bytes included.
size_t byteSize(const Vector& vector);
size_t byteSize(const Block& block);

/// Keeps the bytes of all the vectors' strings alive.
StringOwner combineStringOwners(std::span<const Vector> vectors);
}  // namespace stoa

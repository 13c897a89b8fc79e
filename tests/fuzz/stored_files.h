// Stored files without their checksums, and the way back: a mutated file would otherwise never reach a decoder.
// The layouts are those of docs/storage-format.md.
#pragma once
#include <span>
#include <string>
#include "common/types/physical_type.h"

namespace stoa::fuzz {
/// The part's pages and, as a second piece, its footer, decompressed.
std::string unsealPart(std::string_view file);
/// An input of one piece is taken for a whole file, of which only the checksums are put right.
std::string sealPart(std::string_view input);

/// A piece for each record.
std::string unsealLog(std::string_view file);
/// The records are numbered from `first_number`.
std::string sealLog(std::span<const std::string_view> records, UInt64 first_number);

std::string unsealManifest(std::string_view file);
std::string sealManifest(std::string_view content);
}  // namespace stoa::fuzz

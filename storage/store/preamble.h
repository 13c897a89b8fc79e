// The first bytes of the log and of a manifest, which say what the file is and in which version of the format.
#pragma once
#include "common/io/binary.h"

namespace stoa {
/// Raise it whenever something is written that earlier releases cannot read. Every earlier version stays readable.
constexpr UInt32 kStoreFormatVersion = 1;
constexpr size_t kPreambleBytes = 16;

/// `magic` has eight bytes.
void writePreamble(BinaryWriter& out, std::string_view magic);
/// The preamble has a checksum of its own, so a newer file (UNKNOWN_FORMAT_VERSION) is told from a damaged one.
void readPreamble(BinaryReader& in, std::string_view magic, std::string_view path);
}  // namespace stoa

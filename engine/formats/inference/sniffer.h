// Works out how a file is written from its first bytes, its name and the user's hints.
#pragma once
#include "engine/formats/input/dialect.h"
#include "engine/formats/input/text/text_formats.h"

namespace stoa {
/// How much of a file's start is looked at.
constexpr size_t kSampleBytes = 1 << 20;

struct Sample {
  /// Uncompressed.
  std::string_view bytes;
  bool is_whole_file = false;
  /// What it was compressed with, if anything.
  std::string_view compression;
};

/// `named` is the format that the user gave, or null. If `file` has a target, a reading that suits its columns is
/// preferred; else the dialect says what the columns are called. Notes what it has found.
std::shared_ptr<Dialect> sniffDialect(const InputFile& file, const InputFormat* named, Sample sample);

// Its steps for each family of formats, which complete `dialect`. The sample is UTF-8 and lies in a Buffer.

/// `format` was named by the user or, unless `is_named`, suggested by the extension; null if neither.
void sniffDelimited(const InputFile& file, const TextFormat* format, bool is_named, Sample sample, Dialect& dialect);
bool looksLikeJson(Sample sample);
void sniffJson(const InputFile& file, const TextFormat* named, Sample sample, Dialect& dialect);

/// Without blanks around them, with cN for an empty one, and with _2, _3 and so on after those that come again.
std::vector<std::string> tidyNames(std::span<const std::string> fields);
/// The columns, if `types` are names of types as ClickHouse writes them; else none.
Schema declaredColumns(std::span<const std::string> names, std::span<const std::string> types);
/// The rows of a header, by the hint or by the format's name, if either says.
std::optional<size_t> statedHeaderRows(const InputFile& file, const TextFormat* named);
}  // namespace stoa

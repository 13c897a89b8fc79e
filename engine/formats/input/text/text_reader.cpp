// Cuts a stream of text into morsels, and gives their errors a file and a line.
#include "engine/formats/input/text/text_reader.h"
#include <algorithm>
#include "common/text/escaping.h"
#include "engine/formats/input/import_notes.h"
#include "engine/formats/input/text/text_decoder.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Counts in bytes, which the compiler turns into wide instructions.
UInt64 countLineBreaks(std::string_view text) {
  constexpr size_t kRunBytes = 224;
  UInt64 total = 0;
  for (; text.size() >= kRunBytes; text.remove_prefix(kRunBytes)) {
    UInt8 count = 0;
    for (size_t index = 0; index < kRunBytes; ++index) count += text[index] == '\n' ? 1 : 0;
    total += count;
  }
  return total + std::count(text.begin(), text.end(), '\n');
}

/// Whole rows of a file, and where in it they stand.
struct Piece {
  std::shared_ptr<const InputFile> file;
  Owner owner;
  std::string_view text;
  UInt64 first_line;

  [[noreturn]] void fail(const TextError& error) const {
    std::string place = fmt::format("line {}", first_line + countLineBreaks({text.begin(), error.position()}));
    if (!error.column().empty()) place += ", column " + quoteString(error.column());
    std::string message = error.message();
    if (file->dialect) {
      message +=
          fmt::format("{} The file was read as {}", message.ends_with('?') ? "" : ".", file->dialect->description);
    }
    throw Error(error.code(), "{}: {}", file->describe(place), message);
  }
};

class TextMorsel final : public Morsel {
 public:
  TextMorsel(Piece piece, std::string_view rows, std::shared_ptr<const TextSyntax> syntax)
      : piece_(std::move(piece)),
        unparsed_(rows),
        syntax_(std::move(syntax)),
        counted_to_(piece_.text.begin()),
        line_(piece_.first_line) {}

  bool next(Block& block) override {
    if (unparsed_.empty()) return false;
    const InputFile& file = *piece_.file;
    RowBuilder rows(file, [this](const TextError& error, std::string_view row) { skip(error, row); });
    try {
      unparsed_ = {syntax_->parse(unparsed_, rows), unparsed_.end()};
    } catch (const TextError& error) {
      piece_.fail(error);
    }
    block = rows.finish();
    if (!file.dialect || !file.dialect->surveying) countEvent(ProfileEvent::SelectedRows, block.rows);
    return true;
  }

 private:
  void skip(const TextError& error, std::string_view row) {
    ImportNotes* notes = piece_.file->notes.get();
    if (!notes || notes->maxSkipped() == 0) throw error;
    checkCancelled();
    line_ += countLineBreaks({std::exchange(counted_to_, row.begin()), row.begin()});
    const std::string column = error.column().empty() ? "" : fmt::format("column {}: ", quoteString(error.column()));
    const std::string text(row.substr(0, row.find_last_not_of("\r\n") + 1));
    if (notes->skip({piece_.file->name, line_, column + error.message(), text})) return;
    throw TextError(error.position(),
                    {error.code(), "{}. More than {} rows are bad (--max-bad-rows, input_format_allow_errors_num)",
                     error.message(), notes->maxSkipped()},
                    error.column());
  }

  const Piece piece_;
  std::string_view unparsed_;
  const std::shared_ptr<const TextSyntax> syntax_;
  /// A place up to which lines have been counted, and its line.
  const char* counted_to_;
  UInt64 line_;
};

class TextReader final : public FormatReader {
 public:
  TextReader(std::shared_ptr<const InputFile> file, std::shared_ptr<TextSyntax> syntax)
      : file_(std::move(file)),
        syntax_(std::move(syntax)),
        piece_bytes_(std::clamp<size_t>(file_->options.input.piece_bytes, kByteOrderMark.size(), kMaxRowBytes)),
        wanted_bytes_(piece_bytes_) {
    if (!file_->dialect) return;
    decoder_.emplace(*file_->dialect);
    line_ += file_->dialect->skipped_lines;
    note(file_->dialect->doubt);
  }

  void write(std::string_view bytes) override { decoder_ ? decode(bytes) : store(bytes); }

  void finish() override {
    finished_ = true;
    if (decoder_) decode({});
  }

  std::unique_ptr<Morsel> nextMorsel() override {
    if (!buffer_ || (!finished_ && uncut().size() < wanted_bytes_)) return nullptr;
    if (std::exchange(at_start_, false)) skipByteOrderMark();
    while (uncut().size() >= wanted_bytes_) {
      if (const size_t bytes = syntax_->wholeRowBytes(uncut().substr(0, wanted_bytes_))) return cut(bytes, false);
      if (wanted_bytes_ == kMaxRowBytes) failLongRow();
      // Doubling keeps the time spent on scanning a long row again in proportion to its length.
      wanted_bytes_ = std::min(2 * wanted_bytes_, kMaxRowBytes);
    }
    return finished_ ? cut(uncut().size(), true) : nullptr;
  }

 private:
  std::string_view uncut() const { return {buffer_->data() + cut_bytes_, buffer_->size() - cut_bytes_}; }

  void note(const std::string& text) const {
    if (!text.empty() && file_->notes) file_->notes->add(file_->name, text);
  }

  void decode(std::string_view bytes) {
    store(decoder_->decode(bytes, finished_));
    note(decoder_->takeNote());
    if (decoder_->failure().empty()) return;
    throw Error(ErrorCode::CANNOT_CONVERT_CHARSET, "{}: {}",
                file_->describe(fmt::format("line {}", line_ + countLineBreaks(uncut()))), decoder_->failure());
  }

  void store(std::string_view text) {
    if (cut_bytes_ > 0) {  // Morsels point into the buffer, so it must not move.
      auto fresh = std::make_shared<Buffer<char>>();
      fresh->reserve(wanted_bytes_ + text.size());
      fresh->append(std::span(uncut()));
      buffer_ = std::move(fresh);
      cut_bytes_ = 0;
    }
    buffer_->append(std::span(text));
  }

  void skipByteOrderMark() {
    if (!decoder_ && (uncut().starts_with("\xFF\xFE") || uncut().starts_with("\xFE\xFF"))) {
      throw Error(ErrorCode::INCORRECT_DATA, "{}: it is UTF-16. Use stoa import, or set input_format_detect_dialect",
                  file_->describe());
    }
    if (uncut().starts_with(kByteOrderMark)) cut_bytes_ = kByteOrderMark.size();
  }

  std::unique_ptr<Morsel> cut(size_t bytes, bool is_last) {
    const Piece piece{file_, buffer_, uncut().substr(0, bytes), line_};
    cut_bytes_ += bytes;
    wanted_bytes_ = piece_bytes_;
    if (is_last) {
      buffer_.reset();
    } else {
      line_ += countLineBreaks(piece.text);
    }
    try {
      return std::make_unique<TextMorsel>(piece, syntax_->trim(piece.text, is_last), syntax_);
    } catch (const TextError& error) {
      piece.fail(error);
    }
  }

  [[noreturn]] void failLongRow() const {
    throw Error(ErrorCode::INCORRECT_DATA,
                "{}: the row that starts {} is longer than the limit of {} MiB. Is a quote or a bracket left open?",
                file_->describe(fmt::format("line {}", line_)), quoteExcerpt(uncut()), kMaxRowBytes >> 20);
  }

  const std::shared_ptr<const InputFile> file_;
  const std::shared_ptr<TextSyntax> syntax_;
  std::optional<TextDecoder> decoder_;
  const size_t piece_bytes_;
  /// How much text the next attempt at a cut looks at.
  size_t wanted_bytes_;
  /// Null after the last piece. Reserved, so that even an empty one has padding.
  std::shared_ptr<Buffer<char>> buffer_ = std::make_shared<Buffer<char>>(0);
  size_t cut_bytes_ = 0;
  UInt64 line_ = 1;
  bool at_start_ = true;
  bool finished_ = false;
};
}  // namespace

std::unique_ptr<FormatReader> makeTextReader(std::shared_ptr<const InputFile> file,
                                             std::shared_ptr<TextSyntax> syntax) {
  return std::make_unique<TextReader>(std::move(file), std::move(syntax));
}
}  // namespace stoa

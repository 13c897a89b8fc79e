// Cuts a stream of text into morsels, and gives their errors a file and a line.
#include "engine/formats/input/text/text_reader.h"
#include <algorithm>
#include "common/text/escaping.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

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
    throw Error(error.code(), "{}: {}", file->describe(place), error.message());
  }
};

class TextMorsel final : public Morsel {
 public:
  TextMorsel(Piece piece, std::string_view rows, std::shared_ptr<const TextSyntax> syntax)
      : piece_(std::move(piece)), unparsed_(rows), syntax_(std::move(syntax)) {}

  bool next(Block& block) override {
    if (unparsed_.empty()) return false;
    RowBuilder rows(*piece_.file->target, piece_.file->options.text);
    try {
      unparsed_ = {syntax_->parse(unparsed_, rows), unparsed_.end()};
    } catch (const TextError& error) {
      piece_.fail(error);
    }
    block = rows.finish();
    countEvent(ProfileEvent::SelectedRows, block.rows);
    return true;
  }

 private:
  const Piece piece_;
  std::string_view unparsed_;
  const std::shared_ptr<const TextSyntax> syntax_;
};

class TextReader final : public FormatReader {
 public:
  TextReader(std::shared_ptr<const InputFile> file, std::shared_ptr<TextSyntax> syntax)
      : file_(std::move(file)),
        syntax_(std::move(syntax)),
        piece_bytes_(std::clamp<size_t>(file_->options.input.piece_bytes, kByteOrderMark.size(), kMaxRowBytes)),
        wanted_bytes_(piece_bytes_) {}

  void write(std::string_view bytes) override {
    if (cut_bytes_ > 0) {  // Morsels point into the buffer, so it must not move.
      auto fresh = std::make_shared<Buffer<char>>();
      fresh->reserve(wanted_bytes_ + bytes.size());
      fresh->append(std::span(uncut()));
      buffer_ = std::move(fresh);
      cut_bytes_ = 0;
    }
    buffer_->append(std::span(bytes));
  }

  void finish() override { finished_ = true; }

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

  void skipByteOrderMark() {
    if (uncut().starts_with("\xFF\xFE") || uncut().starts_with("\xFE\xFF")) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "{}: UTF-16 is not supported. Save it as UTF-8", file_->describe());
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

// The source that reads an insert's files one after another.
#include "engine/import/input_source.h"
#include "common/io/file_system.h"
#include "common/scheduler/chunk_queue.h"
#include "common/text/ascii.h"
#include "engine/formats/input/import_notes.h"
#include "engine/import/decompression_limit.h"
#include "engine/import/file_feeder.h"
#include "engine/import/first_failure.h"
#include "engine/pipeline/block_source.h"

namespace stoa {
namespace {
/// After this many steps without a morsel, as while a file is spooled, the worker is given back to the pool.
constexpr size_t kMaxStepsPerMorsel = 64;

class InputSource final : public Source {
 public:
  explicit InputSource(InputRequest request)
      : format_(namedFormat(request.format)),
        unnamed_file_{.target = std::make_shared<InputTarget>(std::move(request.target)),
                      .options = std::move(request.options),
                      .spool = std::move(request.spool),
                      .decompression = std::move(request.decompression),
                      .may_match = std::move(request.may_match),
                      .notes = std::move(request.notes)},
        stored_(std::move(request.files)),
        chunks_(std::move(request.chunks)) {
    if (!request.inline_data.empty()) next_chunk_ = Chunk{std::move(request.inline_data)};
  }

  std::string name() const override { return "Input"; }
  size_t start() override { return SIZE_MAX; }

  Next nextMorsel(const Waker& wake) override {
    if (first_failure_.isPending()) return {};
    try {
      Next next = read(wake);
      if (next.morsel) next.morsel = first_failure_.watch(std::move(next.morsel));
      return next;
    } catch (...) {
      first_failure_.failAfterAll(std::current_exception());
      return {};
    }
  }

 private:
  Next read(const Waker& wake) {
    for (size_t steps = 0; steps < kMaxStepsPerMorsel; ++steps) {
      if (file_) {
        if (auto morsel = file_->nextMorsel()) return {std::move(morsel)};
        if (file_->step()) continue;
        if (file_->isDone()) file_.reset();
      }
      if (!file_ && next_stored_ < stored_.size()) {
        openStored(stored_[next_stored_++]);
        continue;
      }
      if (!fetchChunk(wake)) return {.blocked = true};
      if (!file_ && !next_chunk_) return {};
      if (file_ && (!next_chunk_ || next_chunk_->file_name)) {
        file_->close();
      } else {
        feed(*std::exchange(next_chunk_, std::nullopt));
      }
    }
    return {makeMorsel([] { return Block(); })};
  }

  /// False if blocked. Leaves no chunk at the end of the data.
  bool fetchChunk(const Waker& wake) {
    if (next_chunk_ || !chunks_) return true;
    Chunk chunk;
    const ChunkQueue::Status status = chunks_->pop(chunk, wake);
    if (status == ChunkQueue::Status::Ready) next_chunk_ = std::move(chunk);
    return status != ChunkQueue::Status::Blocked;
  }

  void open(std::string name, std::shared_ptr<const Dialect> dialect) {
    InputFile file = unnamed_file_;
    file.name = std::move(name);
    file.dialect = std::move(dialect);
    file.spool.takes_decompressed = chunks_ && chunks_->compressedBytes() > 0;
    file_.emplace(format_, std::move(file));
  }

  void openStored(const StoredFile& stored) {
    open(stored.name, stored.dialect);
    file_->readFrom(stored.open());
  }

  void feed(Chunk chunk) {
    if (chunk.local_path) return openStored(fileOnDisk(*chunk.file_name, *chunk.local_path));
    if (!file_) {
      open(chunk.file_name.value_or(""), nullptr);
      if (chunk.footer_first) file_->expectFooterFirst(*chunk.footer_first);
    }
    file_->append(std::move(chunk.bytes));
  }

  /// Null if each file has its own.
  const InputFormat* const format_;
  const InputFile unnamed_file_;
  const std::vector<StoredFile> stored_;
  size_t next_stored_ = 0;
  const std::shared_ptr<ChunkQueue> chunks_;
  std::optional<Chunk> next_chunk_;
  std::optional<FileFeeder> file_;
  FirstFailure first_failure_;
};
}  // namespace

const InputFormat* namedFormat(std::string_view name) {
  return equalsIgnoringCase(name, kFormatByExtension) ? nullptr : &inputFormatNamed(name);
}

std::shared_ptr<Source> makeInputSource(InputRequest request) {
  if (const UInt64 max_bad_rows = request.options.input.max_bad_rows; max_bad_rows > 0 && !request.notes) {
    request.notes = std::make_shared<ImportNotes>(max_bad_rows, false);
  }
  if (!request.decompression) {
    request.decompression = std::make_shared<DecompressionLimit>(request.options.input, request.chunks);
  }
  return std::make_shared<InputSource>(std::move(request));
}
}  // namespace stoa

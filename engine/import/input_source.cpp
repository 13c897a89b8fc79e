// The source that reads an insert's files one after another.
#include "engine/import/input_source.h"
#include "common/scheduler/chunk_queue.h"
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
      : format_(request.format == kFormatByExtension ? nullptr : &inputFormatNamed(request.format)),
        unnamed_file_{.target = std::make_shared<InputTarget>(std::move(request.target)),
                      .options = std::move(request.options),
                      .spool_directory = std::move(request.spool_directory)},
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
        if (auto morsel = file_->reader().nextMorsel()) return {std::move(morsel)};
        if (file_->step()) continue;
        if (file_->isDone()) file_.reset();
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

  void feed(Chunk chunk) {
    if (!file_) {
      auto file = std::make_shared<InputFile>(unnamed_file_);
      file->name = chunk.file_name.value_or("");
      file_.emplace(format_ ? *format_ : inputFormatOfFile(file->name), file);
      if (chunk.footer_first) file_->expectFooterFirst(*chunk.footer_first);
    }
    if (chunk.local_path) {
      file_->readFrom(*chunk.local_path);
    } else {
      file_->append(std::move(chunk.bytes));
    }
  }

  /// Null if each file has its own.
  const InputFormat* const format_;
  const InputFile unnamed_file_;
  const std::shared_ptr<ChunkQueue> chunks_;
  std::optional<Chunk> next_chunk_;
  std::optional<FileFeeder> file_;
  FirstFailure first_failure_;
};
}  // namespace

std::shared_ptr<Source> makeInputSource(InputRequest request) {
  return std::make_shared<InputSource>(std::move(request));
}
}  // namespace stoa

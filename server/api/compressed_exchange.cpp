#include "server/api/compressed_exchange.h"
#include <atomic>
#include <exception>
#include <utility>
#include "common/scheduler/worker_pool.h"
#include "engine/context/context_shared_part.h"

namespace stoa {
namespace {
using Ending = ResponsePiece::Ending;

/// Compressing this much takes about as long as handing it to a worker and back.
constexpr size_t kMaxInlineBytes = 4 << 10;

/// The one piece that is being compressed. While `running`, it belongs to a worker.
struct Job {
  void run() {
    try {
      const bool is_last = piece->ending == Ending::Complete;
      if (is_last || !piece->bytes.empty()) piece->bytes = compressor->compress(piece->bytes, is_last);
    } catch (...) {
      failure = std::current_exception();
    }
    running.store(false, std::memory_order_release);
  }

  std::unique_ptr<Compressor> compressor;
  std::optional<ResponsePiece> piece;
  std::exception_ptr failure;
  std::atomic<bool> running = false;
};

class CompressedExchange final : public Exchange {
 public:
  CompressedExchange(std::unique_ptr<Exchange> plain, std::unique_ptr<Compressor> compressor,
                     std::string_view content_encoding, ContextSharedPart& shared, Waker wake)
      : plain_(std::move(plain)), content_encoding_(content_encoding), shared_(shared), wake_(std::move(wake)) {
    job_->compressor = std::move(compressor);
  }

  size_t takeBody(std::string_view bytes) override { return plain_->takeBody(bytes); }
  bool endBody() override { return plain_->endBody(); }
  void abandon() override { plain_->abandon(); }
  void abort(const Error& reason) override { plain_->abort(reason); }
  bool isBusy() const override { return isCompressing() || plain_->isBusy(); }

  std::optional<ResponsePiece> nextPiece() override {
    if (!isCompressing() && !job_->piece) startNext();
    if (isCompressing()) return std::nullopt;
    if (job_->failure) std::rethrow_exception(job_->failure);
    std::optional<ResponsePiece> piece = std::exchange(job_->piece, std::nullopt);
    if (piece && piece->ending == Ending::More) startNext();  // It is compressed while this one is sent.
    return piece;
  }

 private:
  bool isCompressing() const { return job_->running.load(std::memory_order_acquire); }

  void startNext() {
    std::optional<ResponsePiece>& piece = job_->piece;
    piece = plain_->nextPiece();
    if (!piece || piece->ending == Ending::HeadGoesOn) return;
    if (piece->head && !content_encoding_.empty()) {
      if (piece->head->status != 200 || (piece->ending == Ending::Complete && piece->bytes.empty())) return;
      piece->head->fields.emplace_back("Content-Encoding", content_encoding_);
    }
    if (piece->bytes.size() <= kMaxInlineBytes) {
      const MemoryScope scope(shared_.memory());
      return job_->run();
    }
    if (!group_) group_ = std::make_shared<TaskGroup>(shared_.memory());
    job_->running = true;
    shared_.workers().submit(group_, [job = job_, wake = wake_] {
      job->run();
      wake();
    });
  }

  const std::unique_ptr<Exchange> plain_;
  const std::string_view content_encoding_;
  ContextSharedPart& shared_;
  const Waker wake_;
  const std::shared_ptr<Job> job_ = std::make_shared<Job>();
  std::shared_ptr<TaskGroup> group_;
};
}  // namespace

std::unique_ptr<Exchange> compressResponse(std::unique_ptr<Exchange> plain, std::unique_ptr<Compressor> compressor,
                                           std::string_view content_encoding, ContextSharedPart& shared, Waker wake) {
  return std::make_unique<CompressedExchange>(std::move(plain), std::move(compressor), content_encoding, shared,
                                              std::move(wake));
}
}  // namespace stoa

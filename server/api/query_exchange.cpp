#include "server/api/query_exchange.h"
#include <deque>
#include <utility>
#include "common/text/escaping.h"
#include "common/time/time_zone.h"
#include "engine/context/context_shared_part.h"
#include "engine/formats/output/output_formats.h"
#include "engine/query/random_ids.h"
#include "server/api/block_frames.h"
#include "server/api/error_trailer.h"
#include "server/api/progress_headers.h"
#include "server/api/upload.h"
#include "server/config/log.h"

namespace stoa {
namespace {
using Ending = ResponsePiece::Ending;

constexpr size_t kQueueBytes = 1 << 20;
/// A query starts when its body has ended or has this much, so that a small one finds all of its text at once.
constexpr size_t kStartAfterBytes = 64 << 10;
/// Chunks are joined into pieces of about this size.
constexpr size_t kPieceBytes = 256 << 10;

void logQuery(const Query& query) {
  const LogLevel level = query.error() ? LogLevel::Error : LogLevel::Debug;
  if (!isLogged(level)) return;
  const QueryRecord& record = query.record();
  writeLog(level, fmt::format("{{{}}} {} from {}: {}", record.id, quoteExcerpt(record.text), record.client.address,
                              query.error() ? query.error()->displayText() : "done"));
}

class QueryExchange : public Exchange {
 public:
  QueryExchange(const Context& context, QueryRequest request, const RequestHead& head, bool has_frames, Waker wake)
      : wake_(std::move(wake)), progress_headers_(context, wake_) {
    if (head.has_body) {
      const bool holds_files = !request.input_continues_text;
      request.input = upload_.emplace(head, holds_files, context.settings()->format.input, wake_).queue();
    }
    if (head.has_body && has_frames) request.input = unframed_ = std::make_shared<ChunkQueue>(kQueueBytes);
    request.output = output_;
    request.on_done = wake_;
    query_ = std::make_shared<Query>(context, std::move(request));
  }
  ~QueryExchange() override {
    if (unframed_) upload_->queue()->abort({ErrorCode::ABORTED, "The request has ended"});
    if (query_->isDone()) logQuery(*query_);
  }
  QueryExchange(const QueryExchange&) = delete;
  QueryExchange& operator=(const QueryExchange&) = delete;

  size_t takeBody(std::string_view bytes) override {
    if (query_->isDone()) return 0;
    const MemoryScope scope(query_->context().shared().memory());
    const size_t taken = upload_->write(bytes);
    if (taken == 0 || upload_->bytesTaken() >= kStartAfterBytes) start();
    return taken;
  }

  bool endBody() override {
    const MemoryScope scope(query_->context().shared().memory());
    body_ended_ = !upload_ || query_->isDone() || upload_->finish();
    start();
    return body_ended_;
  }

  std::optional<ResponsePiece> nextPiece() override {
    const bool done = query_->isDone();  // Asked first: only then is all of the output sure to be in the queue.
    const bool drained = collectOutput();
    const bool ended = done && drained;
    if (done && query_->error() && !committed_) return failure(*query_->error());
    if (!ended && committed_ && held_.empty()) return std::nullopt;
    if (!ended && !committed_ && mayHoldMore()) return reportProgress();

    ResponsePiece piece;
    if (!std::exchange(committed_, true)) piece.head = describe({});
    if (!held_.empty()) {
      piece.bytes = takeHeld();
      if (!ended || !held_.empty() || query_->error()) return piece;
    }
    if (query_->error()) piece.bytes = formatErrorTrailer(*query_->error(), tag_);
    piece.ending = query_->error() ? Ending::Broken : Ending::Complete;
    return piece;
  }

  void abandon() override { query_->abandon(); }
  void abort(const Error& reason) override {
    if (isBusy()) query_->cancel(reason);
  }
  bool isBusy() const override { return started_ && !query_->isDone(); }

 private:
  void start() {
    if (std::exchange(started_, true)) return;
    if (unframed_) startDecodingFrames(upload_->queue(), unframed_, query_->context());
    query_->start();
  }

  /// Not during an upload: a client that sees the status may stop sending.
  std::optional<ResponsePiece> reportProgress() {
    if (!body_ended_ || !progress_headers_.takeTurn()) return std::nullopt;
    ResponseHead head{.fields = {{kProgressField, formatProgress(query_->progress())}}};
    return ResponsePiece{.head = std::move(head), .ending = Ending::HeadGoesOn};
  }

  bool mayHoldMore() const {
    if (held_bytes_ == 0) return true;
    if (committed_) return held_bytes_ < kPieceBytes;
    const std::shared_ptr<const Settings> settings = query_->context().settings();
    // Else asking for a buffer would be a way round the user's bound on memory.
    const bool is_over_limit = settings->max_memory_usage != 0 && held_bytes_ >= settings->max_memory_usage;
    if (is_over_limit && query_->context().user()->constraints.find("max_memory_usage")) return false;
    return settings->http_wait_end_of_query || held_bytes_ < settings->http_response_buffer_size;
  }

  /// Returns whether the queue is empty.
  bool collectOutput() {
    while (mayHoldMore()) {
      Chunk chunk;
      if (output_->pop(chunk, wake_) != ChunkQueue::Status::Ready) return true;
      setHeldBytes(held_bytes_ + chunk.bytes.size());
      if (!held_.empty() && held_.back().size() + chunk.bytes.size() <= kPieceBytes) {
        held_.back() += chunk.bytes;
      } else if (!chunk.bytes.empty()) {
        held_.push_back(std::move(chunk.bytes));
      }
    }
    return false;
  }

  std::string takeHeld() {
    std::string bytes = std::move(held_.front());
    held_.pop_front();
    setHeldBytes(held_bytes_ - bytes.size());
    return bytes;
  }

  /// What is held back counts against the server's memory and not the query's, whose work it is no part of.
  void setHeldBytes(size_t bytes) {
    const MemoryScope scope(query_->context().shared().memory());
    held_charge_.resize(bytes);
    held_bytes_ = bytes;
  }

  ResponsePiece failure(const Error& error) const {
    ResponsePiece response = errorResponse(error, statusOf(error.code()));
    response.head = describe(std::move(*response.head));
    return response;
  }

  ResponseHead describe(ResponseHead head) const {
    head.fields.emplace_back("X-ClickHouse-Query-Id", query_->id());
    if (const OutputFormat* format = query_->outputFormat(); format && head.status == 200) {
      head.content_type = format->content_type;
      head.fields.emplace_back("X-ClickHouse-Format", format->name);
    }
    head.fields.emplace_back("X-ClickHouse-Timezone", query_->context().functionContext().time_zone->name());
    head.fields.emplace_back("X-ClickHouse-Exception-Tag", tag_);
    std::string summary = formatProgress(query_->progress());
    if (progress_headers_.areWanted()) head.fields.emplace_back(kProgressField, summary);
    head.fields.emplace_back("X-ClickHouse-Summary", std::move(summary));
    return head;
  }

  const Waker wake_;
  ProgressHeaders progress_headers_;
  const std::string tag_ = randomLetters(kErrorTagBytes);
  const std::shared_ptr<ChunkQueue> output_ = std::make_shared<ChunkQueue>(kQueueBytes);
  std::optional<Upload> upload_;
  /// What the query reads if the upload is in block frames.
  std::shared_ptr<ChunkQueue> unframed_;
  std::shared_ptr<Query> query_;
  bool body_ended_ = false;
  bool started_ = false;
  /// Whether the head has been sent.
  bool committed_ = false;
  std::deque<std::string> held_;
  size_t held_bytes_ = 0;
  MemoryCharge held_charge_;
};
}  // namespace

std::unique_ptr<Exchange> makeQueryExchange(const Context& context, QueryRequest request, const RequestHead& head,
                                            bool has_frames, const Waker& wake) {
  return std::make_unique<QueryExchange>(context, std::move(request), head, has_frames, wake);
}
}  // namespace stoa

#include "server/api/form_exchange.h"
#include <utility>
#include "engine/context/configuration.h"
#include "engine/context/context_shared_part.h"
#include "engine/import/multipart_splitter.h"
#include "server/api/authentication.h"
#include "server/api/upload.h"

namespace stoa {
namespace {
class FormExchange final : public Exchange {
 public:
  FormExchange(const HttpCall& call, size_t max_bytes)
      : head_(call.head),
        call_{head_, call.channel, call.shared, call.sessions, call.passwords},
        max_bytes_(max_bytes),
        max_fields_(call.shared.configuration()->server.http_max_fields),
        upload_(call.head, false, {}, call.channel.waker()),
        splitter_(call.head.field("content-type").value_or(""), fields_, MultipartSplitter::Parts::Fields) {
    head_.has_body = false;
  }

  size_t takeBody(std::string_view bytes) override {
    const MemoryScope scope(call_.shared.memory());
    const size_t taken = upload_.write(bytes);
    gatherFields();
    return taken;
  }

  bool endBody() override {
    if (!query_) {
      const MemoryScope scope(call_.shared.memory());
      const bool ended = upload_.finish();
      gatherFields();
      if (!ended) return false;
      splitter_.finish();
      query_ = serveUser(call_, serveQuery);  // Again, as the fields may hold a user or a password.
    }
    return query_->endBody();
  }

  std::optional<ResponsePiece> nextPiece() override { return query_ ? query_->nextPiece() : std::nullopt; }
  void abandon() override {
    if (query_) query_->abandon();
  }
  void abort(const Error& reason) override {
    if (query_) query_->abort(reason);
  }
  bool isBusy() const override { return query_ && query_->isBusy(); }

 private:
  void gatherFields() {
    if (upload_.bytesTaken() > max_bytes_) {
      throw HttpError(413, {ErrorCode::LIMIT_EXCEEDED,
                            "The form is larger than {} bytes (http_max_multipart_form_data_size)", max_bytes_});
    }
    charge_.resize(2 * upload_.bytesTaken());  // The query takes a copy.
    Chunk chunk;
    while (upload_.queue()->pop(chunk, {}) == ChunkQueue::Status::Ready) splitter_.write(chunk.bytes);
    while (fields_.pop(chunk, {}) == ChunkQueue::Status::Ready) {
      if (chunk.file_name) addField(std::move(*chunk.file_name));
      head_.parameters.back().second += chunk.bytes;
    }
  }

  void addField(std::string name) {
    if (head_.parameters.size() >= max_fields_) {
      throw Error(ErrorCode::BAD_REQUEST_PARAMETER, "The URL and the form have more than {} fields (http_max_fields)",
                  max_fields_);
    }
    head_.parameters.emplace_back(std::move(name), "");
  }

  /// As if all had come in the URL.
  RequestHead head_;
  const HttpCall call_;
  const size_t max_bytes_;
  const size_t max_fields_;
  Upload upload_;
  ChunkQueue fields_{SIZE_MAX};
  MultipartSplitter splitter_;
  MemoryCharge charge_;
  std::unique_ptr<Exchange> query_;
};
}  // namespace

std::unique_ptr<Exchange> makeFormExchange(const HttpCall& call, size_t max_bytes) {
  return std::make_unique<FormExchange>(call, max_bytes);
}
}  // namespace stoa

// Bodies are framed here and not by Poco's HTTPClientSession, which ends an upload properly even when it is given up,
// and takes an answer that was cut off for a whole one.
#include "server/client/http_client.h"
#include <Poco/Net/HTTPRequest.h>
#include <Poco/Net/HTTPResponse.h>
#include <charconv>
#include <sstream>
#include "server/api/error_trailer.h"
#include "server/client/server_stream.h"

namespace stoa {
namespace {
using Poco::Net::HTTPRequest;
using Poco::Net::HTTPResponse;

/// One request and its response.
class Transfer {
 public:
  Transfer(const ServerUrl& server, std::function<void()> on_wait)
      : stream_(server), in_(&stream_), on_wait_(std::move(on_wait)) {}

  void send(const ServerUrl& server, const ClientRequest& request) {
    Poco::URI url = server.uri;
    url.setPath(request.path);
    for (const auto& [name, value] : request.parameters) url.addQueryParameter(name, value);
    HTTPRequest head(HTTPRequest::HTTP_POST, url.getPathAndQuery(), HTTPRequest::HTTP_1_1);
    head.setHost(url.getHost(), url.getPort());
    head.set("User-Agent", "stoa");
    head.setContentType(request.content_type);
    head.setChunkedTransferEncoding(true);
    if (const std::string login = server.authorization(); !login.empty()) head.set("Authorization", login);
    std::ostringstream out;
    head.write(out);
    stream_.write(out.view());
    writeChunk(request.body);
    for (std::string piece; request.more_body; writeChunk(piece)) {
      if (stream_.awaitMore(0)) return;
      piece = request.more_body();
      if (piece.empty()) break;
    }
    stream_.write("0\r\n\r\n");
  }

  const HTTPResponse& receiveHead() {
    awaitBytes();
    response_.read(in_);
    unread_ = response_.hasContentLength() ? response_.getContentLength64() : 0;
    return response_;
  }

  /// Appends the next piece of the body. False at its end, or where it was cut off.
  bool receiveMore(std::string& text) {
    constexpr size_t kPieceBytes = 256 << 10;
    if (unread_ == 0 && response_.getChunkedTransferEncoding() && !complete_) {
      awaitBytes();
      in_ >> std::hex >> unread_;
      in_.ignore(2);
    }
    complete_ = in_.good() && unread_ == 0;
    const size_t before = text.size();
    text.resize(before + std::min(unread_, kPieceBytes));
    in_.read(text.data() + before, static_cast<std::streamsize>(text.size() - before));
    text.resize(before + in_.gcount());
    unread_ -= in_.gcount();
    return text.size() > before;
  }

  bool isComplete() const { return complete_; }

 private:
  void awaitBytes() {
    constexpr std::streamsize kLineBreakBytes = 2;  // The one after a chunk comes with that chunk.
    const Poco::Timespan pause(50 * Poco::Timespan::MILLISECONDS);
    if (!on_wait_ || stream_.in_avail() > kLineBreakBytes) return;
    while (!stream_.awaitMore(pause)) on_wait_();
  }

  void writeChunk(std::string_view bytes) {
    if (bytes.empty()) return;
    stream_.write(fmt::format("{:x}\r\n", bytes.size()));
    stream_.write(bytes);
    stream_.write("\r\n");
  }

  ServerStream stream_;
  std::istream in_;
  const std::function<void()> on_wait_;
  HTTPResponse response_;
  /// Of the body, or of its current chunk.
  size_t unread_ = 0;
  bool complete_ = false;
};

[[noreturn]] void throwServerError(Transfer& transfer, std::string text, const HTTPResponse& response) {
  constexpr size_t kMaxErrorBytes = 1 << 20;
  while (text.size() < kMaxErrorBytes && transfer.receiveMore(text)) continue;
  if (const std::optional<Error> error = parseErrorText(text)) throw Error(*error);
  throw Error(ErrorCode::NETWORK_ERROR, "The server answered {} {}: {}", static_cast<int>(response.getStatus()),
              response.getReason(), text.substr(0, 500));
}

/// Passes the body on, less an error trailer: the last few bytes are held back, as one may begin in them.
void relayBody(Transfer& transfer, const HTTPResponse& response, const std::function<void(std::string_view)>& out) {
  const std::string trailer_start = errorTrailerStart(response.get("X-ClickHouse-Exception-Tag", ""));
  std::string text;
  for (bool more = true; more;) {
    more = transfer.receiveMore(text);
    const size_t trailer = text.find(trailer_start);
    const size_t held = more ? std::min(text.size(), trailer_start.size()) : 0;
    const size_t plain = trailer != std::string::npos ? trailer : text.size() - held;
    if (out) out(std::string_view(text).substr(0, plain));
    if (trailer != std::string::npos) throwServerError(transfer, text.substr(trailer + trailer_start.size()), response);
    text.erase(0, plain);
  }
  if (!transfer.isComplete()) throw Error(ErrorCode::NETWORK_ERROR, "The server's answer was cut off");
}

uint64_t summaryField(std::string_view summary, std::string_view name) {
  const std::string key = fmt::format(R"("{}":")", name);
  uint64_t value = 0;
  if (const size_t at = summary.find(key); at != std::string_view::npos) {
    std::from_chars(summary.data() + at + key.size(), summary.data() + summary.size(), value);
  }
  return value;
}

QuerySummary summaryOf(const HTTPResponse& response) {
  const std::string summary = response.get("X-ClickHouse-Summary", "");
  return {summaryField(summary, "read_rows"), summaryField(summary, "written_rows"),
          summaryField(summary, "read_bytes"),
          response.has("X-ClickHouse-Format") ? std::optional(summaryField(summary, "result_rows")) : std::nullopt,
          response.hasContentLength()};
}
}  // namespace

HttpClient::HttpClient(const ServerUrl& server) : server_(std::make_shared<ServerUrl>(server)) {}

QuerySummary HttpClient::post(const ClientRequest& request) const {
  try {
    Transfer transfer(*server_, request.on_wait);
    transfer.send(*server_, request);
    const HTTPResponse& response = transfer.receiveHead();
    if (response.getStatus() != HTTPResponse::HTTP_OK) throwServerError(transfer, "", response);
    relayBody(transfer, response, request.on_output);
    return summaryOf(response);
  } catch (const Poco::Exception& error) {
    throw Error(ErrorCode::NETWORK_ERROR, "Cannot talk to the server at {}: {}", server_->name(), error.displayText());
  }
}
}  // namespace stoa

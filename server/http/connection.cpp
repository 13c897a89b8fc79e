#include "server/http/connection.h"
#include <utility>

namespace stoa {
namespace {
using Ending = ResponsePiece::Ending;

/// A client that only shuts its sending side cannot be told from one that has left. This lets a short query finish.
constexpr double kAbandonAfterSeconds = 0.05;
/// Closing a socket with unread bytes resets it, and the client may lose the answer. So they are read and dropped
/// until it closes its side, or has been silent for this long.
constexpr double kLastBytesSeconds = 5;
/// A server that is out of memory still reads so much of a request, which is enough to kill a query or drop a table.
constexpr size_t kSmallRequestBytes = 2048;
}  // namespace

HttpConnection::HttpConnection(Channel& channel, HttpService& service) : channel_(channel), service_(service) {
  awaitRequest();
}

bool HttpConnection::advance() {
  for (bool moved = true; moved && state_;) {
    if (channel_.isBroken() || hasTimedOut(Wait::Send)) state_ = &HttpConnection::close;
    try {
      moved = (this->*state_)();
    } catch (const HttpError& error) {
      refuse(error, error.status());
    } catch (...) {
      const Error error = Error::from(std::current_exception());
      refuse(error, statusOf(error.code()));
    }
  }
  return state_ != nullptr;
}

void HttpConnection::awaitRequest() {
  settings_ = service_.settings();
  constexpr UInt64 kMost = 1 << 30;
  request_ = std::make_unique<Request>(RequestLimits{std::min(settings_->http_max_uri_size, kMost),
                                                     std::min(settings_->http_max_request_header_size, kMost),
                                                     settings_->http_max_fields});
  state_ = &HttpConnection::readHead;
  wait(Wait::NextRequest);
}

bool HttpConnection::readHead() {
  channel_.consume(std::min(channel_.received().find_first_not_of("\r\n"), channel_.received().size()));
  const size_t used = request_->parser.readHead(channel_.received());
  if (used == 0) {
    if (channel_.hasPeerFinished() || hasTimedOut(Wait::NextRequest)) return close();
    if (hasTimedOut(Wait::Head)) {
      throw HttpError(408, {ErrorCode::SOCKET_TIMEOUT, "The request's head took more than {} s (http_receive_timeout)",
                            settings_->http_receive_timeout});
    }
    chargeInput(service_.headMemory());
    channel_.readAhead(request_->limits.maxHeadBytes());
    if (!channel_.received().empty()) wait(Wait::Head);
    return false;
  }
  request_->memory.resize(0);
  chargeInput(service_.memory());
  channel_.consume(used);
  const RequestHead& head = request_->parser.head();
  request_->exchange = service_.open(head, channel_);
  if (head.has_body && head.is_http_1_1 && toLowerCase(head.field("expect").value_or("")) == "100-continue") {
    channel_.send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  state_ = &HttpConnection::exchange;
  return true;
}

void HttpConnection::chargeInput(const std::shared_ptr<MemoryBudget>& budget) {
  // The channel's buffer grows fourfold. Later there are copies instead: the parsed head, or the body's queue.
  constexpr size_t kHeldPerByte = 4;
  const size_t bytes = channel_.received().size();
  if (bytes <= kSmallRequestBytes || bytes * kHeldPerByte <= request_->memory.bytes()) return;
  const MemoryScope scope(budget);
  request_->memory.resize(bytes * kHeldPerByte);
}

bool HttpConnection::exchange() {
  Request& request = *request_;
  const bool feeding = !request.body_ended && !request.responding && !request.refusal;
  if (feeding && feedBody()) {
    wait(Wait::Nothing);
    return true;
  }
  if (channel_.isSending()) {
    wait(Wait::Send);
    return false;
  }
  if (auto piece = request.refusal ? std::move(request.refusal) : request.exchange->nextPiece()) {
    send(std::move(*piece));
    return true;
  }
  watchClient();
  return false;
}

bool HttpConnection::feedBody() {
  Request& request = *request_;
  if (!request.untaken.empty()) {
    const size_t taken = request.exchange->takeBody(request.untaken);
    request.untaken.erase(0, taken);
    return taken > 0;
  }
  if (request.parser.isComplete()) return request.body_ended = request.exchange->endBody();
  chargeInput(service_.memory());
  std::string_view piece;
  const size_t used = request.parser.readBody(channel_.received(), piece);
  channel_.consume(used);  // First: if the exchange throws, these bytes must not pass for the next request.
  if (!piece.empty()) request.untaken = piece.substr(request.exchange->takeBody(piece));
  return used > 0;
}

/// For when neither body can move: finds out who is being waited for, and gives up on a client that takes too long.
void HttpConnection::watchClient() {
  Request& request = *request_;
  if (!request.parser.isComplete() && request.untaken.empty() && !request.responding) {
    if (channel_.hasPeerFinished()) {
      throw HttpError(400,
                      {ErrorCode::CANNOT_READ_ALL_DATA, "The connection was closed before the request's body ended"});
    }
    if (hasTimedOut(Wait::Body)) {
      throw HttpError(408, {ErrorCode::SOCKET_TIMEOUT, "The request's body stalled for {} s (http_receive_timeout)",
                            settings_->http_receive_timeout});
    }
    return wait(Wait::Body);
  }
  if (hasTimedOut(Wait::Abandonment)) {
    request.abandoned = true;
    request.exchange->abandon();
  }
  wait(channel_.hasPeerFinished() && !request.abandoned ? Wait::Abandonment : Wait::Nothing);
}

void HttpConnection::send(ResponsePiece piece) {
  Request& request = *request_;
  const RequestHead& asked = request.parser.head();
  std::string prefix;
  if (piece.head) {
    if (!std::exchange(request.status_sent, true)) prefix = formatStatusLine(piece.head->status);
    prefix.reserve(512);
    for (const auto& [name, value] : piece.head->fields) appendField(name, value, prefix);
    if (piece.ending == Ending::HeadGoesOn) return channel_.send(std::move(prefix));
    appendField("Content-Type", piece.head->content_type, prefix);
    const bool whole = piece.ending == Ending::Complete;
    request.responding = true;
    request.chunked = !whole && asked.is_http_1_1;
    request.keep_alive = asked.keep_alive && request.parser.isComplete() && (whole || request.chunked);
    if (whole) prefix.append("Content-Length: ").append(std::to_string(piece.bytes.size())).append("\r\n");
    if (request.chunked) prefix += "Transfer-Encoding: chunked\r\n";
    prefix += request.keep_alive ? "Connection: Keep-Alive\r\n\r\n" : "Connection: Close\r\n\r\n";
  }
  std::string_view suffix;
  if (asked.method == "HEAD") {
    piece.bytes.clear();
  } else if (request.chunked && !piece.bytes.empty()) {
    prefix += fmt::format("{:x}\r\n", piece.bytes.size());
    suffix = piece.ending == Ending::Complete ? "\r\n0\r\n\r\n" : "\r\n";
  } else if (request.chunked && piece.ending == Ending::Complete) {
    suffix = "0\r\n\r\n";
  }
  channel_.send(std::move(prefix), std::move(piece.bytes), suffix);
  if (piece.ending == Ending::Broken) request.keep_alive = false;
  if (piece.ending != Ending::More) state_ = &HttpConnection::endResponse;
}

void HttpConnection::refuse(const Error& error, unsigned status) {
  if (request_->exchange) request_->exchange->abort(error);
  const bool too_late = request_->responding || request_->refusal;
  request_->refusal = errorResponse(error, status);
  state_ = too_late ? &HttpConnection::close : &HttpConnection::exchange;
}

bool HttpConnection::endResponse() {
  if (channel_.isSending()) {
    wait(Wait::Send);
    return false;
  }
  if (!request_->keep_alive) {
    channel_.finishSending();
    state_ = &HttpConnection::dropInput;
    return true;
  }
  wait(Wait::Nothing);
  if (request_->exchange && request_->exchange->isBusy()) return false;
  awaitRequest();
  return true;
}

bool HttpConnection::dropInput() {
  if (channel_.hasPeerFinished() || hasTimedOut(Wait::LastBytes)) return close();
  if (!channel_.received().empty()) wait(Wait::Nothing);
  channel_.consume(channel_.received().size());
  wait(Wait::LastBytes);
  return false;
}

bool HttpConnection::close() {
  wait(Wait::Nothing);
  Exchange* exchange = request_->exchange.get();
  if (exchange)
    exchange->abort({ErrorCode::QUERY_WAS_CANCELLED, "Query was cancelled: its connection has been closed"});
  state_ = exchange && exchange->isBusy() ? &HttpConnection::close : nullptr;
  return false;
}

void HttpConnection::wait(Wait wait) {
  if (std::exchange(wait_, wait) == wait) return;
  switch (wait) {
    case Wait::Nothing:
      return channel_.setTimeout(0);
    case Wait::NextRequest:
      return channel_.setTimeout(settings_->keep_alive_timeout);
    case Wait::Head:
    case Wait::Body:
      return channel_.setTimeout(settings_->http_receive_timeout);
    case Wait::Send:
      return channel_.setTimeout(settings_->http_send_timeout);
    case Wait::Abandonment:
      return channel_.setTimeout(kAbandonAfterSeconds);
    case Wait::LastBytes:
      return channel_.setTimeout(kLastBytesSeconds);
  }
}
}  // namespace stoa

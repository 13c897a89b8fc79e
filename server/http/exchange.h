// What answers one request: it is fed the body, and asked for the response piece by piece.
#pragma once
#include <memory>
#include "common/scheduler/task_group.h"
#include "server/http/message.h"

namespace stoa {
struct ResponsePiece {
  enum class Ending : uint8_t {
    /// There are no bytes, and `head` has only fields that go ahead of the rest. The status is then 200 for good.
    HeadGoesOn,
    More,
    Complete,
    /// The connection is cut after these bytes, so that no client can take the response for a whole one.
    Broken,
  };
  /// On the first piece of the body, and none after it. If that is also the last, the response has a length instead of
  /// chunks.
  std::optional<ResponseHead> head;
  std::string bytes;
  Ending ending = Ending::More;
};

/// Called by one network thread, and never waits: when it cannot go on, it calls its connection's waker later.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// Takes some of the body's next bytes and returns how many: none while it has no room. If this or endBody()
  /// throws, the connection calls abort() and answers with the error itself.
  virtual size_t takeBody(std::string_view bytes) { return bytes.size(); }
  /// False if it must be called again later.
  virtual bool endBody() { return true; }
  /// Nothing if the next piece is not ready. The response may begin before the body has ended, which is then dropped.
  virtual std::optional<ResponsePiece> nextPiece() = 0;

  /// The client has shut its side of the connection after a whole request, and is probably gone.
  virtual void abandon() {}
  /// The response will never be sent.
  virtual void abort(const Error& /*reason*/) {}
  /// Whether work that it started is still running. The connection outlasts that, so that a stop waits for it.
  virtual bool isBusy() const { return false; }
};

/// Answers with `body` once it has been sent all of the request's own.
std::unique_ptr<Exchange> makeFixedResponse(ResponseHead head, std::string body);

/// A whole response for an error: its status, its code in a field, and its text.
ResponsePiece errorResponse(const Error& error, unsigned status);
/// The status that ClickHouse's clients expect with an error code.
unsigned statusOf(ErrorCode code);
}  // namespace stoa

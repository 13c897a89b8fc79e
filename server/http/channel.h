// One client's socket, as the HTTP code sees it: nothing here ever waits.
#pragma once
#include <memory>
#include <string>
#include "common/scheduler/task_group.h"

namespace stoa {
/// Used by one network thread only. It reads ahead and writes on its own, and tells its Protocol of every change.
class Channel {
 public:
  /// How far it reads ahead, unless it is asked for more.
  static constexpr size_t kReadAheadBytes = 256 << 10;

  virtual ~Channel() = default;
  virtual const std::string& peerAddress() const = 0;

  /// What has arrived and has not been consumed. Valid until Protocol::advance() returns.
  virtual std::string_view received() const = 0;
  virtual void consume(size_t bytes) = 0;
  /// Keeps reading until this much is unconsumed. Lasts until the next consume().
  virtual void readAhead(size_t bytes) = 0;
  /// Whether the peer will send no more than received() holds.
  virtual bool hasPeerFinished() const = 0;

  /// Sends the three one after another. Only when it is not sending already.
  virtual void send(std::string prefix, std::string payload = {}, std::string_view static_suffix = {}) = 0;
  virtual bool isSending() const = 0;
  /// Tells the peer that no more will come.
  virtual void finishSending() = 0;

  /// After `seconds`, or never if that is 0, hasTimedOut() turns true. Sending some bytes starts the time afresh.
  virtual void setTimeout(double seconds) = 0;
  virtual bool hasTimedOut() const = 0;
  /// Whether nothing more can be sent: the peer has gone, or the server is stopping.
  virtual bool isBroken() const = 0;
  /// Has Protocol::advance() called soon. Works from any thread, and after the channel has gone.
  virtual const Waker& waker() const = 0;

  /// A note for those who serve its requests: the last user who gave a right password over it.
  mutable std::string proven_user;
};

/// What is spoken over one channel.
class Protocol {
 public:
  virtual ~Protocol() = default;
  /// Does all that can be done without waiting. Returns false when the channel is to be closed, and this destroyed.
  virtual bool advance() = 0;
};
}  // namespace stoa

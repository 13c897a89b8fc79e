// HTTP/1.1 over one channel: a request at a time, with both bodies streamed.
#pragma once
#include "engine/context/server_settings.h"
#include "server/http/channel.h"
#include "server/http/exchange.h"
#include "server/http/request_parser.h"

namespace stoa {
/// What a connection serves. Thread-safe.
class HttpService {
 public:
  virtual ~HttpService() = default;
  virtual std::shared_ptr<const ServerSettings> settings() const = 0;
  virtual const std::shared_ptr<MemoryBudget>& memory() const = 0;
  virtual const std::shared_ptr<MemoryBudget>& headMemory() const = 0;
  /// Throws to refuse. `head` and `channel` outlive the exchange.
  virtual std::unique_ptr<Exchange> open(const RequestHead& head, const Channel& channel) = 0;
};

class HttpConnection : public Protocol {
 public:
  HttpConnection(Channel& channel, HttpService& service);
  bool advance() override;

 private:
  /// What the channel's timeout is running for.
  enum class Wait : uint8_t { Nothing, NextRequest, Head, Body, Send, Abandonment, LastBytes };

  // The states. Each returns whether it got anywhere, and so is worth calling again at once.
  bool readHead();
  bool exchange();
  bool endResponse();
  bool dropInput();
  bool close();

  /// Throws if the server has no memory for what has arrived.
  void chargeInput(const std::shared_ptr<MemoryBudget>& budget);
  bool feedBody();
  void watchClient();
  void send(ResponsePiece piece);
  void refuse(const Error& error, unsigned status);
  void awaitRequest();
  void wait(Wait wait);
  bool hasTimedOut(Wait wait) const { return wait_ == wait && channel_.hasTimedOut(); }

  Channel& channel_;
  HttpService& service_;
  std::shared_ptr<const ServerSettings> settings_;
  bool (HttpConnection::*state_)() = nullptr;
  Wait wait_ = Wait::Nothing;

  /// All that belongs to one request.
  struct Request {
    explicit Request(RequestLimits limits) : parser(limits), limits(limits) {}
    RequestParser parser;
    RequestLimits limits;
    std::unique_ptr<Exchange> exchange;
    /// Body bytes that the exchange has had no room for.
    std::string untaken;
    MemoryCharge memory;
    std::optional<ResponsePiece> refusal;
    bool body_ended = false;
    bool status_sent = false;
    bool responding = false;
    bool chunked = false;
    bool abandoned = false;
    bool keep_alive = false;
  };
  std::unique_ptr<Request> request_;
};
}  // namespace stoa

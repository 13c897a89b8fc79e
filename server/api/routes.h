// The paths that the server answers. Each is a row of the table in routes.cpp.
#pragma once
#include "server/api/sessions.h"
#include "server/http/connection.h"

namespace stoa {
/// All that the function behind a path is given.
struct Call {
  const RequestHead& head;
  const Channel& channel;
  ContextSharedPart& shared;
  Sessions& sessions;
};

std::unique_ptr<Exchange> serveQuery(const Call& call);
std::unique_ptr<Exchange> serveImport(const Call& call);
std::unique_ptr<Exchange> serveMetrics(const Call& call);
std::unique_ptr<Exchange> serveConsole(const Call& call);

class Routes : public HttpService {
 public:
  Routes(ContextSharedPart& shared, Sessions& sessions) : shared_(shared), sessions_(sessions) {}

  std::shared_ptr<const ServerSettings> settings() const override;
  std::unique_ptr<Exchange> open(const RequestHead& head, const Channel& channel) override;

 private:
  ContextSharedPart& shared_;
  Sessions& sessions_;
};
}  // namespace stoa

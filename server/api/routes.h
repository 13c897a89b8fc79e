// The paths that the server answers. Each is a row of the table in routes.cpp.
#pragma once
#include "server/api/sessions.h"
#include "server/http/connection.h"

namespace stoa {
class ContextSharedPart;
class PasswordChecker;
struct Configuration;
struct User;

/// All that the function behind a path is given.
struct HttpCall {
  const RequestHead& head;
  const Channel& channel;
  ContextSharedPart& shared;
  Sessions& sessions;
  PasswordChecker& passwords;
  /// Who has logged in, and the configuration that says so. Null on a path that is open to anyone.
  std::shared_ptr<const User> user;
  std::shared_ptr<const Configuration> configuration;
};
using Handler = std::unique_ptr<Exchange> (*)(const HttpCall&);

std::unique_ptr<Exchange> serveQuery(const HttpCall& call);
std::unique_ptr<Exchange> serveImport(const HttpCall& call);
std::unique_ptr<Exchange> serveMetrics(const HttpCall& call);
std::unique_ptr<Exchange> serveConsole(const HttpCall& call);

class Routes : public HttpService {
 public:
  Routes(ContextSharedPart& shared, Sessions& sessions, PasswordChecker& passwords)
      : shared_(shared), sessions_(sessions), passwords_(passwords) {}

  std::shared_ptr<const ServerSettings> settings() const override;
  const std::shared_ptr<MemoryBudget>& memory() const override;
  const std::shared_ptr<MemoryBudget>& headMemory() const override;
  std::unique_ptr<Exchange> open(const RequestHead& head, const Channel& channel) override;

 private:
  ContextSharedPart& shared_;
  Sessions& sessions_;
  PasswordChecker& passwords_;
};
}  // namespace stoa

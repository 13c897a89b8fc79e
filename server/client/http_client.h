// The commands' blocking requests to a server, each over a connection of its own.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stoa {
struct ServerUrl;

using UrlParameters = std::vector<std::pair<std::string, std::string>>;

/// What a query read and wrote.
struct QuerySummary {
  uint64_t read_rows = 0;
  uint64_t written_rows = 0;
  uint64_t read_bytes = 0;
  /// Nothing if the statement has no result.
  std::optional<uint64_t> result_rows;
  /// False if the server began to answer before the query had ended: the counts are of that moment.
  bool is_final = true;
};

struct ClientRequest {
  std::string path = "/";
  /// Plain text: the client escapes it.
  UrlParameters parameters;
  std::string content_type = "text/plain";
  std::string body;
  /// If set, the body goes on with the pieces that this returns, up to an empty one. If it throws, the upload is
  /// broken off, so that the server keeps none of it. It is not called again once the server has refused.
  std::function<std::string()> more_body;
  /// Takes the answer as it arrives. May be empty.
  std::function<void(std::string_view)> on_output;
  /// If set, is called now and then while the server is silent. If it throws, the connection is closed.
  std::function<void()> on_wait;
};

class HttpClient {
 public:
  /// Parameters in the URL go with every request.
  explicit HttpClient(const ServerUrl& server);

  /// Throws the server's own Error, whether it came before or after output began, or else NETWORK_ERROR.
  QuerySummary post(const ClientRequest& request) const;

 private:
  std::shared_ptr<const ServerUrl> server_;
};
}  // namespace stoa

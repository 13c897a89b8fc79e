#include "server/http/request_parser.h"
#include <boost/beast/http/basic_parser.hpp>
#include <utility>

namespace stoa {
namespace {
namespace http = boost::beast::http;
using boost::beast::error_code;
using BeastText = boost::beast::string_view;

/// The longest line that may frame a chunk, and the most that may follow the last one.
constexpr size_t kMaxFramingBytes = 64 << 10;

[[noreturn]] void refuse(unsigned status, std::string_view why) {
  throw HttpError(status, {ErrorCode::BAD_ARGUMENTS, "Cannot read the HTTP request: {}", why});
}

/// A body whose end two readers could disagree about would be taken for the next request.
void requireClearFraming(const RequestHead& head) {
  size_t framings = 0;
  for (const auto& [name, value] : head.fields) {
    if (name == "transfer-encoding" && toLowerCase(value) != "chunked") {
      refuse(501, "the only Transfer-Encoding known is chunked");
    }
    framings += name == "transfer-encoding" || name == "content-length";
  }
  if (framings > 1) refuse(400, "it states its length more than once");
}
}  // namespace

class RequestParser::Beast : public http::basic_parser<true> {
 public:
  /// Returns the bytes used.
  size_t feed(std::string_view bytes) {
    error_code error;
    const size_t used = put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
    if (error && error != http::error::need_more) refuse(400, error.message());
    return used;
  }

  RequestHead head;
  std::string_view target;
  std::string_view piece;

 private:
  void on_request_impl(http::verb /*verb*/, BeastText method, BeastText url, int version, error_code&) override {
    head.method = method;
    head.is_http_1_1 = version >= 11;
    target = url;
  }
  void on_field_impl(http::field /*known*/, BeastText name, BeastText value, error_code&) override {
    if (!is_header_done()) head.fields.emplace_back(toLowerCase(name), value);
  }
  size_t on_body_impl(BeastText body, error_code&) override {
    piece = body;
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t /*remaining*/, BeastText body, error_code& error) override {
    return on_body_impl(body, error);
  }
  void on_response_impl(int, BeastText, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(uint64_t, BeastText, error_code&) override {}
  void on_finish_impl(error_code&) override {}
};

RequestParser::RequestParser(RequestLimits limits) : beast_(std::make_unique<Beast>()), limits_(limits) {
  beast_->header_limit(UINT32_MAX);  // readHead() has limits of its own, which tell the URL from the fields.
  beast_->body_limit(UINT64_MAX);
}

RequestParser::~RequestParser() = default;

size_t RequestParser::readHead(std::string_view bytes) {
  if (bytes.empty()) return 0;
  if (bytes.front() < 'A' || bytes.front() > 'Z')
    refuse(400, "it does not begin with a method. HTTPS is on https_port");
  const size_t from = std::max<size_t>(std::exchange(searched_bytes_, bytes.size()), 2) - 2;
  if (line_bytes_ == std::string::npos) line_bytes_ = bytes.find('\n', from);
  if (std::min(line_bytes_, bytes.size()) > limits_.max_line_bytes) {
    refuse(414, fmt::format("its URL is longer than {} bytes (http_max_uri_size)", limits_.max_line_bytes));
  }
  if (line_bytes_ == std::string::npos) return 0;
  if (bytes[line_bytes_ - 1] != '\r') refuse(400, "its lines do not end in CR LF");

  const size_t end = bytes.find("\n\r\n", std::max(from, line_bytes_));
  if (std::min(end, bytes.size()) - line_bytes_ > limits_.max_fields_bytes) {
    refuse(431,
           fmt::format("its header is longer than {} bytes (http_max_request_header_size)", limits_.max_fields_bytes));
  }
  if (end == std::string::npos) return 0;

  const size_t used = beast_->feed(bytes.substr(0, end + 3));
  if (!beast_->is_header_done()) refuse(400, "its header is malformed");
  RequestHead& head = beast_->head;
  if (head.fields.size() > limits_.max_fields) {
    refuse(431, fmt::format("its header has more than {} fields (http_max_fields)", limits_.max_fields));
  }
  requireClearFraming(head);
  parseTarget(beast_->target, limits_.max_fields, head);
  head.has_body = !beast_->is_done();
  head.keep_alive = beast_->keep_alive();  // Last, so that no connection outlives a head that was refused.
  return used;
}

const RequestHead& RequestParser::head() const { return beast_->head; }

size_t RequestParser::readBody(std::string_view bytes, std::string_view& piece) {
  const size_t used = bytes.empty() ? 0 : beast_->feed(bytes);
  if (used == 0 && bytes.size() > kMaxFramingBytes) refuse(400, "the line before one of its chunks never ends");
  piece = std::exchange(beast_->piece, {});
  return used;
}

bool RequestParser::isComplete() const { return beast_->is_done(); }
}  // namespace stoa

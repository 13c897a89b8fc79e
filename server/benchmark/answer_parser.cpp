// Beast's HTTP parser, with a body that remembers only its end.
#include "server/benchmark/answer_parser.h"
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include "server/api/error_trailer.h"

namespace stoa {
namespace http = boost::beast::http;

/// Enough of the body's end to hold an error's message.
constexpr size_t kTailBytes = 64 << 10;

struct AnswerParser::State {
  http::response_parser<http::string_body> parser;
  std::string unparsed;
  boost::system::error_code failure;
  size_t dropped_bytes = 0;
};

AnswerParser::AnswerParser() : state_(std::make_unique<State>()) {
  state_->parser.eager(true);
  state_->parser.body_limit(std::numeric_limits<uint64_t>::max());
}

AnswerParser::~AnswerParser() = default;

void AnswerParser::feed(std::string_view bytes) {
  auto& [parser, unparsed, failure, dropped_bytes] = *state_;
  if (bytes.empty()) {
    failure = http::error::end_of_stream;
    if (parser.got_some()) parser.put_eof(failure);
    return;
  }
  unparsed += bytes;
  while (!unparsed.empty() && !finished()) unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), failure));
  if (failure == http::error::need_more) failure.clear();

  std::string& body = parser.get().body();
  const size_t excess = body.size() - std::min(body.size(), kTailBytes);
  body.erase(0, excess);
  dropped_bytes += excess;
}

bool AnswerParser::finished() const { return state_->failure || state_->parser.is_done(); }

std::optional<Error> AnswerParser::error() const {
  const auto& answer = state_->parser.get();
  if (!state_->failure && answer.result() == http::status::ok) return std::nullopt;
  std::string_view text = answer.body();
  const std::string trailer_start = errorTrailerStart(std::string(answer["X-ClickHouse-Exception-Tag"]));
  if (const size_t at = text.find(trailer_start); at != std::string_view::npos) {
    text.remove_prefix(at + trailer_start.size());
  }
  if (std::optional<Error> told = parseErrorText(text)) return told;
  if (state_->failure) return Error(ErrorCode::NETWORK_ERROR, "No whole answer came: {}", state_->failure.message());
  return Error(ErrorCode::NETWORK_ERROR, "The server answered with HTTP status {}", answer.result_int());
}

bool AnswerParser::keepsAlive() const { return !state_->failure && state_->parser.keep_alive(); }

size_t AnswerParser::bodyBytes() const { return state_->dropped_bytes + state_->parser.get().body().size(); }
}  // namespace stoa

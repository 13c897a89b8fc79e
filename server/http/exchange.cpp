#include "server/http/exchange.h"
#include <algorithm>

namespace stoa {
namespace {
class FixedResponse : public Exchange {
 public:
  explicit FixedResponse(ResponsePiece response) : response_(std::move(response)) {}

  bool endBody() override { return body_ended_ = true; }
  std::optional<ResponsePiece> nextPiece() override {
    if (!body_ended_) return std::nullopt;
    return std::move(response_);
  }

 private:
  ResponsePiece response_;
  bool body_ended_ = false;
};

bool isAmong(ErrorCode code, std::initializer_list<ErrorCode> codes) {
  return std::find(codes.begin(), codes.end(), code) != codes.end();
}
}  // namespace

std::unique_ptr<Exchange> makeFixedResponse(ResponseHead head, std::string body) {
  return std::make_unique<FixedResponse>(
      ResponsePiece{std::move(head), std::move(body), ResponsePiece::Ending::Complete});
}

ResponsePiece errorResponse(const Error& error, unsigned status) {
  ResponseHead head{.status = status};
  head.fields.emplace_back("X-ClickHouse-Exception-Code", std::to_string(static_cast<int>(error.code())));
  if (status == 401) head.fields.emplace_back("WWW-Authenticate", R"(Basic realm="Stoa", charset="UTF-8")");
  return {std::move(head), error.displayText() + "\n", ResponsePiece::Ending::Complete};
}

unsigned statusOf(ErrorCode code) {
  using enum ErrorCode;
  // clang-format off
  if (isAmong(code, {BAD_ARGUMENTS, BAD_QUERY_PARAMETER, BAD_REQUEST_PARAMETER, CANNOT_COMPILE_REGEXP, CANNOT_DECOMPRESS,
                     CANNOT_PARSE_BOOL, CANNOT_PARSE_DATE, CANNOT_PARSE_DATETIME, CANNOT_PARSE_ESCAPE_SEQUENCE,
                     CANNOT_PARSE_INPUT_ASSERTION_FAILED, CANNOT_PARSE_NUMBER, CANNOT_PARSE_QUOTED_STRING,
                     CANNOT_PARSE_TEXT, DUPLICATE_COLUMN, ILLEGAL_COLUMN, INCORRECT_DATA, INVALID_SESSION_TIMEOUT,
                     SYNTAX_ERROR, THERE_IS_NO_COLUMN, TOO_BIG_AST, TOO_DEEP_AST, TYPE_MISMATCH,
                     UNEXPECTED_AST_STRUCTURE, VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, ZLIB_INFLATE_FAILED,
                     ZSTD_DECODER_FAILED, LZ4_DECODER_FAILED, BROTLI_READ_FAILED, LZMA_STREAM_DECODER_FAILED,
                     BZIP2_STREAM_DECODER_FAILED, UNKNOWN_COMPRESSION_METHOD,
                     TOO_LARGE_SIZE_COMPRESSED})) return 400;
  if (isAmong(code, {ACCESS_DENIED, AUTHENTICATION_FAILED})) return 403;
  if (isAmong(code, {UNKNOWN_AGGREGATE_FUNCTION, UNKNOWN_DATABASE, UNKNOWN_DATABASE_ENGINE, UNKNOWN_FORMAT,
                     UNKNOWN_FUNCTION, UNKNOWN_IDENTIFIER, UNKNOWN_SETTING, UNKNOWN_STORAGE, UNKNOWN_TABLE,
                     UNKNOWN_TYPE})) return 404;
  // clang-format on
  if (code == REQUIRED_PASSWORD) return 401;
  if (code == TIMEOUT_EXCEEDED) return 408;
  return code == NOT_IMPLEMENTED ? 501 : 500;
}
}  // namespace stoa

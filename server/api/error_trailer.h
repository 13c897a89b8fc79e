// How an error is told once a response's status has gone out: ClickHouse's tagged block at the end of the body.
#pragma once
#include <optional>
#include "common/error.h"

namespace stoa {
/// The tag is random and announced in a header, so that no result can pass for a trailer.
constexpr size_t kErrorTagBytes = 16;

std::string formatErrorTrailer(const Error& error, std::string_view tag);
/// What a trailer begins with. The error's text follows.
std::string errorTrailerStart(std::string_view tag);
/// The error whose displayText() `text` is, up to the end of a trailer if it has one.
std::optional<Error> parseErrorText(std::string_view text);
}  // namespace stoa

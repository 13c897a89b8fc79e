#include "common/error.h"
#include <new>

namespace stoa {
Error::Error(ErrorCode code, fmt::string_view format, fmt::format_args args, int /*formatted*/)
    : code_(code), message_(fmt::vformat(format, args)) {}

Error Error::from(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::CANNOT_ALLOCATE_MEMORY, "The system has no memory left"};
  } catch (const std::exception& other) {
    return {ErrorCode::STD_EXCEPTION, "{}", other.what()};
  } catch (...) {
    return {ErrorCode::UNKNOWN_EXCEPTION, "Unknown exception"};
  }
}

std::string Error::displayText() const {
  const bool ends_sentence = message_.ends_with('.') || message_.ends_with('?');
  return fmt::format("Code: {}. DB::Exception: {}{} ({})", static_cast<int>(code_), message_, ends_sentence ? "" : ".",
                     errorCodeName(code_));
}

std::string_view errorCodeName(ErrorCode code) {
  switch (code) {
#define STOA_CASE(number, name) \
  case ErrorCode::name:         \
    return #name;
    STOA_ERROR_CODES(STOA_CASE)
#undef STOA_CASE
  }
  return "UNKNOWN_EXCEPTION";
}

void failCheck(const char* condition, const char* file, int line) {
  throw Error(ErrorCode::LOGICAL_ERROR, "A bug in Stoa: `{}` does not hold at {}:{}", condition, file, line);
}
}  // namespace stoa

// What number, string and quoted-name tokens stand for.
#pragma once
#include <optional>
#include <string>
#include "common/types/value.h"

namespace stoa {
/// An integer that 64 bits cannot hold becomes a float. Nothing if a float cannot hold it either.
std::optional<Value> decodeNumber(std::string_view token, bool negative);
/// Of a String or QuotedName token. Nothing if a hexadecimal or binary digit is wrong.
std::optional<std::string> decodeQuoted(std::string_view token);
}  // namespace stoa

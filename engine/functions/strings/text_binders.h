// What the binders of string functions share.
#pragma once
#include "common/text/ascii.h"
#include "engine/functions/strings/code_points.h"
#include "engine/functions/vectorize.h"

namespace stoa {
class FunctionRegistry;

/// Whether a byte is part of a word, for hasToken and its kin.
constexpr bool isTokenByte(char byte) { return isAsciiAlphanumeric(byte) || !isAscii(byte); }

/// One new string a row, which `write(row, out)` fills in.
Vector buildStrings(size_t rows, const std::function<void(size_t row, std::string& out)>& write);

/// For a function that changes no string's length: a FixedString gives a FixedString.
FunctionBinder keepingWidth(Signature signature);

/// Runs a function on its strings, and arrays of them, in lower case: all letters if `units` are code points, else
/// ASCII's. Its kernel must read the strings from its arguments.
FunctionBinder ignoringCase(Units units, FunctionBinder binder);

/// Adds `name` with its CaseInsensitive, UTF8 and CaseInsensitiveUTF8 forms.
void addFourForms(FunctionRegistry& registry, std::string_view name, std::string_view help,
                  const std::function<FunctionBinder(Units)>& make);
}  // namespace stoa

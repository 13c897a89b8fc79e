// The address of a server, as a command's --url gives it.
#pragma once
#include <Poco/URI.h>

namespace stoa {
/// Throws BAD_ARGUMENTS unless it is an http:// address.
Poco::URI parseServerUrl(const std::string& url);
}  // namespace stoa

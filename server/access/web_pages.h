// Keeps other sites' pages from using a visitor's browser to reach the server. Programs send none of the fields that
// are refused here, apart from Host.
#pragma once
#include "server/http/message.h"

namespace stoa {
struct ServerSettings;

/// Throws ACCESS_DENIED if a browser says that a page of another origin made the request.
void refuseOtherOrigins(const RequestHead& head, const ServerSettings& settings);

/// For a user with no password. Throws ACCESS_DENIED if such a page may have made it unseen: under a name that its own
/// DNS points at this server, or to an address at which browsers do not say who is asking.
void refuseDisguisedPages(const RequestHead& head, const ServerSettings& settings);
}  // namespace stoa

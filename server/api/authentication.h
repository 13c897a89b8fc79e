// Finds out whose a request is, before anything else is done for it.
#pragma once
#include "server/api/routes.h"

namespace stoa {
/// Answers as `serve` does for the request's user, or with a refusal. Until the password is known to be right, none of
/// the body is taken. A wrong password, an unknown name and a forbidden address get the same answer, after as long.
std::unique_ptr<Exchange> serveUser(HttpCall call, Handler serve);
}  // namespace stoa

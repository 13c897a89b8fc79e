// A query that comes as multipart/form-data, whose fields stand for parameters of the URL.
#pragma once
#include "server/api/routes.h"

namespace stoa {
/// Gathers the fields, which may take `max_bytes` in all once decompressed, and then answers as serveQuery() does.
std::unique_ptr<Exchange> makeFormExchange(const HttpCall& call, size_t max_bytes);
}  // namespace stoa

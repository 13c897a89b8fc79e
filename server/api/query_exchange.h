// Runs a query for an HTTP request, and turns its output or its error into the response.
#pragma once
#include "engine/query/query.h"
#include "server/http/exchange.h"

namespace stoa {
/// Gives `request` its input, output and waker. Unless the body continues its text, the body is multipart files.
std::unique_ptr<Exchange> makeQueryExchange(const Context& context, QueryRequest request, const RequestHead& head,
                                            const Waker& wake);
}  // namespace stoa

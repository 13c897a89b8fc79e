// Runs a query for an HTTP request, and turns its output or its error into the response.
#pragma once
#include "engine/query/query.h"
#include "server/http/exchange.h"

namespace stoa {
/// Gives `request` its input, output and waker. Unless the body continues its text, the body is multipart files.
/// `has_frames` says that the body is in block frames.
std::unique_ptr<Exchange> makeQueryExchange(const Context& context, QueryRequest request, const RequestHead& head,
                                            bool has_frames, const Waker& wake);
}  // namespace stoa

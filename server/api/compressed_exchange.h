// Compresses another exchange's response, on the workers unless there is little of it.
#pragma once
#include "server/http/compressor.h"
#include "server/http/exchange.h"

namespace stoa {
class ContextSharedPart;

/// `content_encoding` is announced in the head, and must be static. It is left out for an error status or an empty
/// body, which then stay plain. Without one, the client has asked for the compression and gets it on all responses.
std::unique_ptr<Exchange> compressResponse(std::unique_ptr<Exchange> plain, std::unique_ptr<Compressor> compressor,
                                           std::string_view content_encoding, ContextSharedPart& shared, Waker wake);
}  // namespace stoa

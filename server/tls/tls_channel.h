// TLS as a layer between a socket's channel and the protocol on top, so that plain connections pay nothing for it.
#pragma once
#include "server/http/channel.h"
#include "server/tls/tls_context.h"

namespace stoa {
/// Speaks TLS over `channel`. If the handshake ends within `handshake_seconds` (0 is any time), `make_protocol` is
/// given the channel inside it.
std::unique_ptr<Protocol> speakTls(Channel& channel, const TlsContext& context, double handshake_seconds,
                                   std::function<std::unique_ptr<Protocol>(Channel&)> make_protocol);
}  // namespace stoa

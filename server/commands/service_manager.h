// Talks to systemd, if it started this process.
#pragma once

namespace stoa {
/// Ends the wait of `systemctl start`, and of the services that come after this one. Without systemd, does nothing.
void reportReady();
}  // namespace stoa

// Refuses configurations that would let people in by mistake.
#pragma once

namespace stoa {
struct Configuration;

/// Throws INVALID_CONFIG_PARAMETER if other machines could reach a user who has no password, unless that is asked for.
void refuseOpenUsersBeyondLoopback(const Configuration& configuration);
/// Throws INVALID_CONFIG_PARAMETER if `next` looks as if a file of `running` had been lost: it has a user without the
/// password that it had, or defines none any more.
void refuseLostProtection(const Configuration& running, const Configuration& next);
void warnOfWeakPasswords(const Configuration& configuration);
}  // namespace stoa

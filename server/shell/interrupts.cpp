#include "server/shell/interrupts.h"
#include <unistd.h>
#include <atomic>
#include <ctime>

namespace stoa {
namespace {
constexpr time_t kPatienceSeconds = 3;

/// Zero until there has been one.
std::atomic<time_t> first_interrupt_at = 0;

void onInterrupt(int signal) {
  const time_t now = std::time(nullptr);
  time_t first = 0;
  if (!first_interrupt_at.compare_exchange_strong(first, now) && now - first > kPatienceSeconds) _exit(128 + signal);
}
}  // namespace

Interrupts::Interrupts(Calls calls) {
  first_interrupt_at = 0;
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  action.sa_flags = calls == Calls::Resume ? SA_RESTART : 0;
  sigaction(SIGINT, &action, &previous_);
}

Interrupts::~Interrupts() { sigaction(SIGINT, &previous_, nullptr); }

bool Interrupts::happened() { return first_interrupt_at != 0; }
}  // namespace stoa

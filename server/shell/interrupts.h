// Ctrl-C as a flag, instead of the end of the program.
#pragma once
#include <csignal>

namespace stoa {
/// Catches SIGINT for as long as it lives. One at a time.
class Interrupts {
 public:
  enum class Calls : bool {
    /// A read or write that the signal meets goes on.
    Resume,
    Fail,
  };

  /// A Ctrl-C that comes seconds after the first ends the program after all: the way out when a server hangs.
  explicit Interrupts(Calls calls);
  ~Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;

  static bool happened();

 private:
  struct sigaction previous_{};
};
}  // namespace stoa

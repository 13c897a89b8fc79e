// libFuzzer's entry points. It passes over the arguments that begin with two dashes, which are ours:
//
//   stoa_fuzz --list                          names the targets
//   stoa_fuzz --target=NAME --seed=FOLDER     writes the target's seeds
//   stoa_fuzz --target=NAME [LIBFUZZER_ARG...]
#include <sys/time.h>
#include <algorithm>
#include <csignal>
#include <fstream>
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"

namespace stoa::fuzz {
namespace {
/// Of CPU time, unlike libFuzzer's own limit, which a busy machine would trip.
constexpr time_t kMaxSecondsPerInput = 20;

Target chosen;
Rig* rig = nullptr;

std::optional<std::string_view> findOption(std::span<char*> arguments, std::string_view name) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(name)) return argument.substr(name.size());
  }
  return std::nullopt;
}

void setUp(std::span<char*> arguments) {
  const std::vector<Target> targets = allTargets();
  const auto found = std::ranges::find(targets, findOption(arguments, "--target=").value_or(""), &Target::name);
  if (found == targets.end()) {
    const bool lists = findOption(arguments, "--list").has_value();
    if (!lists) fmt::print(stderr, "Say --target=NAME, with one of these:\n");
    for (const Target& target : targets) fmt::print("{}\n", target.name);
    std::exit(lists ? 0 : 2);
  }
  chosen = *found;
  rig = new Rig();  // libFuzzer ends the process in many ways, and none of them waits for the engine's threads.
  if (const std::optional<std::string_view> folder = findOption(arguments, "--seed=")) {
    size_t number = 0;
    for (const std::string& seed : chosen.seeds(*rig))
      std::ofstream(fmt::format("{}/written-{}", *folder, ++number)) << seed;
    std::_Exit(0);
  }
  // At the end of `ulimit -St`, libFuzzer stops in good order. It saves an input that aborts, and shows the stack.
  std::signal(SIGXCPU, [](int /*signal*/) { std::raise(SIGUSR1); });
  std::signal(SIGVTALRM, [](int /*signal*/) { std::abort(); });
}

void test(std::string_view input) {
  const itimerval limit{.it_value = {.tv_sec = kMaxSecondsPerInput}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  try {
    attempt(chosen, *rig, input);
  } catch (const Finding& finding) {
    fmt::print(stderr, "Finding: {}\n", finding.description);
    std::abort();
  }
}
}  // namespace
}  // namespace stoa::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  stoa::fuzz::setUp({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  stoa::fuzz::test({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

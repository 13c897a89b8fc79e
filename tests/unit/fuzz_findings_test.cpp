// Replays tests/fuzz/findings/TARGET/WHAT.OUTCOME, where the outcome is `ok` or the name of the right error.
#include <filesystem>
#include "common/io/file_system.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"
#include "tests/unit/catch.h"

namespace stoa::fuzz {
namespace {
std::pair<std::string, std::string> outcomeOf(const Target& target, Rig& rig, std::string_view input) {
  try {
    const std::optional<Error> refusal = attempt(target, rig, input);
    if (!refusal) return {"ok", ""};
    return {std::string(errorCodeName(refusal->code())), refusal->message()};
  } catch (const Finding& finding) {
    return {"a finding", finding.description};
  }
}
}  // namespace

TEST_CASE("what the fuzzer has found stays fixed") {
  Rig rig;
  const std::vector<Target> targets = allTargets();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(STOA_FINDINGS)) {
    if (entry.is_directory()) continue;
    const auto target = std::ranges::find(targets, entry.path().parent_path().filename().string(), &Target::name);
    CAPTURE(entry.path());
    REQUIRE(target != targets.end());
    const auto [outcome, message] =
        outcomeOf(*target, rig, posixFileSystem().open(entry.path(), OpenMode::Read)->readAll());
    CAPTURE(message);
    CHECK("." + outcome == entry.path().extension());
  }
}

TEST_CASE("every fuzz target accepts its seeds, so mutations start beyond its checksums") {
  Rig rig;
  for (const Target& target : allTargets()) {
    const Seeds seeds = target.seeds(rig);
    CAPTURE(target.name);
    CHECK(seeds.size() >= 3);
    for (const std::string& seed : seeds) {
      const auto [outcome, message] = outcomeOf(target, rig, seed);
      CAPTURE(seed.substr(0, 100), message);
      CHECK(outcome == "ok");
    }
  }
}
}  // namespace stoa::fuzz

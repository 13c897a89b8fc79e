// The registry of fuzz targets: for each parser, how it is given arbitrary bytes and where valid ones come from.
#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "common/error.h"

namespace stoa::fuzz {
class Rig;
using Seeds = std::vector<std::string>;

struct Target {
  std::string name;
  /// Refuses the input by throwing an Error.
  std::function<void(Rig&, std::string_view input)> run;
  /// Inputs that it accepts, made by Stoa's own writers.
  std::function<Seeds(Rig&)> seeds;
};

std::vector<Target> sqlTargets();
std::vector<Target> formatTargets();
std::vector<Target> requestTargets();
std::vector<Target> storageTargets();
std::vector<Target> allTargets();

/// A fault of Stoa's that no sanitizer would see. It is no Error, so nothing on its way takes it for a refusal.
struct Finding {
  std::string description;
};

/// Runs the target as a query with little memory. Returns its refusal, if there is one. Throws a Finding for one that
/// blames a bug or gives no cause.
std::optional<Error> attempt(const Target& target, Rig& rig, std::string_view input);

/// Between the pieces of an input. Unlike a length, it survives mutations that insert or remove bytes.
constexpr std::string_view kSeparator = "\n-8<-\n";
/// At least one.
std::vector<std::string_view> splitPieces(std::string_view input);
}  // namespace stoa::fuzz

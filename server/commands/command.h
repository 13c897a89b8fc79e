// What a subcommand of `stoa` is: a name, its options, and a function. command_line.cpp lists them.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace stoa {
struct Option {
  /// "--url" or "-q,--query". A name without dashes, such as "FILE", takes the arguments that follow no flag.
  std::string names;
  /// What the help calls the value. Empty for a switch.
  std::string value_name;
  std::string help;
  bool repeated = false;
  bool required = false;
};

/// The values that the user gave, each under the last of its option's names: "--query", "FILE".
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Arguments(Values values) : values_(std::move(values)) {}

  bool has(std::string_view name) const { return values_.contains(name); }
  std::optional<std::string> text(std::string_view name) const;
  /// Throws BAD_ARGUMENTS if the value is not a number.
  std::optional<double> number(std::string_view name) const;
  std::vector<std::string> all(std::string_view name) const;

 private:
  Values values_;
};

struct Command {
  std::string name;
  std::string summary;
  /// One command line each.
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Returns the exit status. An exception is printed to standard error and gives status 1.
  int (*run)(const Arguments&);
};

Command serverCommand();
Command importCommand();
Command clientCommand();
Command localCommand();
Command benchmarkCommand();
Command passwordCommand();
}  // namespace stoa

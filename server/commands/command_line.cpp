// The only user of CLI11, which is slow to compile.
#include "server/commands/command_line.h"
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include "common/error.h"
#include "server/commands/command.h"

namespace stoa {
namespace {
std::vector<Command> allCommands() {
  return {serverCommand(), importCommand(), clientCommand(), localCommand(), benchmarkCommand(), passwordCommand()};
}

void describeCommand(const Command& command, CLI::App& app) {
  CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
  std::string examples = "Examples:";
  for (const std::string& example : command.examples) examples += "\n  " + example;
  subcommand.footer(examples);
  for (const Option& option : command.options) {
    CLI::Option& added =
        *(option.value_name.empty() ? subcommand.add_flag(option.names) : subcommand.add_option(option.names));
    added.description(option.help)->required(option.required);
    if (option.value_name.empty()) continue;
    added.type_name(option.value_name);
    if (!option.repeated) continue;
    added.take_all();
    if (added.get_positional()) added.expected(1, -1)->allow_extra_args();
  }
}

Arguments argumentsOf(const Command& command, const CLI::App& subcommand) {
  Arguments::Values values;
  for (const Option& option : command.options) {
    const std::string name = option.names.substr(option.names.rfind(',') + 1);
    const CLI::Option& given = *subcommand.get_option(name);
    if (given.count() > 0) values[name] = given.results();
  }
  return Arguments(std::move(values));
}
}  // namespace

int runCommandLine(int argc, const char* const* argv) {
  CLI::App app("Stoa: a columnar database that speaks ClickHouse's SQL and HTTP.", "stoa");
  app.set_version_flag("--version", std::string("stoa " STOA_VERSION));
  app.require_subcommand(0, 1);
  const std::vector<Command> commands = allCommands();
  for (const Command& command : commands) describeCommand(command, app);
  app.footer("`stoa COMMAND --help` gives a command's options, with examples.");
  try {
    app.parse(argc, argv);
    for (const Command& command : commands) {
      if (app.got_subcommand(command.name)) return command.run(argumentsOf(command, *app.get_subcommand(command.name)));
    }
    std::fputs(app.help().c_str(), stderr);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (...) {
    fmt::print(stderr, "{}\n", Error::from(std::current_exception()).displayText());
  }
  return 1;
}
}  // namespace stoa

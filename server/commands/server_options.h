// The options by which `stoa client`, `import` and `benchmark` reach a server and log in.
#pragma once
#include "server/client/server_url.h"
#include "server/commands/command.h"

namespace stoa {
/// Those options, and then `own`.
std::vector<Option> withServerOptions(const std::vector<Option>& own);
/// A user or a password comes from its option, else from the URL, else from the environment.
ServerUrl serverOf(const Arguments& arguments);
}  // namespace stoa

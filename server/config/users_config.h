// Makes users of what the files say under <users>. Passwords and networks are read here, and the rest by the engine.
#pragma once
#include "server/config/xml_layers.h"

namespace stoa {
struct Configuration;

/// `leaves` are those under <users>. With none, there is one user: `default`, who may do everything.
/// `default_password`, unless empty, is that of the user `default` if the leaves give it none.
void addUsers(const XmlLeaves& leaves, const std::string& default_password, Configuration& configuration);
}  // namespace stoa

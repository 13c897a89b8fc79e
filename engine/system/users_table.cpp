// system.users.
#include "engine/access/user_definition.h"
#include "engine/context/configuration.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
template <class Texts>
Value listOf(const Texts& texts) {
  return Value(Value::List(texts.begin(), texts.end()));
}

Value::List userRow(const User& user) {
  return {Value(user.name),
          Value(user.is_admin),
          Value(user.default_database),
          listOf(grantStatements(user)),
          Value(user.confinement.has_value()),
          listOf(user.confinement.value_or(Confinement()).namespaces)};
}

void listUsers(const Context& context, const AddRow& add) {
  const UserPtr reader = context.user();
  const std::shared_ptr<const Configuration> configuration = context.configuration();
  if (reader == User::unrestricted()) return add(userRow(*reader));
  for (const auto& [name, user] : configuration->users) {
    if (reader->seesQueriesOf(name)) add(userRow(*user));
  }
}
}  // namespace

void registerUsersTable(SystemTableRegistry& registry) {
  registry.add("users", "Every user and its rights. Only an administrator sees others than itself.",
               "name String, is_admin UInt8, default_database String, grants Array(String), is_confined UInt8, "
               "namespaces Array(String)",
               listUsers);
}
}  // namespace stoa

#include "engine/access/user.h"

namespace stoa {
namespace {
template <class Set>
void keepCommon(Set& kept, const Set& other) {
  std::erase_if(kept, [&](const auto& element) { return !other.contains(element); });
}
}  // namespace

Rights User::rightsIn(std::string_view database) const {
  if (is_admin) return Rights::All;
  const auto found = databases.find(database);
  return found == databases.end() ? everywhere : everywhere | found->second;
}

const UserPtr& User::unrestricted() {
  static const UserPtr user = std::make_shared<const User>(User{.name = std::string(kDefaultUser), .is_admin = true});
  return user;
}

UserPtr commonRights(const User& reader, const User& author) {
  const auto everywhere = [](const User& user) { return user.is_admin ? Rights::All : user.everywhere; };
  auto common = std::make_shared<User>(reader);
  common->is_admin = reader.is_admin && author.is_admin;
  common->sees_own_queries = reader.sees_own_queries && author.seesQueriesOf(reader.name);
  common->everywhere = everywhere(reader) & everywhere(author);
  for (const User* user : {&reader, &author}) {
    for (const auto& [name, rights] : user->databases)
      common->databases[name] = reader.rightsIn(name) & author.rightsIn(name);
  }
  if (!common->confinement) {
    common->confinement = author.confinement;
  } else if (author.confinement) {
    keepCommon(common->confinement->namespaces, author.confinement->namespaces);
    keepCommon(common->confinement->shared_tables, author.confinement->shared_tables);
  }
  return common;
}
}  // namespace stoa

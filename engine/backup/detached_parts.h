// Sets a part aside, where no query reads it and no merge or rule deletes it, and brings it back.
#pragma once
#include "engine/catalog/table.h"

namespace stoa {
class Catalog;

struct DetachedPart {
  /// Without a file.
  PartEntry entry;
  /// Where its bytes should be. They are not if the part was detached because its file was missing.
  std::string path;
};

std::vector<DetachedPart> detachedParts(const Table& table);
/// For a definition that goes elsewhere without them.
void forgetDetachedParts(TableDefinition& definition);

// Each of these is one durable commit, and waits for the disk.

/// Never reads the part, so it works however damaged that is.
void detachPart(Catalog& catalog, const Table& table, UInt64 id);
/// Refuses a part that is damaged, or has a column whose type has changed. The part gets a new id.
void attachPart(Catalog& catalog, const Table& table, UInt64 id);
}  // namespace stoa

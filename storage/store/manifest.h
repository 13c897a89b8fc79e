// A table's checkpoint: its definition and its list of parts, in one file that is written whole and renamed.
#pragma once
#include "storage/store/store_state.h"

namespace stoa {
struct Manifest {
  /// The last record of the log that it includes.
  RecordNumber record = 0;
  /// Builds the table from nothing.
  TableChange content;
};

/// Gives every small part its file, then replaces the manifest. All of it is durable on return.
void writeManifest(const TableState& state, const PartsSnapshot& all_parts);

/// Throws for any fault: a manifest is never torn.
Manifest readManifest(const std::shared_ptr<StoredTable>& table);
}  // namespace stoa

// Start-up: rebuilds the store's state from the manifests and the log, and opens no part.
#pragma once
#include "storage/store/commit_log.h"
#include "storage/store/store_state.h"

namespace stoa {
/// Opens `log`, or creates it in a new directory, and clears away what a crash left behind. A bad manifest only marks
/// its table as damaged. A bad log throws, because nothing else says which tables and commits there should be.
StoreState recover(const std::shared_ptr<DataDirectory>& directory, CommitLog& log);
}  // namespace stoa

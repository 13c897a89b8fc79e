// Cuts a MergeTree scan into morsels.
#pragma once
#include "engine/scan/row_ids.h"

namespace stoa {
/// A morsel is one row group of a large part, or a number of small parts. They come in the table's order, unless the
/// request has a threshold: then the row groups that look best by their min/max come first.
std::shared_ptr<Source> makeScanSource(MergeTreeView view, ScanRequest request, std::shared_ptr<RowIds> row_ids);
}  // namespace stoa

// Keeps each note once, and charges all that it keeps to the query.
#include "engine/formats/input/import_notes.h"
#include <algorithm>
#include <tuple>
#include <utility>

namespace stoa {
void ImportNotes::add(const std::string& file, const std::string& text) {
  const LockGuard lock(mutex_);
  const auto [known, is_new] = known_.try_emplace(text, Known{notes_.size(), file});
  if (is_new) {
    notes_.push_back({text, file});
    memory_.resize(memory_.bytes() + 2 * (sizeof(Note) + text.size() + file.size()));
  } else if (std::exchange(known->second.last_file, file) != file) {
    ++notes_[known->second.position].files;
  }
}

bool ImportNotes::skip(SkippedRow row) {
  const LockGuard lock(mutex_);
  if (skipped_ == max_skipped_) return false;
  ++skipped_;
  if (!keeps_rows_) return true;
  memory_.resize(memory_.bytes() + 2 * sizeof(row) + row.file.size() + row.reason.size() + row.text.size());
  rows_.push_back(std::move(row));
  return true;
}

std::vector<ImportNotes::Note> ImportNotes::takeNotes() {
  const LockGuard lock(mutex_);
  known_.clear();
  return std::exchange(notes_, {});
}

std::vector<ImportNotes::SkippedRow> ImportNotes::takeSkippedRows() {
  const LockGuard lock(mutex_);
  std::ranges::stable_sort(rows_, {}, [](const SkippedRow& row) { return std::tie(row.file, row.line); });
  return std::exchange(rows_, {});
}
}  // namespace stoa

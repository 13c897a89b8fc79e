#include "storage/store/store.h"

#include <algorithm>
#include "common/memory/memory_budget.h"
#include "storage/store/manifest.h"
#include "storage/store/recovery.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
/// Such a commit cannot make another one invalid, so it may share a group.
bool onlyAddsParts(const Commit& commit) {
  return commit.created_databases.empty() && commit.dropped_databases.empty() &&
         std::all_of(commit.tables.begin(), commit.tables.end(), [](const TableChange& change) {
           return !change.name && !change.definition && !change.remove_all_parts && change.removed.empty() &&
                  !change.drop;
         });
}

CommitLog::Space spaceFor(const Commit& commit) {
  const bool adds = !commit.created_databases.empty() ||
                    std::any_of(commit.tables.begin(), commit.tables.end(),
                                [](const TableChange& change) { return change.definition || !change.added.empty(); });
  return adds && !commit.frees_space ? CommitLog::Space::KeepReserve : CommitLog::Space::MayUseReserve;
}

void syncPartFiles(const TableChange& change) {
  std::vector<std::string> names;
  for (const PartEntry& part : change.added) {
    if (!StoredPart::of(part).smallBytes()) names.push_back(partFileName(part.id));
  }
  if (!names.empty()) change.table->folder->sync(names);
}

/// A commit in doubt may yet be replayed, so its files must stay. If it is not, the next start-up deletes them.
void keepFiles(const Commit& commit) {
  for (const TableChange& change : commit.tables) {
    change.table->folder->setKept(true);
    for (const PartEntry& part : change.added) StoredPart::of(part).setKept(true);
  }
}
}  // namespace

struct Store::Waiter {
  Commit commit;
  bool shares_group = onlyAddsParts(commit);
  bool done = false;
  std::optional<Error> failure;
};

Store::Store(FileSystem& files, StoreOptions options)
    : directory_(std::make_shared<DataDirectory>(files, std::move(options))),
      ownership_(directory_->claim()),
      log_(*directory_),
      state_(recover(directory_, log_)) {
  if (directory_->options().background_thread) directory_->background().start();
}

Store::~Store() {
  directory_->background().post([this] { checkpoint(); });
  directory_->background().stop();
}

StoreState Store::state() const {
  LockGuard lock(log_mutex_);
  return state_;
}

std::shared_ptr<StoredTable> Store::draftTable() {
  return std::make_shared<StoredTable>(std::make_shared<TableFolder>(directory_, directory_->newId()));
}

void Store::commit(Commit commit) {
  for (const TableChange& change : commit.tables) syncPartFiles(change);
  Waiter waiter{std::move(commit)};
  {
    LockGuard lock(queue_mutex_);
    queue_.push_back(&waiter);
  }
  for (auto group = waitForTurn(waiter); !group.empty(); group = waitForTurn(waiter)) {
    writeGroup(group);
    endTurn(group);
  }
  if (waiter.failure) throw Error(*waiter.failure);
}

void Store::betweenCommits(const std::function<void()>& look) const {
  LockGuard lock(log_mutex_);
  look();
}

std::vector<Store::Waiter*> Store::waitForTurn(const Waiter& waiter) {
  LockGuard lock(queue_mutex_);
  while (writing_ && !waiter.done) turn_ended_.wait(queue_mutex_);
  if (waiter.done) return {};
  auto end = queue_.begin() + 1;
  while (queue_.front()->shares_group && end != queue_.end() && (*end)->shares_group) ++end;
  std::vector<Waiter*> group(queue_.begin(), end);
  queue_.erase(queue_.begin(), end);
  writing_ = true;
  return group;
}

void Store::endTurn(std::span<Waiter* const> group) {
  LockGuard lock(queue_mutex_);
  for (Waiter* waiter : group) waiter->done = true;
  writing_ = false;
  turn_ended_.notifyAll();
}

// Applying a checked commit can only run out of memory. Going on would leave the state behind the log, whereas a
// restart replays it, so that ends the process.
void Store::writeGroup(std::span<Waiter* const> group) noexcept {
  const MemoryScope no_budget(nullptr);  // So no limit refuses it, least of all that of one query in the group.
  LockGuard lock(log_mutex_);
  std::vector<Commit*> commits;
  for (Waiter* waiter : group) {
    try {
      state_.check(waiter->commit);
      if (state_.repeats(waiter->commit, commits)) continue;
      state_.assignSequences(waiter->commit);
      waiter->commit.next_id = directory_->nextId();
      commits.push_back(&waiter->commit);
    } catch (const Error& error) {
      waiter->failure = error;
    }
  }
  if (commits.empty()) return;

  RecordNumber record = log_.end().last_record;
  try {
    log_.append(commits, commits.size() == 1 ? spaceFor(*commits[0]) : CommitLog::Space::KeepReserve);
  } catch (...) {
    for (Waiter* waiter : group) {
      if (waiter->failure) continue;
      waiter->failure = Error::from(std::current_exception());
      if (log_.isInDoubt()) keepFiles(waiter->commit);
    }
    return;
  }
  for (Commit* commit : commits) {
    if (commit->before_visible) commit->before_visible();
    state_.apply(*commit, ++record);
    if (commit->after_visible) commit->after_visible();
  }
  scheduleCheckpoint();
}

void Store::scheduleCheckpoint() {
  if (!uncut_log_bytes_) return;
  if (log_.commitBytes() < *uncut_log_bytes_ + directory_->options().checkpoint_log_bytes) return;
  uncut_log_bytes_.reset();
  directory_->background().post([this] {
    try {
      checkpoint();
    } catch (const std::exception& error) {
      directory_->options().warn(fmt::format("A checkpoint failed, and will be tried again: {}", error.what()));
      LockGuard lock(log_mutex_);
      uncut_log_bytes_ = log_.commitBytes();
    }
  });
}

void Store::checkpoint() {
  LockGuard one_at_a_time(checkpoint_mutex_);
  std::vector<std::pair<TableState, PartsSnapshot>> changed;
  Commit catalog;
  CommitLog::Position position;
  {
    LockGuard lock(log_mutex_);
    if (log_.commitBytes() == 0 && !log_.isInDoubt()) {
      uncut_log_bytes_ = 0;
      return;
    }
    position = log_.end();
    catalog = state_.catalog();
    catalog.next_id = directory_->nextId();
    for (const auto& [id, state] : state_.tables) {
      if (state.damage || state.changed_at == state.checkpointed_at) continue;
      changed.emplace_back(state, state.table->parts.snapshot());
    }
  }

  for (const auto& [state, parts] : changed) writeManifest(state, parts);

  LockGuard lock(log_mutex_);
  log_.cut(position, catalog);
  for (const auto& [written, parts] : changed) {
    const auto found = state_.tables.find(written.table->folder->id());
    if (found != state_.tables.end()) found->second.checkpointed_at = written.changed_at;
  }
  uncut_log_bytes_ = 0;
  scheduleCheckpoint();
}
}  // namespace stoa

#include "tests/unit/storage/simulated_disk.h"

#include <optional>
#include <utility>

namespace stoa {
namespace {
constexpr size_t kSectorBytes = 512;

std::string parentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

void writeAt(std::string& content, UInt64 offset, std::string_view bytes) {
  if (content.size() < offset + bytes.size()) content.resize(offset + bytes.size());
  content.replace(offset, bytes.size(), bytes);
}

template <class Names>
void applyNames(Names& target, const Names& changes) {
  for (const auto& [path, node] : changes) {
    target.erase(path);
    if (node) target.emplace(path, node);
  }
}

[[noreturn]] void fail(const std::string& path) {
  throw Error(ErrorCode::SYSTEM_ERROR, "Simulated failure on {}", path);
}
}  // namespace

struct SimulatedDisk::Node {
  /// Without bytes, a truncation.
  struct Write {
    UInt64 offset;
    std::optional<std::string> bytes;
  };
  bool is_directory = false;
  bool locked = false;
  UInt64 reserved = 0;
  std::string content;
  std::string durable;
  std::vector<Write> unsynced;

  void truncate(UInt64 size) {
    content.resize(size);
    reserved = 0;
    unsynced.push_back({size, std::nullopt});
  }
};

class SimulatedDisk::OpenFile final : public File {
 public:
  OpenFile(SimulatedDisk& disk, std::string path, bool locks)
      : disk_(disk), node_(disk.find(path)), path_(std::move(path)), locks_(locks) {}
  ~OpenFile() override {
    if (locks_) node_->locked = false;
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  UInt64 size() const override {
    LockGuard lock(disk_.mutex_);
    return node_->content.size();
  }
  void read(UInt64 offset, std::span<char> target) const override {
    LockGuard lock(disk_.mutex_);
    disk_.step(path_);
    if (offset + target.size() > node_->content.size()) fail(path_);
    node_->content.copy(target.data(), target.size(), offset);
  }
  void write(UInt64 offset, std::string_view bytes) override {
    LockGuard lock(disk_.mutex_);
    requireSpace(offset + bytes.size());
    const bool fails = disk_.nextFails();
    if (fails) bytes = bytes.substr(0, offset < node_->content.size() ? 0 : disk_.random_() % (bytes.size() + 1));
    writeAt(node_->content, offset, bytes);
    node_->unsynced.push_back({offset, std::string(bytes)});
    if (fails) fail(path_);
  }
  void truncate(UInt64 size) override {
    LockGuard lock(disk_.mutex_);
    disk_.step(path_);
    node_->truncate(size);
  }
  void reserve(UInt64 size) override {
    LockGuard lock(disk_.mutex_);
    disk_.step(path_);
    requireSpace(size);
    node_->reserved = std::max(node_->reserved, size);
  }
  /// As on Linux, what a failed sync did not write is still readable, but no later sync writes it.
  void sync() override {
    if (disk_.before_sync) disk_.before_sync();
    LockGuard lock(disk_.mutex_);
    if (disk_.nextFails()) {
      disk_.loseSomeWrites(*node_);
      fail(path_);
    }
    for (const Node::Write& write : std::exchange(node_->unsynced, {})) {
      write.bytes ? writeAt(node_->durable, write.offset, *write.bytes) : node_->durable.resize(write.offset);
    }
  }
  void rename(const std::string& path) override {
    disk_.rename(path_, path);
    path_ = path;
  }

 private:
  void requireSpace(UInt64 size) const {
    if (disk_.full_ && size > std::max<UInt64>(node_->reserved, node_->content.size())) {
      throw Error(ErrorCode::NOT_ENOUGH_SPACE, "No space for {}", path_);
    }
  }

  SimulatedDisk& disk_;
  const std::shared_ptr<Node> node_;
  std::string path_;
  const bool locks_;
};

SimulatedDisk::SimulatedDisk(UInt64 seed)
    : random_(seed), names_{{"data", std::make_shared<Node>(Node{.is_directory = true})}}, durable_names_(names_) {}

void SimulatedDisk::failAfter(size_t good, size_t bad) {
  good_ = good;
  bad_ = bad;
}

bool SimulatedDisk::nextFails() {
  if (bad_ == 0) return false;
  if (good_ > 0) {
    --good_;
    return false;
  }
  --bad_;
  ++failures_;
  return true;
}

void SimulatedDisk::step(const std::string& path) {
  if (nextFails()) fail(path);
}

void SimulatedDisk::loseSomeWrites(Node& node) {
  for (const Node::Write& write : std::exchange(node.unsynced, {})) {
    if (random_() % 3 == 0) continue;
    if (!write.bytes) {
      node.durable.resize(write.offset);
      continue;
    }
    // A write that extends the file may stop anywhere. Of the rest, each sector is written whole or not at all.
    std::string_view bytes = *write.bytes;
    if (write.offset >= node.durable.size() && random_() % 2 == 0)
      bytes = bytes.substr(0, random_() % (bytes.size() + 1));
    for (size_t done = 0; done < bytes.size();) {
      const size_t piece = kSectorBytes - (write.offset + done) % kSectorBytes;
      if (random_() % 4 != 0) writeAt(node.durable, write.offset + done, bytes.substr(done, piece));
      done += piece;
    }
  }
}

void SimulatedDisk::cutPower() {
  for (const NameChange& change : std::exchange(unsynced_names_, {})) {
    if (random_() % 2 == 0) applyNames(durable_names_, change.names);
  }
  names_.clear();
  for (const auto& [path, node] : durable_names_) {
    if (path != "data" && !names_.contains(parentOf(path))) continue;
    loseSomeWrites(*node);
    node->content = node->durable;
    names_.emplace(path, node);
  }
  durable_names_ = names_;
  heal();
}

std::shared_ptr<SimulatedDisk::Node> SimulatedDisk::find(const std::string& path) const {
  const auto found = names_.find(path);
  if (found == names_.end()) throw Error(ErrorCode::FILE_DOESNT_EXIST, "There is no {}", path);
  return found->second;
}

void SimulatedDisk::changeNames(const std::string& path, const Names& names) {
  find(parentOf(path));
  applyNames(names_, names);
  unsynced_names_.push_back({parentOf(path), names});
}

std::vector<std::string> SimulatedDisk::filesUnder(const std::string& directory) {
  std::vector<std::string> paths;
  for (const auto& [path, node] : names_) {
    if (path.starts_with(directory + '/') && !node->is_directory) paths.push_back(path);
  }
  return paths;
}

void SimulatedDisk::overwrite(const std::string& path, std::string_view content) {
  const auto file = open(path, OpenMode::Create);
  file->write(0, content);
  file->sync();
}

std::unique_ptr<File> SimulatedDisk::open(const std::string& path, OpenMode mode) {
  LockGuard lock(mutex_);
  step(path);
  if (mode == OpenMode::Create) {
    if (!names_.contains(path)) changeNames(path, {{path, std::make_shared<Node>()}});
    find(path)->truncate(0);
  }
  return std::make_unique<OpenFile>(*this, path, false);
}

std::unique_ptr<File> SimulatedDisk::lock(const std::string& path) {
  LockGuard lock(mutex_);
  step(path);
  if (!names_.contains(path)) changeNames(path, {{path, std::make_shared<Node>()}});
  if (std::exchange(find(path)->locked, true)) return nullptr;
  return std::make_unique<OpenFile>(*this, path, true);
}

bool SimulatedDisk::exists(const std::string& path) {
  LockGuard lock(mutex_);
  step(path);
  return names_.contains(path);
}

std::vector<std::string> SimulatedDisk::list(const std::string& directory) {
  LockGuard lock(mutex_);
  step(directory);
  find(directory);
  std::vector<std::string> names;
  for (const auto& [path, node] : names_) {
    if (path != directory && parentOf(path) == directory) names.push_back(path.substr(directory.size() + 1));
  }
  return names;
}

void SimulatedDisk::createDirectory(const std::string& path) {
  LockGuard lock(mutex_);
  step(path);
  if (!names_.contains(path)) changeNames(path, {{path, std::make_shared<Node>(Node{.is_directory = true})}});
}

void SimulatedDisk::rename(const std::string& from, const std::string& to) {
  LockGuard lock(mutex_);
  step(from);
  Names names{{from, nullptr}, {to, find(from)}};
  for (const std::string& path : filesUnder(from))
    names.insert({{path, nullptr}, {to + path.substr(from.size()), find(path)}});
  changeNames(to, names);
}

void SimulatedDisk::link(const std::string& from, const std::string& to) {
  LockGuard lock(mutex_);
  step(to);
  changeNames(to, {{to, find(from)}});
}

void SimulatedDisk::remove(const std::string& path) {
  LockGuard lock(mutex_);
  step(path);
  if (!filesUnder(path).empty()) fail(path);
  if (names_.contains(path)) changeNames(path, {{path, nullptr}});
}

void SimulatedDisk::syncDirectory(const std::string& path) {
  LockGuard lock(mutex_);
  step(path);
  std::erase_if(unsynced_names_, [&](const NameChange& change) {
    if (change.directory == path) applyNames(durable_names_, change.names);
    return change.directory == path;
  });
}

void SimulatedDisk::syncFiles(const std::string& directory, std::span<const std::string> names) {
  const std::string prefix = directory + '/';
  for (const std::string& name : names) open(prefix + name, OpenMode::Read)->sync();
  syncDirectory(directory);
}
}  // namespace stoa

#include "server/client/local_engine.h"
#include <cstring>
#include <filesystem>
#include "common/io/file_system.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context_shared_part.h"
#include "engine/query/query.h"
#include "server/config/config_source.h"

namespace stoa {
class TemporaryDirectory {
 public:
  TemporaryDirectory() : path_(std::filesystem::temp_directory_path() / "stoa-local-XXXXXX") {
    if (!mkdtemp(path_.data()))
      throw Error(ErrorCode::CANNOT_OPEN_FILE, "Cannot create {}: {}", path_, std::strerror(errno));
  }
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

namespace {
constexpr size_t kQueueBytes = 4 << 20;
constexpr auto kLongestWait = std::chrono::milliseconds(50);

/// Lets a thread sleep until a waker is called, or a short while has passed. A call that comes first is not lost.
class Doorbell {
 public:
  void ring() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    rung_ = true;
    changed_.notifyOne();
  }
  void wait() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    if (!rung_) changed_.waitUntil(mutex_, std::chrono::steady_clock::now() + kLongestWait);
    rung_ = false;
  }

 private:
  Mutex mutex_;
  Condition changed_;
  bool rung_ STOA_GUARDED_BY(mutex_) = false;
};

std::vector<std::string> missingFolders(const std::string& directory) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::vector<std::string> missing;
  for (fs::path path = fs::weakly_canonical(fs::absolute(directory, ignored), ignored);
       path.has_relative_path() && fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
       path = path.parent_path()) {
    missing.push_back(path);
  }
  return missing;
}

/// Unless another process has opened the directory meanwhile. Its parents go only if they are empty.
void removeDataDirectory(const std::vector<std::string>& folders) {
  try {
    const auto lock = posixFileSystem().lock(folders[0] + "/lock");
    if (!lock) return;
    std::error_code ignored;
    std::filesystem::remove_all(folders[0], ignored);
    for (const std::string& folder : folders) std::filesystem::remove(folder, ignored);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the query's error is the one to report.
  }
}

/// Returns whether there is more data to come.
bool feed(const LocalQuery& local, ChunkQueue& input, const Waker& wake) {
  while (!input.isAborted() && input.hasRoom(wake)) {
    std::optional<Chunk> chunk = local.next_data();
    if (!chunk) {
      input.finish();
      return false;
    }
    input.push(std::move(*chunk));
  }
  return true;
}

void drain(const LocalQuery& local, ChunkQueue& output, const Waker& wake) {
  for (Chunk chunk; output.pop(chunk, wake) == ChunkQueue::Status::Ready;) {
    if (local.on_output) local.on_output(chunk.bytes);
  }
}
}  // namespace

LocalEngine::LocalEngine(const std::optional<std::string>& data_directory, std::vector<std::string> overrides) {
  if (!data_directory) scratch_ = std::make_unique<TemporaryDirectory>();
  if (data_directory) new_folders_ = missingFolders(*data_directory);
  overrides.insert(overrides.begin(), "user_files_path=/");  // The user can read these files anyway.
  overrides.push_back("path=" + (data_directory ? *data_directory : scratch_->path()));
  shared_ = std::make_unique<ContextSharedPart>(ConfigSource(std::nullopt, overrides).load(),
                                                ContextSharedPart::Hooks{.warn = [](const std::string& message) {
                                                  fmt::print(stderr, "Warning: {}\n", message);
                                                }});
  session_ = std::make_shared<Context>(*shared_);
}

LocalEngine::~LocalEngine() {
  if (new_folders_.empty() || started_ == 0 || succeeded_ > 0 || !shared_->catalog().tables().empty()) return;
  session_.reset();
  shared_.reset();
  removeDataDirectory(new_folders_);
}

QuerySummary LocalEngine::run(const LocalQuery& query) {
  const auto bell = std::make_shared<Doorbell>();
  const Waker wake = [bell] { bell->ring(); };
  const auto input = query.next_data ? std::make_shared<ChunkQueue>(kQueueBytes) : nullptr;
  const auto output = std::make_shared<ChunkQueue>(kQueueBytes);
  const std::shared_ptr<Context> session = query.in_session ? session_ : std::make_shared<Context>(*shared_);
  const auto running = std::make_shared<Query>(*session, QueryRequest{.text = query.text,
                                                                      .input = input,
                                                                      .output = output,
                                                                      .id = query.id,
                                                                      .default_format = query.default_format,
                                                                      .session = session,
                                                                      .on_done = wake});
  ++started_;
  running->start();
  try {
    for (bool feeding = input != nullptr; !running->isDone(); bell->wait()) {
      feeding = feeding && feed(query, *input, wake);
      drain(query, *output, wake);
      if (query.on_wait) query.on_wait();
    }
  } catch (...) {
    running->cancel(Error::from(std::current_exception()));
    while (!running->isDone()) bell->wait();
    throw;
  }
  drain(query, *output, wake);
  if (running->error()) throw Error(*running->error());
  ++succeeded_;
  const QueryProgress progress = running->progress();
  return {progress.read_rows, progress.written_rows, progress.read_bytes,
          running->outputFormat() ? std::optional(progress.result_rows) : std::nullopt};
}
}  // namespace stoa

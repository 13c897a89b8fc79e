// Limits are read from a made-up /proc and /sys.
#include "engine/context/machine.h"
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <map>
#include "tests/unit/catch.h"

namespace stoa::test {
namespace {
class MockRoot {
 public:
  explicit MockRoot(const std::map<std::string, std::string>& files) {
    for (const auto& [name, content] : files) {
      std::filesystem::create_directories((path / name).parent_path());
      std::ofstream(path / name) << content << '\n';
    }
  }
  ~MockRoot() { std::filesystem::remove_all(path); }
  MockRoot(const MockRoot&) = delete;
  MockRoot& operator=(const MockRoot&) = delete;

  const std::filesystem::path path = std::filesystem::temp_directory_path() / ("stoa-root-" + std::to_string(getpid()));
};

constexpr const char* kVersion2 = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";
}  // namespace

TEST_CASE("the tightest limit of the cgroups of version 2 around the process counts") {
  const std::string limited = GENERATE("memory.max", "a/memory.max", "a/b/memory.max", "a/b/memory.high");
  std::map<std::string, std::string> files{
      {"proc/self/cgroup", "0::/a/b"},           {"proc/self/mountinfo", kVersion2},
      {"sys/fs/cgroup/a/memory.max", "9000000"}, {"sys/fs/cgroup/a/cpu.max", "50000 100000"},
      {"sys/fs/cgroup/a/b/memory.max", "max"},   {"sys/fs/cgroup/a/b/cpu.max", "max 100000"},
      {"sys/fs/cgroup/other/memory.max", "1000"}};
  files["sys/fs/cgroup/" + limited] = "5000000";
  const MockRoot root(files);
  REQUIRE(availableMemoryBytes(root.path) == 5000000);
  REQUIRE(availableCores(root.path) == 1);
}

TEST_CASE("the cgroups of version 1 count, seen from the host or from a container") {
  const bool in_container = GENERATE(false, true);
  const std::string hidden = in_container ? "/docker/x" : "/";
  const std::string shown = in_container ? "" : "docker/x/";
  const std::string limited = GENERATE("", "service/");
  std::map<std::string, std::string> files{
      {"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/x\n3:memory:/docker/x/service\n0::/"},
      {"proc/self/mountinfo", "31 24 0:27 " + hidden + " /cg/memory rw - cgroup cgroup rw,memory\n32 24 0:28 " +
                                  hidden + " /cg/cpu,cpuacct rw master:9 - cgroup cgroup rw,cpu,cpuacct"},
      {"cg/memory/" + shown + "service/memory.limit_in_bytes", "9223372036854771712"},
      {"cg/cpu,cpuacct/" + shown + "cpu.cfs_quota_us", "100000"},
      {"cg/cpu,cpuacct/" + shown + "cpu.cfs_period_us", "100000"}};
  files["cg/memory/" + shown + limited + "memory.limit_in_bytes"] = "7000000";
  const MockRoot root(files);
  REQUIRE(availableMemoryBytes(root.path) == 7000000);
  REQUIRE(availableCores(root.path) == 1);
}

TEST_CASE("without a cgroup's limit the machine's memory counts") {
  const MockRoot root(
      {{"proc/self/cgroup", "0::/"}, {"proc/self/mountinfo", kVersion2}, {"sys/fs/cgroup/memory.max", "max"}});
  REQUIRE(availableMemoryBytes(root.path) == static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize());
}
}  // namespace stoa::test

#include "engine/context/machine.h"
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace stoa {
namespace {
constexpr std::string_view kCgroupRoot = "/sys/fs/cgroup";

/// The folders of this process's cgroup (version 2) and of all above it, any of which may hold a limit.
std::vector<std::string> cgroupFolders() {
  std::vector<std::string> folders{std::string(kCgroupRoot)};
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::string path = line.substr(3); path.size() > 1; path.resize(path.rfind('/'))) {
      folders.push_back(folders.front() + path);
    }
  }
  return folders;
}

/// SIZE_MAX if the file is missing or says `max`.
size_t readLimit(const std::string& path) {
  size_t limit = 0;
  return std::ifstream(path) >> limit ? limit : SIZE_MAX;
}
}  // namespace

size_t availableMemoryBytes() {
  size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : cgroupFolders()) bytes = std::min(bytes, readLimit(folder + "/memory.max"));
  return std::min(bytes, readLimit(std::string(kCgroupRoot) + "/memory/memory.limit_in_bytes"));  // Version 1.
}

size_t availableCores() {
  cpu_set_t allowed;
  size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& folder : cgroupFolders()) {
    size_t quota = 0;
    size_t period = 0;
    if (std::ifstream(folder + "/cpu.max") >> quota >> period && period > 0) {
      cores = std::min(cores, (quota + period - 1) / period);
    }
  }
  return std::max<size_t>(cores, 1);
}

size_t raiseOpenFileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}
}  // namespace stoa

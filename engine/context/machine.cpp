#include "engine/context/machine.h"
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace stoa {
namespace {
bool listContains(const std::string& list, const std::string& item) {
  return (',' + list + ',').find(',' + item + ',') != std::string::npos;
}

/// This process's cgroup in the hierarchy of version 1 that has `controller` or, if that is empty, in that of
/// version 2.
std::string ownCgroup(const std::string& root, const std::string& controller) {
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    if (listContains(controllers, controller)) return path;
  }
  return "/";
}

/// Where a hierarchy can be seen. A container may see only the part of it below `cgroup`.
struct Mount {
  std::string cgroup;
  std::string folder;
};

std::vector<Mount> cgroupMounts(const std::string& root, const std::string& controller) {
  std::vector<Mount> mounts;
  std::ifstream table(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    Mount mount;
    std::string skipped;
    std::string type;
    std::string options;
    fields >> skipped >> skipped >> skipped >> mount.cgroup >> mount.folder;
    while (fields >> skipped && skipped != "-") continue;
    fields >> type >> skipped >> options;
    if (controller.empty() ? type == "cgroup2" : type == "cgroup" && listContains(options, controller)) {
      mounts.push_back(std::move(mount));
    }
  }
  return mounts;
}

/// The folders of this process's cgroup and of all above it, any of which may hold a limit.
std::vector<std::string> cgroupFolders(const std::string& root, const std::string& controller = "") {
  const std::string own = ownCgroup(root, controller);
  std::vector<std::string> folders;
  for (const Mount& mount : cgroupMounts(root, controller)) {
    const size_t hidden = mount.cgroup != "/" && (own + '/').starts_with(mount.cgroup + '/') ? mount.cgroup.size() : 0;
    const std::string top = root + mount.folder;
    folders.push_back(top);
    for (std::string path = own.substr(hidden); path.size() > 1 && path[0] == '/'; path.resize(path.rfind('/'))) {
      folders.push_back(top + path);
    }
  }
  return folders;
}

/// SIZE_MAX if the file is missing, or says `max` or -1.
size_t readLimit(const std::string& path) {
  int64_t limit = 0;
  return std::ifstream(path) >> limit && limit > 0 ? limit : SIZE_MAX;
}

size_t coresFor(size_t quota, size_t period) {
  return quota == SIZE_MAX || period == 0 ? SIZE_MAX : (quota - 1) / period + 1;
}
}  // namespace

size_t availableMemoryBytes(const std::string& root) {
  size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : cgroupFolders(root)) {
    // Above memory.high the kernel does not kill, but slows the process to a crawl.
    bytes = std::min({bytes, readLimit(folder + "/memory.max"), readLimit(folder + "/memory.high")});
  }
  for (const std::string& folder : cgroupFolders(root, "memory")) {
    bytes = std::min(bytes, readLimit(folder + "/memory.limit_in_bytes"));
  }
  return bytes;
}

size_t availableCores(const std::string& root) {
  cpu_set_t allowed;
  size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& folder : cgroupFolders(root)) {
    size_t quota = 0;
    size_t period = 0;
    if (std::ifstream(folder + "/cpu.max") >> quota >> period) cores = std::min(cores, coresFor(quota, period));
  }
  for (const std::string& folder : cgroupFolders(root, "cpu")) {
    cores =
        std::min(cores, coresFor(readLimit(folder + "/cpu.cfs_quota_us"), readLimit(folder + "/cpu.cfs_period_us")));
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

#include "engine/profiler/trace_log.h"
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <cstring>
#include "common/error.h"

namespace stoa {
TraceLog::TraceLog() : stop_descriptor_(eventfd(0, EFD_CLOEXEC)) {
  if (stop_descriptor_ < 0) throw Error(ErrorCode::SYSTEM_ERROR, "Cannot start the profiler: {}", std::strerror(errno));
  collector_ = std::thread([this] { collectUntilStopped(); });
  pthread_setname_np(collector_.native_handle(), "stoa-profiler");
}

TraceLog::~TraceLog() {
  eventfd_write(stop_descriptor_, 1);
  collector_.join();
  close(stop_descriptor_);
}

std::vector<TraceLog::SamplePtr> TraceLog::snapshot() {
  const LockGuard lock(mutex_);
  collect();
  return {samples_.begin(), samples_.end()};
}

void TraceLog::collectUntilStopped() {
  std::array<pollfd, 2> watched{{{stop_descriptor_, POLLIN, 0}, {sampleDescriptor(), POLLIN, 0}}};
  while (watched[0].revents == 0) {
    poll(watched.data(), watched.size(), -1);
    const LockGuard lock(mutex_);
    collect();
  }
}

void TraceLog::collect() {
  for (StackSample sample; takeSample(sample);) samples_.push_back(std::make_shared<const StackSample>(sample));
  while (samples_.size() > max_samples_) samples_.pop_front();
}
}  // namespace stoa

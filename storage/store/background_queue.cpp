#include "storage/store/background_queue.h"

#include <pthread.h>

namespace stoa {
void BackgroundQueue::post(std::function<void()> job) {
  LockGuard lock(mutex_);
  jobs_.push_back(std::move(job));
  wake_.notifyOne();
}

void BackgroundQueue::start() {
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "Store");
    while (waitForJobs()) drain();
  });
}

void BackgroundQueue::stop() {
  {
    LockGuard lock(mutex_);
    stopping_ = true;
    wake_.notifyOne();
  }
  if (thread_.joinable()) thread_.join();
  drain();
}

void BackgroundQueue::drain() {
  while (const std::function<void()> job = take()) {
    try {
      job();
    } catch (const std::exception& error) {
      warn_(error.what());
    }
  }
}

std::function<void()> BackgroundQueue::take() {
  LockGuard lock(mutex_);
  if (jobs_.empty()) return nullptr;
  std::function<void()> job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

bool BackgroundQueue::waitForJobs() {
  LockGuard lock(mutex_);
  while (jobs_.empty() && !stopping_) wake_.wait(mutex_);
  return !jobs_.empty();
}
}  // namespace stoa

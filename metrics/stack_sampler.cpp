// The handler takes no lock and allocates nothing: it unwinds onto its own stack and writes the sample to a pipe.
#include "metrics/stack_sampler.h"
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <unwind.h>
#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <fstream>
#include <memory>
#include "metrics/mutex.h"

namespace stoa {
namespace {
static_assert(sizeof(StackSample) <= PIPE_BUF, "A sample must go through a pipe in one piece");

constexpr uint64_t kSecondNs = 1'000'000'000;
constexpr uint64_t kMinPeriodNs = 1'000'000;
constexpr std::array<clockid_t, 2> kClockIds{CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID};

/// Open for as long as the process lives, since a signal may come at any time.
struct SamplePipe {
  void open() {
    if (pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) == 0) fcntl(ends[1], F_SETPIPE_SZ, 1 << 20);
  }
  void put(const StackSample& sample) const {
    [[maybe_unused]] const auto dropped = write(ends[1], &sample, sizeof sample);
  }
  bool take(StackSample& sample) const { return read(ends[0], &sample, sizeof sample) == sizeof sample; }

  std::array<int, 2> ends{-1, -1};
};
constinit SamplePipe timed_samples;
constinit SamplePipe requested_samples;

/// All that the handler knows of its thread. It needs no constructing, so any thread may be interrupted.
struct ThreadState {
  std::atomic<const SampleLabel*> label = nullptr;
  std::array<std::atomic<uint64_t>, 2> armed_ns{};
  std::array<timer_t, 2> timers{};
};
constinit thread_local ThreadState thread_state;

uint64_t nowNs(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kSecondNs + now.tv_nsec;
}

timespec timespecOf(uint64_t ns) { return {static_cast<time_t>(ns / kSecondNs), static_cast<long>(ns % kSecondNs)}; }

/// Expiries lie on a fixed grid. Starting each time afresh would favour the work that follows a pause.
void arm(size_t clock, uint64_t period_ns) {
  thread_state.armed_ns[clock] = period_ns;
  itimerspec times{};
  if (period_ns != 0) {
    const uint64_t step = std::clamp(period_ns, kMinPeriodNs, kSecondNs * 3600);
    times = {timespecOf(step), timespecOf((nowNs(kClockIds[clock]) / step + 1) * step)};
  }
  timer_settime(thread_state.timers[clock], TIMER_ABSTIME, &times, nullptr);
}

_Unwind_Reason_Code addFrame(_Unwind_Context* frame, void* target) {
  StackSample& sample = *static_cast<StackSample*>(target);
  int interrupted = 0;
  const uint64_t address = _Unwind_GetIPInfo(frame, &interrupted);
  // The frames before the interrupted one are the handler's. Later addresses lie just past their calls.
  if (address != 0 && (interrupted || sample.depth > 0))
    sample.frames[sample.depth++] = address - (interrupted ? 0 : 1);
  return sample.depth < sample.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/// Unwinds by the tables that exceptions use, as libc has no frame pointers. With glibc 2.35 that takes no lock.
StackSample sampleHere() {
  StackSample sample{.thread_id = static_cast<uint32_t>(gettid()),
                     .unix_time_ns = static_cast<int64_t>(nowNs(CLOCK_REALTIME))};
  if (const SampleLabel* label = thread_state.label) {
    sample.query_kind = label->query_kind;
    sample.user_key = label->user_key;
    label->query_id.copy(sample.query_id.data(), sample.query_id.size() - 1);
  }
  // While an exception is being delivered, the registers do not always match those tables.
  if (std::uncaught_exceptions() == 0) _Unwind_Backtrace(addFrame, &sample);
  return sample;
}

void onTimer(size_t clock, int overruns) {
  const SampleLabel* label = thread_state.label;
  if (!label || label->periods_ns[clock] != thread_state.armed_ns[clock]) {
    if (clock == static_cast<size_t>(SampleClock::Real)) arm(clock, 0);  // So that an idle thread is left alone.
    return;
  }
  constexpr int kMaxOverruns = 99;
  StackSample sample = sampleHere();
  sample.clock = static_cast<SampleClock>(clock);
  sample.weight += std::clamp(overruns, 0, kMaxOverruns);
  timed_samples.put(sample);
}

void onSignal(int /*signal*/, siginfo_t* info, void* /*registers*/) {
  const int saved_errno = errno;
  if (info->si_code == SI_TIMER) onTimer(info->si_value.sival_int, info->si_overrun);
  if (info->si_code == SI_TKILL) requested_samples.put(sampleHere());
  errno = saved_errno;
}

void install() {
  static std::once_flag once;
  std::call_once(once, [] {
    timed_samples.open();
    requested_samples.open();
    sampleHere();  // The unwinder sets itself up on first use, which must not be in a handler.
    struct sigaction action{};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(SIGRTMIN, &action, nullptr);
  });
}

/// Made once for each thread that is ever sampled.
class ThreadTimers {
 public:
  ThreadTimers() {
    install();
    for (size_t clock = 0; clock < kClockIds.size(); ++clock) {
      sigevent event{};
      event.sigev_notify = SIGEV_THREAD_ID;
      event.sigev_signo = SIGRTMIN;
      event.sigev_value.sival_int = static_cast<int>(clock);
      event._sigev_un._tid = gettid();
      exists_[clock] = timer_create(kClockIds[clock], &event, &thread_state.timers[clock]) == 0;
    }
  }
  ~ThreadTimers() {
    for (size_t clock = 0; clock < kClockIds.size(); ++clock) {
      if (exists_[clock]) timer_delete(thread_state.timers[clock]);
    }
  }
  ThreadTimers(const ThreadTimers&) = delete;
  ThreadTimers& operator=(const ThreadTimers&) = delete;

  /// The system may have refused to make it.
  bool exists(size_t clock) const { return exists_[clock]; }

 private:
  std::array<bool, 2> exists_{};
};

/// Some libraries' threads block every signal, and waiting for their answers would only run into the deadline.
bool blocksEverySignal(uint32_t thread_id) {
  std::ifstream status("/proc/self/task/" + std::to_string(thread_id) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("SigBlk:")) return line.starts_with("SigBlk:\tffff");
  }
  return false;
}

std::vector<ThreadStack> listThreads() {
  std::vector<ThreadStack> threads;
  const std::string folder = "/proc/self/task/";
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (entry->d_name[0] == '.') continue;
    ThreadStack& thread = threads.emplace_back();
    thread.sample.thread_id = std::strtoul(entry->d_name, nullptr, 10);
    std::ifstream name(folder + entry->d_name + "/comm");
    std::getline(name, thread.name);
  }
  return threads;
}
}  // namespace

void sampleThreadFor(const SampleLabel* label) {
  thread_state.label = label;
  for (size_t clock = 0; label && clock < kClockIds.size(); ++clock) {
    const uint64_t period_ns = label->periods_ns[clock];
    if (period_ns == 0 || period_ns == thread_state.armed_ns[clock]) continue;
    thread_local const ThreadTimers timers;
    if (timers.exists(clock)) arm(clock, period_ns);
  }
}

int sampleDescriptor() {
  install();
  return timed_samples.ends[0];
}

bool takeSample(StackSample& sample) {
  install();
  return timed_samples.take(sample);
}

std::vector<ThreadStack> captureAllStacks() {
  install();
  static Mutex one_at_a_time;
  const LockGuard lock(one_at_a_time);
  StackSample answer;
  while (requested_samples.take(answer)) continue;  // Late answers to an earlier request.

  std::vector<ThreadStack> threads = listThreads();
  size_t unanswered = 0;
  for (const ThreadStack& thread : threads) {
    if (blocksEverySignal(thread.sample.thread_id)) continue;
    unanswered += tgkill(getpid(), static_cast<pid_t>(thread.sample.thread_id), SIGRTMIN) == 0;
  }
  const uint64_t deadline = nowNs(CLOCK_MONOTONIC) + kSecondNs / 2;
  while (unanswered > 0 && nowNs(CLOCK_MONOTONIC) < deadline) {
    pollfd readable{requested_samples.ends[0], POLLIN, 0};
    poll(&readable, 1, 50);
    for (; unanswered > 0 && requested_samples.take(answer); --unanswered) {
      for (ThreadStack& thread : threads) {
        if (thread.sample.thread_id == answer.thread_id) thread.sample = answer;
      }
    }
  }
  return threads;
}
}  // namespace stoa

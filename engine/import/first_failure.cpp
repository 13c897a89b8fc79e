// Makes morsels that run in parallel fail as if they had run in order.
#include "engine/import/first_failure.h"

namespace stoa {
class FirstFailure::WatchedMorsel final : public Morsel {
 public:
  WatchedMorsel(FirstFailure& owner, std::unique_ptr<Morsel> morsel)
      : owner_(owner), morsel_(std::move(morsel)), number_(owner.begin()) {}

  bool next(Block& block) override {
    std::exception_ptr failure;
    try {
      if (morsel_->next(block)) return true;
    } catch (...) {
      failure = std::current_exception();
    }
    owner_.end(number_, failure);
    return false;
  }

 private:
  FirstFailure& owner_;
  const std::unique_ptr<Morsel> morsel_;
  const UInt64 number_;
};

std::unique_ptr<Morsel> FirstFailure::watch(std::unique_ptr<Morsel> morsel) {
  return std::make_unique<WatchedMorsel>(*this, std::move(morsel));
}

void FirstFailure::failAfterAll(std::exception_ptr failure) { end(begin(), std::move(failure)); }

bool FirstFailure::isPending() const {
  LockGuard lock(mutex_);
  return failure_ != nullptr;
}

UInt64 FirstFailure::begin() {
  LockGuard lock(mutex_);
  running_.insert(begun_);
  return begun_++;
}

void FirstFailure::end(UInt64 number, std::exception_ptr failure) {
  LockGuard lock(mutex_);
  running_.erase(number);
  if (failure && number < failed_number_) {
    failure_ = std::move(failure);
    failed_number_ = number;
  }
  if (failure_ && (running_.empty() || *running_.begin() > failed_number_)) std::rethrow_exception(failure_);
}
}  // namespace stoa

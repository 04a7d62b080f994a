#include "runtime/payback.h"

namespace toroid::runtime {
namespace {

/// If the scope ends right after the wait, it has lost at most this share of what it could save.
constexpr double kPatience = 4;

double saving(const Preparation& preparation) {
  const Decision& otherwise = preparation.together ? *preparation.together : *preparation.alone;
  return otherwise.seconds - preparation.resident->seconds;
}

}  // namespace

bool Payback::should_stay(const Preparation& preparation, bool is_sunk) {
  ++calls_;
  if (!preparation.resident) return false;
  if (Job::get().settings().policy == cost::Policy::Always) return true;
  const double calls = std::max(static_cast<double>(expected_calls_ - calls_),
                                static_cast<double>(calls_) / kPatience);
  return !has_given_up_ && (is_sunk || preparation.together ||
                            calls * saving(preparation) >= preparation.border_seconds);
}

void Payback::charge(const Preparation& preparation, double seconds) {
  // An early gain must not cover for a long run of losses.
  balance_ = std::min(balance_ + saving(preparation) - seconds, preparation.border_seconds);
  has_given_up_ = balance_ < -2 * preparation.border_seconds - Job::get().machine().wake_seconds;
}

}  // namespace toroid::runtime

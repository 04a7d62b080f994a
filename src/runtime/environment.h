#pragma once

// The state of a thread that the program can see: errno and the floating-point environment.

#include <cerrno>
#include <cfenv>

namespace toroid::runtime {

/// What some computing left behind.
struct Traces {
  int exceptions = 0;
  int error = 0;

  void add(const Traces& later) {
    exceptions |= later.exceptions;
    if (later.error != 0) error = later.error;
  }

  /// Makes this thread look as if it had done that computing itself.
  void leave() const {
    if (const int missing = exceptions & ~std::fetestexcept(FE_ALL_EXCEPT); missing != 0)
      std::feraiseexcept(missing);
    if (error != 0) errno = error;
  }
};

/// Hides whatever the thread does in a scope from the program.
class Undisturbed {
 public:
  Undisturbed() { std::feholdexcept(&environment_); }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed() {
    std::fesetenv(&environment_);
    errno = error_;
  }

 private:
  int error_ = errno;
  std::fenv_t environment_{};
};

/// Runs `compute` with the rounding mode and flush-to-zero setting of `environment`.
template <typename Compute>
Traces traces_of(const std::fenv_t& environment, const Compute& compute) {
  const Undisturbed scope;
  std::fesetenv(&environment);
  std::feclearexcept(FE_ALL_EXCEPT);
  errno = 0;
  compute();
  return {std::fetestexcept(FE_ALL_EXCEPT), errno};
}

}  // namespace toroid::runtime

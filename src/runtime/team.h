#pragma once

#include <functional>

namespace toroid::runtime {

/// Runs `work` once on each of up to `threads` threads, with its number. The caller is thread 0.
/// All work in its floating-point environment, and it gets their exception flags and errno.
void on_threads(int threads, const std::function<void(int)>& work);

}  // namespace toroid::runtime

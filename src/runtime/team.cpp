#include "runtime/team.h"

#include <omp.h>
#include <sched.h>

#include "runtime/environment.h"
#include "runtime/last_thread.h"

namespace toroid::runtime {
namespace {

/// Linux often starts or wakes a thread on the caller's core, and takes milliseconds to move it.
/// This moves it at once, to the `index`-th other core that it may use, and leaves it free to move
/// again.
void leave_core(int taken, int index) {
  cpu_set_t allowed{};
  if (sched_getcpu() != taken || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t target{};
  for (int core = 0; core < CPU_SETSIZE && index > 0; ++core)
    if (core != taken && CPU_ISSET(core, &allowed) && --index == 0) CPU_SET(core, &target);
  if (index == 0 && sched_setaffinity(0, sizeof target, &target) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

void join_team(int callers_core) {
  mark_helper_thread();
  leave_core(callers_core, omp_get_thread_num());
}

/// For the same reason a new thread waits behind its creator, which spins until it arrives. GNU's
/// OpenMP stops spinning when it has more threads than cores, so its first team has one to spare.
/// In LLVM's, that thread would go on spinning beside the others.
#ifdef KMP_VERSION_MAJOR
constexpr int kSpareThreads = 0;
#else
constexpr int kSpareThreads = 1;
#endif

void start_threads(int threads) {
  const int core = sched_getcpu();
#pragma omp parallel num_threads(threads + kSpareThreads)
  if (omp_get_thread_num() > 0) join_team(core);
}

}  // namespace

void on_threads(int threads, const std::function<void(int)>& work) {
  if (threads == 1) {
    work(0);
    return;
  }
  std::fenv_t environment{};
  std::fegetenv(&environment);
  Traces all;
  {
    const Undisturbed scope;
    [[maybe_unused]] static const bool has_started = (start_threads(threads), true);
    const int callers_core = sched_getcpu();
#pragma omp parallel num_threads(threads)
    {
      if (omp_get_thread_num() == 0)
        sched_yield();
      else
        join_team(callers_core);
      const Traces own = traces_of(environment, [&] { work(omp_get_thread_num()); });
#pragma omp critical(toroid_traces)
      all.add(own);
    }
  }
  all.leave();
}

}  // namespace toroid::runtime

#include "runtime/waiting.h"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "runtime/counters.h"

/// Open MPI's; it returns the old setting.
extern "C" __attribute__((weak)) bool opal_progress_set_yield_when_idle(bool yields);

namespace toroid::runtime {
namespace {

constexpr long kShortestSleep = 10'000;
constexpr long kLongestSleep = 250'000;

/// A yield that takes this long has given a whole time slice to a busy thread.
constexpr long kLostSlice = 1'000'000;
/// Two of those within this time show that the core is shared, which is then assumed for longer.
constexpr long kSliceMemory = 20'000'000;
constexpr long kSharedTime = 200'000'000;

void sleep_for(long nanoseconds) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
}

/// With more ranks than cores, Open MPI would yield in each test, whatever that costs.
template <typename Test>
bool without_yield(const Test& test) {
  const bool would_yield =
      opal_progress_set_yield_when_idle != nullptr && opal_progress_set_yield_when_idle(false);
  int is_done = 0;
  test(&is_done);
  if (would_yield) opal_progress_set_yield_when_idle(true);
  return is_done != 0;
}

}  // namespace

// Beside a busy thread each yield costs milliseconds, while a sleeper gets the core back at once.
void give_way() {
  thread_local long last_loss = 0;
  thread_local long shared_until = 0;
  const long start = now_nanoseconds();
  if (start < shared_until) {
    sleep_for(kShortestSleep);
    return;
  }
  sched_yield();
  const long end = now_nanoseconds();
  if (end - start < kLostSlice) return;
  if (start - last_loss < kSliceMemory) shared_until = end + kSharedTime;
  last_loss = end;
}

void wait_until(long patience_nanoseconds, const std::function<bool(bool&)>& step) {
  long since = now_nanoseconds();
  for (bool progressed = false; !step(progressed); progressed = false) {
    if (progressed) since = now_nanoseconds();
    const long waited = now_nanoseconds() - since;
    if (waited < patience_nanoseconds)
      give_way();
    else
      sleep_for(std::min(waited / 128, kLongestSleep));
  }
}

bool has_ended(MPI_Request& request, MPI_Status* status) {
  return without_yield([&](int* is_done) { MPI_Test(&request, is_done, status); });
}

bool have_ended(std::span<MPI_Request> requests) {
  return without_yield([&](int* are_done) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), are_done, MPI_STATUSES_IGNORE);
  });
}

void wait_for(MPI_Request& request, long patience_nanoseconds) {
  wait_until(patience_nanoseconds, [&](bool& /*progressed*/) { return has_ended(request); });
}

}  // namespace toroid::runtime

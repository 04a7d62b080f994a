#include "poly/context.h"

#include <isl/ast_build.h>
#include <isl/options.h>

#include <ctime>
#include <limits>
#include <optional>

#include "poly/numbers.h"

namespace toroid::poly {
namespace {

/// isl counts allocations and pivots as steps, however large the tableau. On average, a step may
/// make this many calls of arithmetic.
constexpr long kCallsPerOperation = 150;
constexpr long kMostBytes = 1L << 30;

/// What is left of the thread's last quota.
struct Meter {
  isl_ctx* context = nullptr;
  long slices = 0;
  long last_slice = 0;
  std::optional<std::chrono::nanoseconds> deadline;
};

thread_local Meter meter;  // NOLINT(*-avoid-non-const-global-variables)

std::chrono::nanoseconds cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool is_past_deadline() { return meter.deadline && cpu_time() > *meter.deadline; }

void check_slice(long bytes) {
  if (meter.context == nullptr) return;
  if (++meter.slices > meter.last_slice || bytes > kMostBytes || is_past_deadline())
    isl_ctx_abort(meter.context);
}

void free_context(isl_ctx* context) {
  if (meter.context == context) meter.context = nullptr;
  isl_ctx_free(context);
}

}  // namespace

Context::Context() : context_(nullptr, free_context) {
  pool_small_numbers();
  context_.reset(isl_ctx_alloc());
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
  isl_options_set_ast_build_atomic_upper_bound(context_.get(), 1);
  isl_options_set_ast_build_detect_min_max(context_.get(), 1);
}

Deadline::Deadline(std::chrono::seconds limit) { meter.deadline = cpu_time() + limit; }

Deadline::~Deadline() { meter.deadline.reset(); }

Reserve::Reserve(std::chrono::seconds time) : time_(time) {
  if (meter.deadline) *meter.deadline -= time_;
}

Reserve::~Reserve() {
  if (meter.deadline) *meter.deadline += time_;
}

void set_quota(isl::ctx context, unsigned long operations) {
  isl_ctx_reset_error(context.get());
  isl_ctx_reset_operations(context.get());
  isl_ctx_set_max_operations(context.get(), operations);
  (is_past_deadline() ? isl_ctx_abort : isl_ctx_resume)(context.get());
  meter.context = context.get();
  meter.last_slice = operations == 0 ? std::numeric_limits<long>::max()
                                     : meter.slices + static_cast<long>(operations) *
                                                          kCallsPerOperation / kSliceCalls;
  watch_arithmetic(check_slice);
}

long slices_spent() { return meter.slices; }

bool is_over_quota(isl::ctx context) {
  // Any allocation counts as an operation, and so fails once the quota is spent.
  isl_val* probe = isl_val_zero(context.get());
  isl_val_free(probe);
  return probe == nullptr;
}

}  // namespace toroid::poly

#pragma once

// isl contexts, and the limits on the work in them.

#include <isl/cpp.h>

#include <chrono>
#include <memory>

namespace toroid::poly {

/// Owns an isl context, and must outlive every object made in it.
class Context {
 public:
  Context();
  [[nodiscard]] isl::ctx get() const { return context_.get(); }

 private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
};

/// While it lives, no quota of this thread lasts beyond `limit` of the thread's CPU time. Quotas
/// give the same outcome on any machine; this is for a region that nearly spends many of them.
class Deadline {
 public:
  explicit Deadline(std::chrono::seconds limit);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();
};

/// While it lives, the thread's deadline, if any, comes `time` sooner. So work that is optional
/// leaves that time to the work after it.
class Reserve {
 public:
  explicit Reserve(std::chrono::seconds time);
  Reserve(const Reserve&) = delete;
  Reserve& operator=(const Reserve&) = delete;
  ~Reserve();

 private:
  std::chrono::seconds time_;
};

/// Allows `operations` more of isl's steps, arithmetic in proportion, and 1 GiB of numbers. After
/// that, every isl call throws until the next quota. With 0, steps are not counted.
void set_quota(isl::ctx context, unsigned long operations);

/// The slices of arithmetic that this thread has done under quotas: a measure of work that does not
/// depend on the machine.
long slices_spent();

bool is_over_quota(isl::ctx context);

}  // namespace toroid::poly

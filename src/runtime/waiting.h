#pragma once

// MPI's blocking calls spin, so the runtime waits by polling, and leaves the core in between.

#include <mpi.h>

#include <functional>
#include <span>

namespace toroid::runtime {

/// The patience of a rank that is inside a region.
constexpr long kBusyPatience = 5'000'000;

/// Lets other threads run, for as short a time as the system allows.
void give_way();

/// Calls `step` until it returns true, giving way and, after `patience`, sleeping in between.
/// `step` sets its argument when it sees progress, which renews the patience.
void wait_until(long patience_nanoseconds, const std::function<bool(bool&)>& step);

bool has_ended(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE);
bool have_ended(std::span<MPI_Request> requests);

void wait_for(MPI_Request& request, long patience_nanoseconds = kBusyPatience);

}  // namespace toroid::runtime

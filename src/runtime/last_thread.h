#pragma once

// A program whose main thread calls pthread_exit ends with its last thread. MPI's and OpenMP's
// threads must not keep it alive.

namespace toroid::runtime {

/// Takes all other threads that exist now for helpers. Does nothing except on the main thread.
void end_with_last_thread();

/// The calling thread is a helper too.
void mark_helper_thread();

}  // namespace toroid::runtime

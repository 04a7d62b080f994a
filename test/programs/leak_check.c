/* Linked into a sanitized program, it makes every rank look for leaks, since all but rank 0 end
 * without exit handlers. What MPI loses while it starts and stops is left out. */
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  __lsan_disable();
  const int status = PMPI_Init_thread(argc, argv, required, provided);
  __lsan_enable();
  return status;
}

int MPI_Init(int *argc, char ***argv) {
  int provided;
  return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

int MPI_Finalize(void) {
  __lsan_do_leak_check();
  return PMPI_Finalize();
}

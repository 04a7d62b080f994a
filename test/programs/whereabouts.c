/* Preloaded, it makes each rank say where it runs, and where its executable lies. */
#include <mpi.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

int MPI_Finalize(void) {
  char host[64];
  gethostname(host, sizeof host);
  fprintf(stderr, "whereabouts %s %lx\n", host, getauxval(AT_PHDR));
  return PMPI_Finalize();
}

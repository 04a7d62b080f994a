/* sequential.c, as an MPI program. */
#include <stdio.h>

#include "relax_mpi.h"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  double own[60], all[60];
  toroid_array u = {{1, {{60, TOROID_BLOCK}}}, sizeof(double), own};
  toroid_array gathered = {{1, {{60, TOROID_CYCLIC, 60}}}, sizeof(double), all};
  toroid_part part;
  if (toroid_find_part(MPI_COMM_WORLD, &u.layout, &part)) return 1;
  for (long at = 0; at < part.elements; at++) {
    const long i = toroid_global_index(&part, 0, at);
    own[at] = i * i % 17;
  }
  if (relax_mpi(MPI_COMM_WORLD, 60, 4, &u) || toroid_copy(MPI_COMM_WORLD, &u, &gathered)) {
    fprintf(stderr, "%s\n", toroid_error_text());
    return 1;
  }
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; rank == 0 && i < 60; i++) printf("%a\n", all[i]);
  MPI_Finalize();
  return 0;
}

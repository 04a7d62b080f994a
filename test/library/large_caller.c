/* For two ranks. A row of over 2 GiB goes from rank 0 to rank 1, where a routine looks at it. */
#include <stdio.h>
#include <stdlib.h>

#include "large_routine_mpi.h"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const long m = (1L << 28) + 1001;
  long *const row = malloc(m * sizeof *row);
  char *const right = calloc(m, 1);
  for (long j = 0; rank == 0 && j < m; j++) row[j] = 3 * j;

  toroid_layout here = {.dimensions = 2, .dimension = {{1, TOROID_BLOCK, 0}, {m, TOROID_WHOLE, 0}}};
  toroid_layout there = here;
  there.offset[0] = 1;
  toroid_array from = {.layout = here, .element_bytes = sizeof *row, .data = rank == 0 ? row : NULL};
  toroid_array to = {.layout = there, .element_bytes = sizeof *row, .data = rank == 1 ? row : NULL};
  toroid_array marks = {.layout = there, .element_bytes = 1, .data = right};
  int status = toroid_copy(MPI_COMM_WORLD, &from, &to);
  status |= mark_mpi(MPI_COMM_WORLD, 1, m, &to, &marks);
  long wrong = 0;
  for (long j = 0; rank == 1 && j < m; j++) wrong += !right[j];
  if (rank == 1) printf("%ld wrong\n", wrong);
  if (status != 0) fputs(toroid_error_text(), stderr);
  MPI_Finalize();
  return status;
}

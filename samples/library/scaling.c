/* Weak scaling of the routines of kernels.c: each rank has a block of `side` along each dimension.
   Prints the time of a second call and its updates for each rank. With `check`, it compares the
   result with the sequential function's.
   Usage: scaling product|plate|solid|chain|twice side steps [check] */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernels_mpi.h"

void multiply(int, void *, void *, void *);
void plate(int, int, void *, void *);
void solid(int, int, int, int, void *, void *);
void two_sided(int, void *, void *, void *, void *);

static void check(int status) {
  if (status == 0) return;
  fprintf(stderr, "%s\n", toroid_error_text());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static toroid_array make(toroid_layout layout, long element_bytes, long margin) {
  toroid_array array = {.layout = layout, .element_bytes = element_bytes};
  toroid_part part;
  check(toroid_find_part(MPI_COMM_WORLD, &layout, &part));
  long bytes = element_bytes;
  for (int at = 0; at < layout.dimensions; at++) bytes *= part.extent[at] + 2 * (array.margin[at] = margin);
  array.data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return array;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char *what = argv[1];
  const int side = atoi(argv[2]), steps = atoi(argv[3]), checks = argc > 4;
  const int is_product = !strcmp(what, "product"), is_plate = !strcmp(what, "plate"), is_solid = !strcmp(what, "solid");
  const int is_chain = !strcmp(what, "chain"), of_integers = is_chain || !strcmp(what, "twice");

  toroid_layout blocks = {.dimensions = is_solid ? 3 : 2}, whole = blocks;
  MPI_Dims_create(ranks, blocks.dimensions, blocks.grid);
  long elements = 1;
  for (int at = 0; at < blocks.dimensions; at++) {
    elements *= whole.dimension[at].extent = blocks.dimension[at].extent = (long)side * blocks.grid[at];
    blocks.dimension[at].cut = TOROID_BLOCK;
  }
  const int n = blocks.dimension[0].extent, m = blocks.dimension[1].extent, p = blocks.dimension[2].extent;
  const long bytes = of_integers ? sizeof(int) : sizeof(double);
  const int count = of_integers ? 5 : is_product ? 3 : 2, result = of_integers ? 3 : is_product ? 2 : 0;
  toroid_array x[5], copy[5];
  for (int at = 0; at < count; at++) {
    x[at] = make(blocks, bytes, is_plate || is_solid);
    if (!checks) continue;
    copy[at] = make(whole, bytes, 0);
    for (long e = 0; e < elements; e++)
      if (of_integers) ((int *)copy[at].data)[e] = (e * e + at) % 7;
      else ((double *)copy[at].data)[e] = 1.0 / (1 + (e + at) % 11);
    check(toroid_copy(MPI_COMM_WORLD, &copy[at], &x[at]));
  }

  double seconds = 0;
  for (int call = 0; call < 2; call++) {
    MPI_Barrier(MPI_COMM_WORLD);
    seconds = -MPI_Wtime();
    if (is_product) check(multiply_mpi(MPI_COMM_WORLD, n, &x[0], &x[1], &x[2]));
    else if (is_plate) check(plate_mpi(MPI_COMM_WORLD, n, steps, &x[0], &x[1]));
    else if (is_solid) check(solid_mpi(MPI_COMM_WORLD, n, m, p, steps, &x[0], &x[1]));
    else if (is_chain) check(two_sided_mpi(MPI_COMM_WORLD, n, &x[0], &x[1], &x[2], &x[3]));
    else check(cannon_mpi(MPI_COMM_WORLD, n, &x[1], &x[2], &x[4]) || cannon_mpi(MPI_COMM_WORLD, n, &x[0], &x[4], &x[3]));
    seconds += MPI_Wtime();
    if (!checks) continue;
    if (is_product) multiply(n, copy[0].data, copy[1].data, copy[2].data);
    else if (is_plate) plate(n, steps, copy[0].data, copy[1].data);
    else if (is_solid) solid(n, m, p, steps, copy[0].data, copy[1].data);
    else two_sided(n, copy[0].data, copy[1].data, copy[2].data, copy[3].data);
  }
  if (checks) {
    toroid_array got = make(whole, bytes, 0);
    check(toroid_copy(MPI_COMM_WORLD, &x[result], &got));
    if (memcmp(got.data, copy[result].data, elements * bytes) != 0) MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  const double updates = is_plate ? 2.0 * steps * (n - 2) * (m - 2) : is_solid ? 2.0 * steps * (n - 2) * (m - 2) * (p - 2) : 1.0 * n * n * n;
  if (rank == 0) printf("%.6f %.0f\n", seconds, updates / ranks);
  MPI_Finalize();
}

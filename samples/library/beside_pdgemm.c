/* Calls the routine of product.c and ScaLAPACK's pdgemm on the same block-cyclic matrices, checks
   that the products agree, and prints the best time of each.
   Usage: beside_pdgemm [n [block [grid rows [runs]]]] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "product_mpi.h"

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridexit(int context);
void pdgemm_(const char *, const char *, const int *m, const int *n, const int *p, const double *alpha,
             const double *A, const int *, const int *, const int *A_descriptor,
             const double *B, const int *, const int *, const int *B_descriptor,
             const double *beta, double *C, const int *, const int *, const int *C_descriptor);

static void check(int status) {
  if (status == 0) return;
  fprintf(stderr, "%s\n", toroid_error_text());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static double largest(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks, context;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int n = argc > 1 ? atoi(argv[1]) : 1000, block = argc > 2 ? atoi(argv[2]) : 64;
  const int rows = argc > 3 ? atoi(argv[3]) : 1, columns = ranks / rows;
  const int runs = argc > 4 ? atoi(argv[4]) : 1;
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "R", rows, columns);

  /* The last entry, the leading dimension, is this rank's number of rows. */
  int descriptor[9] = {1, context, n, n, block, block, 0, 0, 1};
  toroid_array matrix[4] = {toroid_scalapack_array(NULL, sizeof(double), descriptor, rows, columns, 'R')};
  toroid_part part;
  check(toroid_find_part(MPI_COMM_WORLD, &matrix[0].layout, &part));
  if (part.extent[1] > 1) descriptor[8] = part.extent[1];

  /* A, B, and a C for each of the two. */
  double *data[4];
  for (int at = 0; at < 4; at++) {
    data[at] = malloc((part.elements + 1) * sizeof(double));
    matrix[at] = toroid_scalapack_array(data[at], sizeof(double), descriptor, rows, columns, 'R');
    for (long column = 0; column < part.extent[0]; column++)
      for (long row = 0; row < part.extent[1]; row++) {
        const long i = toroid_global_index(&part, 1, row), j = toroid_global_index(&part, 0, column);
        data[at][column * descriptor[8] + row] = at < 2 ? ((3 + at) * i + 7 * j) % 101 / 101.0 - 0.5 : 1;
      }
  }

  const int one = 1;
  const double unit = 1;
  double ours = INFINITY, theirs = INFINITY;
  for (int run = 0; run < runs; run++) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    check(multiply_mpi(MPI_COMM_WORLD, n, n, n, &matrix[0], &matrix[1], &matrix[2]));
    ours = fmin(ours, largest(MPI_Wtime() - start));
    start = MPI_Wtime();
    pdgemm_("N", "N", &n, &n, &n, &unit, data[0], &one, &one, descriptor, data[1], &one, &one,
            descriptor, &unit, data[3], &one, &one, descriptor);
    theirs = fmin(theirs, largest(MPI_Wtime() - start));
  }

  /* pdgemm adds the terms in another order. */
  double difference = 0;
  for (long at = 0; at < part.elements; at++) difference = fmax(difference, fabs(data[2][at] - data[3][at]));
  const int agree = largest(difference) <= 1e-14 * n * runs;
  if (rank == 0) {
    puts(agree ? "the products agree" : "the products differ");
    fprintf(stderr, "toroid: %.6f\npdgemm: %.6f\n", ours, theirs);
  }
  for (int at = 0; at < 4; at++) free(data[at]);
  Cblacs_gridexit(context);
  MPI_Finalize();
  return !agree;
}

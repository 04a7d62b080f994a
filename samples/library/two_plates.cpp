// Each half of the ranks heats a plate of its own, with the routine of heat.c.
// Usage: two_plates [n [steps]]
#include <toroid/array.h>

#include <cstdio>
#include <cstdlib>

#include "heat_mpi.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int n = argc > 1 ? std::atoi(argv[1]) : 100;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 20;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

  toroid::Array<double> plate(half, toroid::layout({toroid::block(n), toroid::block(n)}), /*margin=*/1);
  plate.for_each([&](const auto& at, double& heat) { heat = at[0] == 0 ? 100.0 + rank % 2 : 0; });
  double change = 0;
  toroid::check(diffuse_mpi(half, n, steps, plate, &change));
  if (rank < 2) std::printf("plate %d: the last step changed it by %.12f\n", rank, change);

  MPI_Comm_free(&half);
  MPI_Finalize();
}

// Times the routine of product.c or heat.c, or on one rank its loops as another compiler built them.
// Prints the seconds and the sum of the result.  Usage: beside_loops product|heat routine|loops n
#include <toroid/array.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "heat_mpi.h"
#include "product_mpi.h"

extern "C" double peer_diffuse(int n, int steps, double* u);
extern "C" void peer_multiply(int m, int n, int p, const double* a, const double* b, double* c);

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (argc != 4) MPI_Abort(MPI_COMM_WORLD, 1);
  const bool is_product = argv[1] == std::string("product");
  const bool is_routine = argv[2] == std::string("routine");
  const int n = std::atoi(argv[3]);
  const int steps = 100;
  const auto make = [&](long seed) {
    toroid::Array<double> array(MPI_COMM_WORLD, toroid::layout({toroid::block(n), toroid::block(n)}),
                                /*margin=*/is_routine && !is_product ? 1 : 0);
    array.for_each([&](const auto& at, double& value) { value = 1.0 / (1 + (at[0] * seed + at[1]) % 17); });
    return array;
  };
  toroid::Array<double> a = make(3), b = make(5), c = make(7);

  double change = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  if (is_routine)
    toroid::check(is_product ? multiply_mpi(MPI_COMM_WORLD, n, n, n, a, b, c)
                             : diffuse_mpi(MPI_COMM_WORLD, n, steps, c, &change));
  else if (is_product)
    peer_multiply(n, n, n, a.data(), b.data(), c.data());
  else
    change = peer_diffuse(n, steps, c.data());
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - start;

  double own = 0, sum = 0;
  c.for_each([&](const auto&, double value) { own += value; });
  MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::printf("%.6f %.6e\n", seconds, sum + change);
  MPI_Finalize();
}

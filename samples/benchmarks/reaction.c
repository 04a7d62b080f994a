/* Gray and Scott's reaction and diffusion, with a copy back after each step.
   Usage: reaction [n [steps]] */
#include "timed.h"

#define LAPLACIAN(a) (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1] - 4 * a[i][j])

static void react(int n, int steps, double u[n][n], double v[n][n], double du[n][n], double dv[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        const double rate = u[i][j] * v[i][j] * v[i][j];
        du[i][j] = 0.16 * LAPLACIAN(u) - rate + 0.035 * (1 - u[i][j]);
        dv[i][j] = 0.08 * LAPLACIAN(v) + rate - 0.1 * v[i][j];
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        u[i][j] += 0.2 * du[i][j];
        v[i][j] += 0.2 * dv[i][j];
      }
  }
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1500, steps = argc > 2 ? atoi(argv[2]) : 120;
  const size_t cells = (size_t)n * n;
  double *u = random_doubles(cells), *v = random_doubles(cells), *du = random_doubles(cells), *dv = random_doubles(cells);
  TIMED(react(n, steps, (void *)u, (void *)v, (void *)du, (void *)dv));
  print_digest(u, cells);
}

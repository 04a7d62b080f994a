/* Solves U X = B for many right-hand sides, in place.  Usage: back_substitution [n [sides]] */
#include "timed.h"

static void solve(int n, int m, double u[n][n], double b[n][m]) {
#pragma scop
  for (int s = 0; s < m; s++)
    for (int i = n - 1; i >= 0; i--) {
      double x = b[i][s];
      for (int k = n - 1; k > i; k--) x -= u[i][k] * b[k][s];
      b[i][s] = x / u[i][i];
    }
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1400, m = argc > 2 ? atoi(argv[2]) : 900;
  double(*u)[n] = (void *)random_doubles((size_t)n * n), *b = random_doubles((size_t)n * m);
  for (int i = 0; i < n; i++) u[i][i] += n;
  TIMED(solve(n, m, u, (void *)b));
  print_digest(b, (size_t)n * m);
}

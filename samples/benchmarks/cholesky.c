/* Cholesky's factorisation, row by row.  Usage: cholesky [n] */
#include "timed.h"

static void factorise(int n, double a[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++) a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 2000;
  double(*a)[n] = (void *)random_doubles((size_t)n * n);
  for (int i = 0; i < n; i++) a[i][i] += n;
  TIMED(factorise(n, a));
  print_digest(a[0], (size_t)n * n);
}

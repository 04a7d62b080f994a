/* A million calls of a small region, so a difference in seconds is one in microseconds a call.
   Usage: small_calls sum|stencil|product [n] */
#include "timed.h"

__attribute__((noinline)) static void sum(int n, const double *x, double *y) {
#pragma scop
  for (int i = 0; i < n; i++) y[i] = 0.5 * y[i] + x[i];
#pragma endscop
}

__attribute__((noinline)) static void stencil(int n, double u[n][n], double v[n][n]) {
#pragma scop
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
#pragma endscop
}

__attribute__((noinline)) static void product(int n, double a[n][n], const double *x, double *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];
#pragma endscop
}

int main(int argc, char **argv) {
  const char which = argc > 1 ? argv[1][1] : 'u';
  const int n = argc > 2 ? atoi(argv[2]) : 36;
  double *a = random_doubles(n * n), *b = random_doubles(n * n), *x = random_doubles(n);
  TIMED(for (int call = 0; call < 1000000; call++) {
    if (which == 'u') sum(n, x, b);
    else if (which == 't') stencil(n, (void *)a, (void *)b);
    else product(n, (void *)a, x, b);
  });
  print_digest(b, n * n);
}

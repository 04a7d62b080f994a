/* Dynamic time warping of two signals, with the full table.  Usage: time_warp [n] */
#include "timed.h"

static double least(double a, double b) { return a < b ? a : b; }

static void warp(int n, const double *a, const double *b, double cost[n][n]) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      cost[i][j] = fabs(a[i] - b[j]) + least(cost[i - 1][j - 1], least(cost[i - 1][j], cost[i][j - 1]));
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 9000;
  double *a = random_doubles(n), *b = random_doubles(n), *cost = random_doubles((size_t)n * n);
  TIMED(warp(n, a, b, (void *)cost));
  print_digest(cost, (size_t)n * n);
}

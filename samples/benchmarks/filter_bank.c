/* Finite impulse response filters on one long signal.  Usage: filter_bank [n [taps [filters]]] */
#include "timed.h"

static void filter(int n, int taps, int filters, const double *x, const double *h, double *y) {
#pragma scop
  for (int f = 0; f < filters; f++)
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < taps; k++) sum += h[f * taps + k] * x[i + taps - 1 - k];
      y[f * n + i] = sum;
    }
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 400000, taps = argc > 2 ? atoi(argv[2]) : 255;
  const int filters = argc > 3 ? atoi(argv[3]) : 16;
  double *x = random_doubles(n + taps), *h = random_doubles(filters * taps), *y = random_doubles((size_t)filters * n);
  TIMED(filter(n, taps, filters, x, h, y));
  print_digest(y, (size_t)filters * n);
}

/* Yee's scheme for a transverse electric wave in a box.  Usage: maxwell [n [steps]] */
#include "timed.h"

static void advance(int n, int steps, double *ex, double *ey, double *hz) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n; y++)
      for (int x = 1; x < n; x++) {
        ex[y * n + x] += 0.4 * (hz[y * n + x] - hz[(y - 1) * n + x]);
        ey[y * n + x] -= 0.4 * (hz[y * n + x] - hz[y * n + x - 1]);
      }
    for (int y = 0; y < n - 1; y++)
      for (int x = 0; x < n - 1; x++)
        hz[y * n + x] += 0.4 * (ex[(y + 1) * n + x] - ex[y * n + x] - ey[y * n + x + 1] + ey[y * n + x]);
  }
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 2000, steps = argc > 2 ? atoi(argv[2]) : 120;
  const size_t cells = (size_t)n * n;
  double *ex = random_doubles(cells), *ey = random_doubles(cells), *hz = random_doubles(cells);
  TIMED(advance(n, steps, ex, ey, hz));
  print_digest(hz, cells);
}

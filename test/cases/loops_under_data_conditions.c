// expect: parallel
// Whole loops run or not depending on the data, a sum is declared in the region and printed after
// it, and counters count down in the ways that unsigned ones allow.
#include <stddef.h>
#include <stdio.h>

static void normalise(int n, int m, double a[n][m], const double *weight) {
  register int j = -1;
#pragma scop
  long kept = 3;
  for (int i = 0; i < n; i++) {
    if (weight[i] == 0) continue;
    if (weight[i] > 0) {
      for (j = 0; j < m; j++) a[i][j] /= weight[i];
    } else
      for (size_t k = m; k-- > 1;) a[i][k] = a[i][k - 1];
  }
  for (unsigned i = n; i != 0; i--) kept += a[i - 1][0] > 0.5;
#pragma endscop
  printf("%ld %d\n", kept, j);
}

int main(void) {
  double a[17][9], weight[17];
  for (int i = 0; i < 17; i++) {
    weight[i] = i % 3 - 1 + i % 2 * 0.5;
    for (int j = 0; j < 9; j++) a[i][j] = (i * 5 + j) % 7 / 3.0;
  }
  normalise(17, 9, a, weight);
  for (int i = 0; i < 17; i++)
    for (int j = 0; j < 9; j++) printf("%a\n", a[i][j]);
  return 0;
}

/* A statement outside the inner loop. The partition is (i, 1) and (i, j).
   Usage: imperfect_nest [n] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 40;
  double *Y = malloc(sizeof(double[n + 1]));
  double (*Z)[n + 1] = malloc(sizeof(double[n + 1][n + 1]));
  for (int i = 0; i <= n; i++) {
    Y[i] = 1.0 / (i + 2);
    for (int j = 0; j <= n; j++) Z[i][j] = 1.0 / (i + 3 * j + 1);
  }

#pragma scop
  for (int i = 1; i <= n; i++) {
    Z[i][1] = Y[i];
    for (int j = 1; j <= n; j++) Z[i][j] = Z[i][j] + 1;
  }
#pragma endscop

  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) printf("%a\n", Z[i][j]);
  free(Y);
  free(Z);
  return 0;
}

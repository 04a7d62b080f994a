/* Each row copies the one above it. The partition is j: the inner loop becomes the outer one.
   Usage: permutation [n] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 40;
  double (*Z)[n + 1] = malloc(sizeof(double[n + 1][n + 1]));
  for (int i = 0; i <= n; i++) {
    for (int j = 0; j <= n; j++) Z[i][j] = 1.0 / (i + 2 * j + 1);
  }

#pragma scop
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) Z[i][j] = Z[i - 1][j];
#pragma endscop

  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) printf("%a\n", Z[i][j]);
  free(Z);
  return 0;
}

/* Two statements that feed each other along diagonals. The partition is i - j for the first and
   i - j + 1 for the second.
   Usage: coupled [n] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 100;
  double (*A)[n + 1] = malloc(sizeof(double[n + 1][n + 1]));
  double (*B)[n + 1] = malloc(sizeof(double[n + 1][n + 1]));
  for (int i = 0; i <= n; i++) {
    for (int j = 0; j <= n; j++) A[i][j] = 1.0 / (i + 2 * j + 1);
    for (int j = 0; j <= n; j++) B[i][j] = 1.0 / (i + 3 * j + 1);
  }

#pragma scop
  for (int j = 1; j <= n; j++)
    for (int i = 1; i <= n; i++) {
      A[i][j] = A[i][j] + B[i - 1][j];
      B[i][j] = A[i][j - 1] * B[i][j];
    }
#pragma endscop

  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) printf("%a %a\n", A[i][j], B[i][j]);
  free(A);
  free(B);
  return 0;
}

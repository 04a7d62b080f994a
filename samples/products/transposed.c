/* C = A' B', through a scalar sum. The solver derives other layouts for the same shifts.
   Usage: transposed [n [m [p]]] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 60;
  const int m = argc > 2 ? atoi(argv[2]) : n;
  const int p = argc > 3 ? atoi(argv[3]) : n;
  int (*A)[n] = malloc(sizeof(int[p][n]));
  int (*B)[p] = malloc(sizeof(int[m][p]));
  int (*C)[m] = malloc(sizeof(int[n][m]));
  for (int i = 0; i < p; i++)
    for (int j = 0; j < n; j++) A[i][j] = (31 * i + 17 * j * j) % 101;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < p; j++) B[i][j] = (13 * i * j + 7 * j + i) % 89;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) C[i][j] = 0;

#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int sum = 0;
      for (int k = 0; k < p; k++) sum += A[k][i] * B[j][k];
      C[i][j] = sum;
    }
#pragma endscop

  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) printf("%d\n", C[i][j]);
  free(A);
  free(B);
  free(C);
  return 0;
}

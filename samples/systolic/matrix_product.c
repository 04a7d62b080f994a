/* C = A B. Projected along (0,0,1) it is a mesh in which C stays, and along (1,1,1) a hexagonal
   array in which all three matrices move.
   Usage: matrix_product [n [m [p]]] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 6;
  const int m = argc > 2 ? atoi(argv[2]) : n;
  const int p = argc > 3 ? atoi(argv[3]) : n;
  double (*A)[p] = malloc(sizeof(double[n][p]));
  double (*B)[m] = malloc(sizeof(double[p][m]));
  double (*C)[m] = malloc(sizeof(double[n][m]));
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++) A[i][k] = 1.0 / (1 + i + 2 * k);
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++) B[k][j] = 0.1 * (k - j);

#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      C[i][j] = 0;
      for (int k = 0; k < p; k++) C[i][j] += A[i][k] * B[k][j];
    }
#pragma endscop

  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) printf("%a\n", C[i][j]);
  free(A);
  free(B);
  free(C);
  return 0;
}

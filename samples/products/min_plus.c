/* The shortest paths of two steps: a product with min and + in place of + and *.
   Usage: min_plus [n [m [p]]] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 60;
  const int m = argc > 2 ? atoi(argv[2]) : n;
  const int p = argc > 3 ? atoi(argv[3]) : n;
  int (*A)[p] = malloc(sizeof(int[n][p]));
  int (*B)[m] = malloc(sizeof(int[p][m]));
  int (*C)[m] = malloc(sizeof(int[n][m]));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < p; j++) A[i][j] = (31 * i + 17 * j * j) % 101;
  for (int i = 0; i < p; i++)
    for (int j = 0; j < m; j++) B[i][j] = (13 * i * j + 7 * j + i) % 89;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) C[i][j] = 150;

#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        if (A[i][k] + B[k][j] < C[i][j]) C[i][j] = A[i][k] + B[k][j];
#pragma endscop

  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) printf("%d\n", C[i][j]);
  free(A);
  free(B);
  free(C);
  return 0;
}

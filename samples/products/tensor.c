/* A contraction of five loops: R[a][b][c] = sum of S[a][k][l] * T[k][l][b][c].
   Usage: tensor [n] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 12;
  long (*S)[n][n] = malloc(sizeof(long[n][n][n]));
  long (*T)[n][n][n] = malloc(sizeof(long[n][n][n][n]));
  long (*R)[n][n] = calloc(n, sizeof(long[n][n]));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        S[i][j][k] = (7 * i + j * k) % 23 - 11;
        for (int l = 0; l < n; l++) T[i][j][k][l] = (i * l + 5 * j + k) % 19 - 9;
      }

#pragma scop
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < n; c++)
        for (int k = 0; k < n; k++)
          for (int l = 0; l < n; l++) R[a][b][c] += S[a][k][l] * T[k][l][b][c];
#pragma endscop

  unsigned long hash = 0;
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < n; c++) hash = hash * 1000003 + R[a][b][c];
  printf("hash: %016lx\n", hash);
}

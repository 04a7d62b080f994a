/* The weighted edit distances of a batch of pairs of strings. The pairs can stream through one
   systolic array, or go to a farm as independent tasks.
   Usage: edit_distance_batch [pairs [n [m]]] */
#include <stdio.h>
#include <stdlib.h>

enum { INSERTION = 2, DELETION = 3, CHANGE = 4 };

static int min(int a, int b) { return a < b ? a : b; }

int main(int argc, char **argv) {
  const int pairs = argc > 1 ? atoi(argv[1]) : 40;
  const int n = argc > 2 ? atoi(argv[2]) : 6;
  const int m = argc > 3 ? atoi(argv[3]) : n;
  char (*from)[n] = malloc(sizeof(char[pairs][n]));
  char (*to)[m] = malloc(sizeof(char[pairs][m]));
  int (*D)[n + 1][m + 1] = malloc(sizeof(int[pairs][n + 1][m + 1]));
  int *distance = malloc(sizeof(int[pairs]));
  for (int p = 0; p < pairs; p++) {
    for (int i = 0; i < n; i++) from[p][i] = "ACGT"[rand() % 4];
    for (int j = 0; j < m; j++) to[p][j] = "ACGT"[rand() % 4];
  }

#pragma scop
  for (int p = 0; p < pairs; p++) {
    for (int k = 0; k <= m; k++) D[p][0][k] = k * INSERTION;
    for (int i = 1; i <= n; i++) {
      D[p][i][0] = i * DELETION;
      for (int j = 1; j <= m; j++)
        D[p][i][j] = min(D[p][i - 1][j - 1] + (from[p][i - 1] == to[p][j - 1] ? 0 : CHANGE),
                      min(D[p][i - 1][j] + DELETION, D[p][i][j - 1] + INSERTION));
    }
    distance[p] = D[p][n][m];
  }
#pragma endscop

  for (int p = 0; p < pairs; p++) printf("%d\n", distance[p]);
  free(from);
  free(to);
  free(D);
  free(distance);
  return 0;
}

/* The weighted edit distance between two strings. Its table is a hexagonal systolic array.
   Usage: edit_distance [from to [insertion deletion change]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int min(int a, int b) { return a < b ? a : b; }

int main(int argc, char **argv) {
  const char *from = argc > 2 ? argv[1] : "kitten";
  const char *to = argc > 2 ? argv[2] : "sitting";
  const int insertion = argc > 5 ? atoi(argv[3]) : 1;
  const int deletion = argc > 5 ? atoi(argv[4]) : 1;
  const int change = argc > 5 ? atoi(argv[5]) : 1;
  const int n = strlen(from);
  const int m = strlen(to);
  int (*D)[m + 1] = malloc(sizeof(int[n + 1][m + 1]));

#pragma scop
  for (int k = 0; k <= m; k++) D[0][k] = k * insertion;
  for (int i = 1; i <= n; i++) {
    D[i][0] = i * deletion;
    for (int j = 1; j <= m; j++)
      D[i][j] = min(D[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : change),
                    min(D[i - 1][j] + deletion, D[i][j - 1] + insertion));
  }
#pragma endscop

  printf("distance: %d\n", D[n][m]);
  for (int i = 0; i <= n; i++)
    for (int j = 0; j <= m; j++) printf("%d%c", D[i][j], j < m ? ' ' : '\n');
  free(D);
  return 0;
}

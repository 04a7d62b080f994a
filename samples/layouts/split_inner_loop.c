/* one_nest.c with its inner loop split. As written, A travels in strips of a column.
   Usage: split_inner_loop [n] */
#include <stdio.h>
#include <stdlib.h>

static double F(double above) { return 0.5 * above + 1; }
static double G(double a, double left, double old) { return a + 0.25 * left - old; }

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 8;
  double (*A)[n] = malloc(sizeof(double[n][n]));
  double (*B)[n] = malloc(sizeof(double[n][n]));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      A[i][j] = (7 * i + 3 * j) % 11;
      B[i][j] = (5 * i + j * j) % 13;
    }

#pragma toroid layout(A: whole, block) layout(B: block, whole)
#pragma scop
  for (int j = 1; j < n; j++) {
    for (int i = 1; i < n; i++) A[i][j] = F(A[i - 1][j]);
    for (int i = 1; i < n; i++) B[i][j] = G(A[i][j], B[i][j - 1], B[i][j]);
  }
#pragma endscop

  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) printf("%a %a\n", A[i][j], B[i][j]);
  free(A);
  free(B);
  return 0;
}

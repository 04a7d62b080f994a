// expect: parallel
// Multigrid levels, whose sizes lie beside their rows or in an array.
#include <stdio.h>
#include <stdlib.h>

struct level { int n; double **u; };

static void coarsen(struct level *levels, int k) {
#pragma scop
  for (int i = 0; i < levels[k + 1].n; i++)
    for (int j = 0; j < levels[k + 1].n; j++) levels[k + 1].u[i][j] = levels[k].u[2 * i][2 * j];
  for (int i = 0; i < levels[k].n; i++)
    for (int j = 0; j < levels[k].n; j++) levels[k].u[i][j] += i - 0.3 * j;
#pragma endscop
}

static void sum_rows(const int *sides, int k, double **u, double *sums) {
#pragma scop
  for (int i = 0; i < sides[k]; i++)
    for (int j = 0; j < sides[k + 1]; j++) sums[i] += u[i][j] / sides[j % 3];
#pragma endscop
}

int main(void) {
  const int sides[3] = {33, 17, 9};
  struct level levels[3];
  double sums[33] = {0};
  for (int k = 0; k < 3; k++) {
    levels[k] = (struct level){sides[k], malloc(sides[k] * sizeof(double *))};
    for (int i = 0; i < sides[k]; i++) {
      levels[k].u[i] = malloc(sides[k] * sizeof(double));
      for (int j = 0; j < sides[k]; j++) levels[k].u[i][j] = 1.0 / (1 + i + j * k);
    }
  }
  for (int k = 0; k < 2; k++) {
    coarsen(levels, k);
    sum_rows(sides, k, levels[k].u, sums);
  }
  for (int i = 0; i < 33; i++) printf("%a %a\n", sums[i], levels[2].u[i % 9][i / 4]);
  return 0;
}

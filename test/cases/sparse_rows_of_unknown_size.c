// expect: parallel
// Reads through index arrays from memory whose size only the program knows: a gather with holes,
// rows picked from a flat matrix, and repeated sparse products that feed each other.
#include <stdio.h>
#include <stdlib.h>

static void gather(int n, double *y, const double *x, const int *index, const double *matrix, int ld) {
#pragma scop
  for (int i = 0; i < n; i++)
    y[i] = index[i] >= 0 ? x[index[i]] : -1.0;
  for (int i = 0; i < n; i++)
    if (index[i] >= 0)
      for (int j = 0; j < ld; j++)
        y[i] += matrix[index[i] * ld + j];
#pragma endscop
}

static void iterate(int n, int steps, const long *start, const unsigned *column, const double *value,
                    double *x, double *y) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      double sum = 0;
      const long end = start[i + 1];
      for (long k = start[i]; k < end; k++)
        sum += value[k] * x[column[k]];
      y[i] = sum;
    }
    for (int i = 0; i < n; i++)
      x[i] = 0.5 * x[i] + y[i];
  }
#pragma endscop
}

int main(void) {
  const int n = 41, ld = 5;
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  double *matrix = malloc(n * ld * sizeof *matrix), *value = malloc(3 * n * sizeof *value);
  int *index = malloc(n * sizeof *index);
  long *start = calloc(n + 1, sizeof *start);
  unsigned *column = malloc(3 * n * sizeof *column);
  for (int i = 0; i < n; i++) {
    x[i] = 1.0 / (i + 2);
    index[i] = i % 5 == 0 ? -2000000000 : 3 + i * i % 29;
    start[i + 1] = start[i] + i % 4;
  }
  for (int k = 0; k < n * ld; k++)
    matrix[k] = k % 13 / 7.0;
  for (int k = 0; k < start[n]; k++) {
    column[k] = k * 11 % n;
    value[k] = (k % 7 - 3) / 3.0;
  }
  gather(n, y, x, index, matrix, ld);
  gather(1, y, NULL, index, NULL, ld);
  for (int i = 0; i < n; i++)
    printf("%a\n", y[i]);
  iterate(n, 3, start, column, value, x, y);
  iterate(1, 2, start, NULL, NULL, x, y);
  // In place, later iterations read what earlier ones wrote.
  gather(n, x, x, index, matrix, ld);
  for (int i = 0; i < n; i++)
    printf("%a %a\n", x[i], y[i]);
  return 0;
}

/* Products on triangles, whose blocks are register tiles only away from the diagonal. */
#include <stdio.h>
#include <stdlib.h>

static void multiply_in_place(int n, int m, double a[n][n], double b[n][m]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      for (int k = i + 1; k < n; k++) b[i][j] += a[k][i] * b[k][j];
      b[i][j] *= 0.125;
    }
#pragma endscop
}

static void solve_forwards(int n, int m, double a[n][n], double b[n][m]) {
#pragma scop
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++) b[i][j] -= a[i][k] * b[k][j];
      b[i][j] /= a[i][i];
    }
#pragma endscop
}

static void factorise_by_rows(int n, double a[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j];
  }
#pragma endscop
}

static void print_hash(const void *values, size_t bytes) {
  unsigned long hash = 0;
  while (bytes-- > 0) hash = hash * 131 + ((const unsigned char *)values)[bytes];
  printf("%lx\n", hash);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 301, m = n / 2 + 3;
  double(*a)[n] = malloc(sizeof(double[n][n])), (*b)[m] = malloc(sizeof(double[n][m]));
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) a[i][j] = 1.0 / (1 + (i * 7 + j * 3) % 13) + (i == j ? n : 0);
    for (int j = 0; j < m; j++) b[i][j] = 1.0 / (1 + (i + j * j) % 11);
  }
  multiply_in_place(n, m, a, b);
  print_hash(b, sizeof(double[n][m]));
  solve_forwards(n, m, a, b);
  print_hash(b, sizeof(double[n][m]));
  factorise_by_rows(n, a);
  print_hash(a, sizeof(double[n][n]));
  free(a);
  free(b);
}

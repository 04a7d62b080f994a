/* Updates of a whole matrix from its pivot row and column. Usage: pivots n region */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The pivot's own row and column change in each step, so a value from the wrong step shows. */
static void scramble(int n, unsigned d[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] += (d[i][k] | 1) * d[k][j];
#pragma endscop
}

/* The sum of two missing edges would overflow. */
static void guarded_paths(int n, int** d) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] != INT_MAX && !(d[k][j] == INT_MAX) &&
            (d[i][j] == INT_MAX || d[i][k] + d[k][j] < d[i][j]))
          d[i][j] = d[i][k] + d[k][j];
#pragma endscop
}

static void named_paths(int n, float d[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) {
        const float through = d[i][k] + d[k][j];
        if (through < d[i][j]) d[i][j] = through;
      }
#pragma endscop
}

static void invert(int n, double a[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++) {
    const double inverse = 1 / a[k][k];
    a[k][k] = 1;
    for (int j = 0; j < n; j++) a[k][j] *= inverse;
    for (int i = 0; i < n; i++) {
      if (i == k) continue;
      const double factor = a[i][k];
      a[i][k] = 0;
      for (int j = 0; j < n; j++) a[i][j] -= factor * a[k][j];
    }
  }
#pragma endscop
}

static void close_relation(int n, char r[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) r[i][j] = r[i][j] || (r[i][k] && r[k][j]);
#pragma endscop
}

static unsigned next(void) {
  static unsigned state = 1;
  return (state = state * 1664525 + 1013904223) >> 12;
}

static void print_hash(const void* values, size_t bytes) {
  unsigned long hash = 0;
  while (bytes-- > 0) hash = hash * 131 + ((const unsigned char*)values)[bytes];
  printf("%lx\n", hash);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = atoi(argv[1]), region = atoi(argv[2]);
  unsigned(*bits)[n] = malloc(sizeof(unsigned[n][n]));
  int(*edges)[n] = malloc(sizeof(int[n][n]));
  int** rows = malloc(n * sizeof *rows);
  float(*lengths)[n] = malloc(sizeof(float[n][n]));
  double(*matrix)[n] = malloc(sizeof(double[n][n]));
  char(*related)[n] = malloc(sizeof(char[n][n]));
  for (int i = 0; i < n; i++) {
    rows[i] = edges[n - 1 - i];
    for (int j = 0; j < n; j++) {
      bits[i][j] = next();
      edges[i][j] = next() % n < 3 ? (int)(next() % 100) : INT_MAX;
      lengths[i][j] = next() % 64 == 0 ? __builtin_nanf("") : (next() % 1000) / 7.0f;
      matrix[i][j] = 1.0 / (1 + next() % 13) + (i == j ? n : 0);
      related[i][j] = next() % n == 0 ? 2 : 0;
    }
  }
  if (region == 0) scramble(n, bits);
  if (region == 1) guarded_paths(n, rows);
  if (region == 2) named_paths(n, lengths);
  if (region == 3) invert(n, matrix);
  if (region == 4) close_relation(n, related);
  print_hash(bits, sizeof(unsigned[n][n]));
  print_hash(edges, sizeof(int[n][n]));
  print_hash(lengths, sizeof(float[n][n]));
  print_hash(matrix, sizeof(double[n][n]));
  print_hash(related, sizeof(char[n][n]));
  free(bits), free(edges), free(rows), free(lengths), free(matrix), free(related);
  return 0;
}

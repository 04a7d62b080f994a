/* One region for each way in which a kernel departs from the order of the text. The first argument
 * is the size, and the second chooses the one region to run. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };
static double a[N][N], b[N][N], c[N][N], f[9][N][N], g[9][N][N], x[N], y[N];

static void window(int n) {
#pragma scop
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      double sum = 0;
      for (int p = -1; p <= 1; p++)
        for (int q = 1; q >= -1; q--) sum += a[i + p][j + q] * x[3 * p + q + 4];
      b[i][j] = sum;
    }
#pragma endscop
}

static void rows_side_by_side(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 2; j < n; j++) b[i][j] = a[i][j] + 0.5 * b[i][j - 1] - 0.3 * b[i][j - 2];
#pragma endscop
}

static void cutoff(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const double r = (x[i] - x[j]) * (x[i] - x[j]);
      if (r > 0 && r < 0.1) y[i] += (x[i] - x[j]) / r;
    }
#pragma endscop
}

static void independent_outputs(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      b[i][j] = a[i][j] * a[i][j];
      c[i][j] = a[i][j] + 1;
    }
#pragma endscop
}

static void elimination(int n) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      const double factor = a[i][k] / a[k][k];
      for (int j = k; j < n; j++) a[i][j] -= factor * a[k][j];
      y[i] -= factor * y[k];
    }
#pragma endscop
}

static void lattice(int n) {
#pragma scop
  for (int t = 0; t < 20; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double mass = 0;
        for (int q = 0; q < 9; q++) mass += f[q][i][j];
        for (int q = 0; q < 9; q++) g[q][i][j] = 0.4 * f[q][i][j] + mass / 15;
      }
    for (int q = 0; q < 9; q++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) f[q][i][j] = g[q][i + 1 - q / 3][j + 1 - q % 3];
  }
#pragma endscop
}

static void chessboard(int n) {
#pragma scop
  for (int t = 0; t < 200; t++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
          b[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
#pragma endscop
}

static double next(void) { return rand() % 1000 / 999.0; }

int main(int argc, char** argv) {
  void (*const regions[])(int) = {window,      rows_side_by_side, cutoff,    independent_outputs,
                                  elimination, lattice,           chessboard};
  if (argc != 3) return 1;
  for (int i = 0; i < N; i++) {
    x[i] = next(), y[i] = next();
    for (int j = 0; j < N; j++) {
      a[i][j] = next() + (i == j ? N : 0), b[i][j] = next();
      for (int q = 0; q < 9; q++) f[q][i][j] = next();
    }
  }
  regions[atoi(argv[2])](atoi(argv[1]));
  const struct {
    const void* first;
    size_t bytes;
  } results[] = {{a, sizeof a}, {b, sizeof b}, {c, sizeof c}, {f, sizeof f}, {y, sizeof y}};
  for (int at = 0; at < 5; at++) {
    unsigned long hash = 0;
    for (size_t byte = 0; byte < results[at].bytes; byte++)
      hash = hash * 131 + ((const unsigned char*)results[at].first)[byte];
    printf("%lx\n", hash);
  }
  return 0;
}

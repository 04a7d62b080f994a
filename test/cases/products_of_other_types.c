// expect: parallel
// Products on narrow integers, mixed precision, column-major storage and a triangle.
#include <stdio.h>

#define N 75
static signed char p[N][N], q[N][N];
static short narrow[N][N];
static int wide[N][N];
static float f[N * N], g[N * N];
static double d[N * N], lower[N][N];

static void multiply(int n, int ld, float scale) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        narrow[i][j] += p[i][k] * q[k][j];
      }
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      const int held = p[i][k];
      for (int j = 0; j < n; j++) wide[i][j] ^= held & q[k][j];
    }
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++) d[i + j * ld] += scale * f[i + k * ld] * g[k + j * ld];
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = j; k <= i; k++) lower[i][j] -= (double)f[i * ld + k] * g[k * ld + j];
#pragma endscop
}

int main(void) {
  for (int i = 0; i < N * N; i++) {
    p[i / N][i % N] = (signed char)(i * 37);
    q[i / N][i % N] = (signed char)(i * i);
    f[i] = 1.0f / (i % 31 + 1);
    g[i] = i % 17 / 3.0f;
  }
  multiply(N - 2, N, 0.3f);
  for (int i = 0; i < N * N; i++) printf("%d %d %a %a\n", narrow[i / N][i % N], wide[i / N][i % N], d[i], lower[i / N][i % N]);
  return 0;
}

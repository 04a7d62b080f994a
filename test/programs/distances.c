/* Loops that call abs, fabs, fmin and fmax, on data with both zeros, NaN and infinities. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 70 };
static double a[N][N], b[N][N], paths[N][N], sums[N][N];
static float p[N][N], q[N][N], farthest[N][N];
static double wide[N][9 * N], clamped[N][9 * N], losses[N][9 * N];
static float speeds[N][9 * N];
static unsigned char x[N][N], y[N][N];
static int differences[N][N];

static double plain(double value) { return isnan(value) ? NAN : value; }

int main(int argc, char** argv) {
  (void)argv;
  const int n = N - argc;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      p[i][j] = a[i][j] = i == 20 ? -0.0 : 1 + sin(i + 3 * j);
      q[i][j] = b[i][j] = j == 50 ? -0.0 : 1 + cos(i * j + 2);
      x[i][j] = rand();
      y[i][j] = rand();
      paths[i][j] = i == 33 && j % 9 == 0 ? NAN : HUGE_VAL;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 9 * n; j++) {
      wide[i][j] = j % 97 == 5 ? NAN : sin(i * j + 1);
      if (j / 2 == 4 * i) wide[i][j] = (i + j) % 2 ? 0.0 : -0.0;
    }
  p[7][9] = a[7][9] = q[60][3] = b[60][3] = NAN;
  p[41][2] = a[41][2] = HUGE_VAL;
  feclearexcept(FE_ALL_EXCEPT);
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) paths[i][j] = fmin(paths[i][j], a[i][k] + b[k][j]);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) farthest[i][j] = fmaxf(fabsf(p[i][k] - q[k][j]), farthest[i][j]);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) sums[i][j] += fabs(a[i][k] - b[j][k]);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) differences[i][j] += abs(x[i][k] - y[j][k]);
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 1; j < 9 * n; j++) {
      speeds[i][j] = fmaxf(fabsf(wide[i][j - 1]), fabsf(wide[i][j]));
      clamped[i][j] = fmin(fmax(wide[i][j], 0), 0.5);
      losses[i][j] = fmin(0, wide[i][j]);
    }
#pragma endscop
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) q[i][j] = fminf(q[i][j], q[i][k] + q[k][j] + 0.01F);
#pragma endscop
  double most = -2;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 9 * n; j++) most = fmax(most, wide[i][j]);
#pragma endscop
  printf("%a\n", most);
#ifndef __clang__ /* Clang's own fmin and fmax raise it for a NaN. */
  printf("invalid: %d\n", fetestexcept(FE_INVALID) != 0);
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      printf("%a %a %a %d %a\n", plain(paths[i][j]), plain(farthest[i][j]), plain(sums[i][j]),
             differences[i][j], plain(q[i][j]));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 9 * n; j++) printf("%a %a %a\n", clamped[i][j], losses[i][j], plain(speeds[i][j]));
  return 0;
}

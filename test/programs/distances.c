/* Contractions that call abs, fabs, fmin and fmax, on data with both zeros, NaN and infinities. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 70 };
static double a[N][N], b[N][N], paths[N][N], sums[N][N];
static float p[N][N], q[N][N], farthest[N][N];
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
  printf("invalid: %d\n", fetestexcept(FE_INVALID) != 0);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      printf("%a %a %a %d\n", plain(paths[i][j]), plain(farthest[i][j]), plain(sums[i][j]),
             differences[i][j]);
  return 0;
}

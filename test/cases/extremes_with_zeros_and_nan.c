// expect: parallel
// Minima and maxima over rows that hold both zeros, NaN, or nothing else, in each way to write them.
#include <math.h>
#include <stdio.h>

#define N 9
#define M 301
static double a[N][M], first[N], last[N], skipping[N];

int main(void) {
  double overall = -1;
  for (int i = 0; i < N; i++) {
    first[i] = last[i] = skipping[i] = i == 8 ? NAN : -5;
    for (int j = 0; j < M; j++) {
      const double zero = (j / (i + 1)) % 2 ? 0.0 : -0.0;
      a[i][j] = i < 4 ? (j % 37 == 20 ? zero : -1.0 - j) : i > 6 || j % 5 == 0 ? NAN : -fabs(j - 40.0 * i) - 1;
    }
  }
#pragma scop
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < M; j++) first[i] = a[i][j] > first[i] ? a[i][j] : first[i];
    for (int j = 0; j < M; j++)
      if (a[i][j] >= last[i]) last[i] = a[i][j];
    for (int j = 0; j < M; j++) skipping[i] = fmax(skipping[i], a[i][j] - 1);
  }
#pragma endscop
#pragma scop
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) overall = overall < a[i][j] ? a[i][j] : overall;
#pragma endscop
  for (int i = 0; i < N; i++) printf("%a %a %a %a\n", first[i], last[i], skipping[i], overall);
  return 0;
}

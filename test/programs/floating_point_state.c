/* Only the last element, which is far from rank 0 and its first thread, raises anything. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 100000 };
static double x[N], y[N], z[N];

static void run(int mode, double last) {
  fesetround(mode);
  x[N - 1] = last;
  feclearexcept(FE_ALL_EXCEPT);
  errno = 0;
#pragma scop
  for (int i = 0; i < N; i++) {
    y[i] = 1.0 / x[i];
    z[i] = sqrt(x[i]);
  }
#pragma endscop
  const int flags = fetestexcept(FE_ALL_EXCEPT), error = errno;
  printf("%x %d %a %a\n", flags, error, y[N - 2], z[N - 2]);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = 4;
  run(FE_TONEAREST, 4);
  run(FE_TONEAREST, 0);
  run(FE_TONEAREST, -4);
  x[N - 2] = 3;
  run(FE_UPWARD, 4);
  run(FE_DOWNWARD, 4);
  return 0;
}

/* Terms that && and || skip, and that would do harm. The argument picks the harm. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SEES_FLAGS
#include <fenv.h>
#endif

/* As if another file of the program called it. */
int enable_traps(int exceptions) __asm__("feenableexcept");

enum { n = 400 };

static int are_close(const double *a, const double *b, double *sums) {
  int close = 1;
#pragma scop
  for (int i = 0; i < n; i++) {
    sums[i] = i * 0.5;
    close = close && (a[i] - b[i]) / b[i] < 0.5;
  }
#pragma endscop
  return close;
}

static int any_large(const int *a, const int *b) {
  int found = 0;
#pragma scop
  for (int i = 0; i < n; i++)
    found = found || abs(a[i]) > 9 || a[i] * b[i] + (b[i] << 2) > 1000;
#pragma endscop
  return found;
}

int main(int argc, char **argv) {
  static double a[n], b[n], sums[n];
  static int large[n], whole[n];
  for (int i = 0; i < n; i++) {
    a[i] = i, b[i] = i < 200 ? 64 : 0;
    large[i] = i < 100 ? 1 : i == 100 ? 10 : i % 2 ? INT_MIN : 5, whole[i] = i < 100 ? 2 : INT_MAX;
  }
  const char *harm = argv[argc - 1];
  if (strcmp(harm, "overflow") == 0) return printf("%d\n", any_large(large, whole)) < 0;
  if (strcmp(harm, "bounds") == 0) {
    int *few = memcpy(malloc(101 * sizeof(int)), large, 101 * sizeof(int));
    printf("%d\n", any_large(few, whole));
    free(few);
    return 0;
  }
  if (strcmp(harm, "traps") == 0) enable_traps(~0);
  printf("%d\n", are_close(a, b, sums));
#ifdef SEES_FLAGS
  printf("%d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));
#endif
  return 0;
}

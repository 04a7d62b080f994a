// expect: parallel
// Truth values that are joined over a loop. The last comparison stops at the end of a short text,
// just before memory that cannot be read.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void test(int n, const double *a, const double *b) {
  int close = 5, found = 0, untouched = 7;
  bool any = false, all = true;
#pragma scop
  for (int i = 0; i < n; i++) {
    close = close && fabs(a[i] - b[i]) < 0.5 && a[i] >= 0;
    any = a[i] > 90 || any;
    all &= b[i] < 99;
    if (a[i] == 17)
      found = 3;
    if (a[i] < -1)
      untouched = 0;
  }
#pragma endscop
  printf("%d %d %d %d %d\n", close, any, all, found, untouched);
}

static bool equal(long n, const char *left, const char *right) {
  bool same = true;
#pragma scop
  for (long i = 0; i < n; i++)
    same = same && left[i] == right[i];
#pragma endscop
  return same;
}

int main(void) {
  static double a[1000], b[1000];
  static char text[20000], copy[20000];
  for (int i = 0; i < 1000; i++)
    a[i] = b[i] = i / 10.0;
  b[700] += 1;
  for (int n = 0; n <= 1000; n += 125)
    test(n, a, b);

  const long half = 1 << 16;
  char *pages = mmap(NULL, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + half, half, PROT_NONE);
  memset(text, 'x', sizeof text);
  memset(copy, 'x', sizeof copy);
  copy[19000] = 'y';
  printf("%d %d\n", equal(19000, text, copy), equal(20000, text, copy));
  printf("%d\n", equal(20000, text, strcpy(pages + half - 4, "xxx")));
  return 0;
}

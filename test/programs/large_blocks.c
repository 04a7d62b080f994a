/* For two ranks. Each scene moves one block of over 2 GiB, and prints how many values are wrong.
 * Rows that nothing touches take no memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Row 1 goes to rank 1 on entry, comes to rank 0 for the sum, and goes home on exit. */
static void there_and_back(long m, long a[2][m], long sums[2]) {
#pragma toroid layout(a: block, whole) layout(sums: block)
#pragma scop
  for (int i = 1; i < 2; i++)
    for (long j = 0; j < m; j++) a[i][j] += 5;
  for (int i = 0; i < 1; i++)
    for (long j = 0; j < m; j++) sums[i] += a[i + 1][j] == 3 * j + 5;
#pragma endscop
}

/* With one column, all of `a` is one panel. */
static void product(long m, int p, int n, long a[m][p], long b[p][n], unsigned char c[m][n]) {
#pragma toroid strategy(summa)
#pragma scop
  for (long i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] == b[k][j] * i;
#pragma endscop
}

int main(int argc, char **argv) {
  const long m = (1L << 28) + 1001;
  long *const a = calloc(2 * m, sizeof *a), *const row = a + m;
  for (long j = 0; j < m; j++) row[j] = 3 * j;
  long wrong = 0;
  if (!strcmp(argv[argc - 1], "exchange")) {
    long sums[2] = {0, 0};
    there_and_back(m, (void *)a, sums);
    wrong = m - sums[0];
    for (long j = 0; j < m; j++) wrong += row[j] != 3 * j + 5;
  } else {
    unsigned char *const c = calloc(m, 2);
    product(m, 1, 2, (void *)row, (long[1][2]){{3, 3}}, (void *)c);
    for (long j = 0; j < 2 * m; j++) wrong += c[j] != 1;
  }
  printf("%ld wrong\n", wrong);
}

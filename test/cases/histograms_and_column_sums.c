// expect: parallel
// Reductions into small arrays: of constant and of unknown size, under a condition, and by columns.
#include <stdio.h>
#include <stdlib.h>

#define N 50000

static unsigned char pixel[N];
static int shade[256], table[N][3], positive[3];
static char seen[256];
static double peak[256];

int main(int argc, char **argv) {
  const int n = N - argc;
  int *key = malloc(n * sizeof *key);
  long *count = calloc(40, sizeof *count), sums[3] = {1, 2, 3};
  (void)argv;
  for (int i = 0; i < n; i++) {
    pixel[i] = i * 7 % 201;
    key[i] = i * 13 % 37 - 5;
    for (int j = 0; j < 3; j++)
      table[i][j] = (i + j) % 9 - 4 * j;
  }
#pragma scop
  for (int i = 0; i < n; i++) {
    const double weight = i % 11 * 0.25;
    shade[pixel[i]]++;
    seen[pixel[i]] = 1;
    if (weight > peak[pixel[i]])
      peak[pixel[i]] = weight;
  }
#pragma endscop
#pragma scop
  for (int i = n - 1; i >= 0; i--)
    if (key[i] >= 0)
      count[key[i]] += i;
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++) {
      sums[j] += table[i][j];
      if (table[i][j] > 0)
        positive[j]++;
    }
#pragma endscop
  for (int b = 0; b < 256; b++)
    printf("%d %d %a %ld %ld %d\n", shade[b], seen[b], peak[b], count[b % 40], sums[b % 3], positive[b % 3]);
  return 0;
}

/* For each point, the number of points nearby. A count is exact in any order, so the points may go
   round a ring: try --strategy=ring.
   Usage: all_pairs [n] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 500;
  int *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  int *nearby = malloc(n * sizeof *nearby);
  for (int i = 0; i < n; i++) {
    x[i] = 37 * i % 1009;
    y[i] = i * i % 997;
  }

#pragma scop
  for (int i = 0; i < n; i++) {
    int count = 0;
    for (int j = 0; j < n; j++) {
      const int dx = x[i] - x[j], dy = y[i] - y[j];
      count += dx * dx + dy * dy < 10000;
    }
    nearby[i] = count;
  }
#pragma endscop

  unsigned long hash = 0;
  for (int i = 0; i < n; i++) hash = hash * 1000003 + nearby[i];
  printf("hash: %016lx\n", hash);
}

/* Enters a region recursively, from an OpenMP team, and from a thread that outlives the main one. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 700, ROWS = 3 };
static unsigned data[ROWS][N][N];

static void relax(int n, unsigned a[N][N], int depth) {
  if (depth > 0) relax(n - 100, a, depth - 1);
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] += a[i - 1][j] * 3 + a[i][j - 1] + depth;
#pragma endscop
  if (depth > 0) relax(n - 50, a, depth - 1);
}

static void *finish(void *unused) {
  usleep(100000);
  relax(N, data[0], 1);
  for (int row = 0; row < ROWS; row++) printf("%u\n", data[row][N - 1][N - 1]);
  return unused;
}

int main(void) {
  relax(N, data[0], 3);
#ifdef _OPENMP
#pragma omp parallel for num_threads(ROWS)
#endif
  for (int row = 0; row < ROWS; row++) relax(N, data[row], 1);
  pthread_t last;
  pthread_create(&last, NULL, finish, NULL);
  pthread_exit(NULL);
}

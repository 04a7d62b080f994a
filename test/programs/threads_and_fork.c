#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 200000, THREADS = 3 };
static unsigned data[THREADS][N];

static void *mix(void *row) {
  unsigned *a = row;
  for (int round = 0; round < 10; round++) {
#pragma scop
    for (int i = 0; i < N; i++) a[i] = a[i] * 31 + i;
#pragma endscop
  }
  return NULL;
}

static void show(void) {
  mix(data[0]);
  for (int row = 0; row < THREADS; row++) printf("%u %u\n", data[row][1], data[row][N - 1]);
  fflush(stdout);
}

int main(void) {
  pthread_t threads[THREADS];
  show();
  atexit(show);
  for (int row = 0; row < THREADS; row++) pthread_create(&threads[row], NULL, mix, data[row]);
  for (int row = 0; row < THREADS; row++) pthread_join(threads[row], NULL);
  if (fork() == 0) return 0;
  wait(NULL);
  return 0;
}

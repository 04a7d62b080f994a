// Code between regions that tries to catch an array away from home. The argument picks one way.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define N 4000
#define STEPS 40
#define SWAP(a, b) do { double *held = a; a = b; b = held; } while (0)

static double first[N], second[N], *u = first, *v = second;
static int lengths[N], index_of[N];
static jmp_buf escape;

static void step(int n, double *to, const double *from) {
#pragma scop
  for (int i = 1; i < n - 1; i++)
    to[i] = 0.3 * from[i - 1] + 0.4 * from[i] + 0.3 * from[i + 1] + 0.01;
#pragma endscop
}

static double total(const double *a) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += a[i] * (i % 7 + 1);
  return sum;
}

static void show(void) { printf("%a %a\n", total(first), total(second)); }
static void (*volatile unseen)(void) = show;

static void plain(void) {
  for (int t = 0; t < STEPS; t++) {
    step(N, v, u);
    SWAP(u, v);
    if (t % 10 == 0) printf("step %d\n", t);
  }
}

static void probes(void) {
  double *alias = first + 3000;
  for (int t = 0; t < STEPS && u[N - 9] < 1e9; t++) {
    step(N, v, u);
    printf("%a %a\n", v[N - 5 - t], *alias);
    v[2000 + t] += 1;
    if (t % 2) alias[1] = t; else alias[2]--;
    SWAP(u, v);
  }
}

static void moving_subscript(void) {
  int k = 3000;
  for (int t = 0; t < STEPS; t++) {
    step(N, second, first);
    step(N, first, second);
    if (t % 9 == 1) printf("%a\n", (k += 7, u[k]));
    if (t % 9 == 2) for (k = 3100; k < 3104; k++) first[k] = k;
    if (t % 9 == 3) { double *p = u + 3200; *++p = 5; p[3] = 6; }
    if (t % 9 == 4) memset(v + 3300, 0, 16 * sizeof *v);
    if (t % 9 == 5) printf("%d\n", ((unsigned char *)&u[3400])[9]);
  }
}

static void guarded_subscript(void) {
  const int *missing = NULL;
  int zero = 0;
  for (int t = 0; t < STEPS; t++) {
    step(N, v, u);
    printf("%a\n", missing != NULL ? v[missing[0]] : zero != 0 ? v[N / zero] : 0);
    SWAP(u, v);
  }
}

static void rare_output(void) {
  for (int t = 0; t < STEPS; t++) {
    step(N, v, u);
    SWAP(u, v);
    if (t == 25) unseen();
    else if (t == 30) printf("%a\n", total(u));
  }
}

static double early_return(void) {
  for (int t = 0;; t++) {
    step(N, v, u);
    SWAP(u, v);
    if (t == STEPS) return u[N - 3];
  }
}

static void returns(void) { printf("%a\n", early_return()); }

static void jumps(void) {
  for (int round = 0; round < 2; round++) {
    for (int t = 0;; t++) {
      step(N, v, u);
      SWAP(u, v);
      if (t == STEPS / 2 && round == 0) break;
      if (t == STEPS / 2) goto out;
    }
    unseen();
  }
out:
  unseen();
}

static void long_jump(void) {
  if (setjmp(escape) != 0) return;
  for (int t = 0;; t++) {
    step(N, v, u);
    SWAP(u, v);
    if (t == STEPS) longjmp(escape, 1);
  }
}

static void exits(void) {
  atexit(show);
  for (int t = 0;; t++) {
    step(N, v, u);
    SWAP(u, v);
    if (t == STEPS) exit(0);
  }
}

static void forks(void) {
  for (int t = 0; t < STEPS; t++) {
    step(N, v, u);
    SWAP(u, v);
    if (t == STEPS - 2) {
      fflush(stdout);
      if (fork() == 0) show(), fflush(stdout), _exit(0);
      wait(NULL);
    }
  }
}

// In place, the guard fails. A short call, and windows that grow, move and merge.
static void changing_calls(void) {
  for (int t = 0; t < STEPS; t++) {
    step(40 + t * t * 2, second + t, first + 2 * t);
    step(500, second + 3400, first + 3300);
    step(t % 5 == 0 ? N : 5, t == 20 ? second : first, second);
  }
}

static void short_lives(void) {
  for (int t = 0; t < STEPS; t++) {
    double scratch[N] = {1};
    step(N, scratch, u);
    step(N, u, scratch);
  }
  for (int t = 0; t < STEPS; t++) {
    double *heap = calloc(N, sizeof *heap), few[4] = {1, 2, 3, t};
    step(N, heap, v);
    step(N, v, heap);
    step(4, v + 2000, few);
    step(4, few, v + 3000);
    v[7] += few[1];
    free(heap);
  }
}

// Sizes and subscripts that an earlier region left on another rank.
static void sizes_from_regions(void) {
  for (int t = 0; t < STEPS; t++) {
#pragma scop
    for (int i = 0; i < N; i++) lengths[i] = N - t * 3, index_of[i] = (i + t * 37) % 1000 + t * 50;
#pragma endscop
    const int *picks = index_of;
#pragma scop
    for (int i = 0; i < lengths[N - 1]; i++) v[i] += 0.5 * u[picks[i]];
#pragma endscop
    SWAP(u, v);
  }
}

// The second region cannot be distributed, and the third has other blocks.
static void mixed_regions(void) {
  for (int t = 0; t < STEPS; t++) {
    step(N, second, first);
    if (t % 8 == 7) {
#pragma scop
      for (int i = 1; i < N; i++) second[i] = 0.5 * (second[i] + second[i - 1]);
#pragma endscop
    }
#pragma scop
    for (int i = 0; i < 40; i++)
      for (int j = 0; j < 100; j++) first[i * 100 + j] = second[j * 40 + i];
#pragma endscop
  }
}

static void log_step(int t) { printf("%d\n", t); }
static void (*volatile logger)(int) = log_step;

static void promised(void) {
#pragma toroid data
  for (int t = 0; t < STEPS; t++) {
    step(N, v, u);
    logger(t);
    SWAP(u, v);
    if (t == 17) {
#pragma toroid host
      unseen();
    }
  }
}

static void unpromised(void) {
  for (int t = 0; t < STEPS; t++) {
    step(N, v, u);
    unseen();
    SWAP(u, v);
  }
}

int main(int argc, char **argv) {
#define WAY(name) {#name, name}
  static const struct { const char *name; void (*run)(void); } ways[] = {
      WAY(plain), WAY(probes), WAY(moving_subscript), WAY(guarded_subscript), WAY(rare_output),
      WAY(returns), WAY(jumps), WAY(long_jump), WAY(exits), WAY(forks), WAY(changing_calls),
      WAY(short_lives), WAY(sizes_from_regions), WAY(mixed_regions), WAY(promised), WAY(unpromised)};
  for (int i = 0; i < N; i++) first[i] = second[i] = i * i % 17 / 3.0;
  for (int word = 1; word < argc; word++)
    for (size_t at = 0; at < sizeof ways / sizeof *ways; at++)
      if (strcmp(ways[at].name, argv[word]) == 0) ways[at].run(), show();
  return 0;
}

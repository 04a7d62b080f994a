// expect: parallel
// Pointers that lead nowhere, and that the loops follow only under a flag.
#include <stdio.h>

struct mask {
  double scale, *values;
};
struct grid {
  int n, has_mask;
  double *u;
  const struct mask *mask;
};

static void step(struct grid *g) {
#pragma scop
  for (int i = 0; i < g->n; i++) {
    g->u[i] += i;
    if (g->has_mask) g->u[i] *= g->mask->scale * g->mask->values[i];
  }
#pragma endscop
}

int main(void) {
  static double u[50], values[50] = {[30] = 2};
  const struct mask mask = {1.5, values};
  struct grid unset = {50, 0, u, (const struct mask *)0x4141414141410}, set = {50, 1, u, &mask};
  step(&unset);
  step(&set);
  printf("%g\n", u[30]);
  return 0;
}

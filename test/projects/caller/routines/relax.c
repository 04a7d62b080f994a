#include "weight.h"

#if __STDC_VERSION__ <= 201710L
#error "the target's standard did not reach this file"
#endif

void relax(int n, int steps, double *u) {
#pragma scop
  {
    double v[n];
    for (int t = 0; t < steps; t++) {
      for (int i = BORDER; i < n - BORDER; i++) v[i] = WEIGHT * (u[i - 1] + FACTOR * u[i + 1]);
      for (int i = BORDER; i < n - BORDER; i++) u[i] = v[i];
    }
  }
#pragma endscop
}

#include <plate/smooth.h>

#include "weight.h"

void smooth(int n, int steps, double *u, double *v) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = BORDER; i < n - BORDER; i++) v[i] = WEIGHT * (u[i - 1] + u[i] + u[i + 1]);
    for (int i = BORDER; i < n - BORDER; i++) u[i] = v[i];
  }
#pragma endscop
}

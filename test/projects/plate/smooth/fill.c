#include <plate/smooth.h>

void fill(int n, double *u) {
  for (int i = 0; i < n; i++) u[i] = i * i % 17;
}

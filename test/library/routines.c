/* Routines for driver.cpp, which also calls them as they stand. */
#include <stddef.h>

#define PRODUCT(a, b, c)                \
  for (int i = 0; i < n; i++)           \
    for (int j = 0; j < n; j++) {       \
      c[i * n + j] = 0;                 \
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; \
    }

void integers(int n, const int *a, const int *b, int *c) {
#pragma scop
  PRODUCT(a, b, c)
#pragma endscop
}

void shifted(int n, const int *a, const int *b, int *c) {
#pragma toroid strategy(cannon)
#pragma scop
  PRODUCT(a, b, c)
#pragma endscop
}

void ordered(int n, const double *a, const double *b, double *c) {
#pragma scop
  PRODUCT(a, b, c)
#pragma endscop
}

void reassociated(int n, const double *a, const double *b, double *c) {
#pragma toroid reassociate
#pragma scop
  PRODUCT(a, b, c)
#pragma endscop
}

/* Y = L (X R) */
void two_sided(int n, const int *L, const int *X, const int *R, int *Y) {
#pragma toroid strategy(cannon)
#pragma scop
  {
    int Z[n][n];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        Z[i][j] = 0;
        for (int k = 0; k < n; k++) Z[i][j] += X[i * n + k] * R[k * n + j];
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        Y[i * n + j] = 0;
        for (int k = 0; k < n; k++) Y[i * n + j] += L[i * n + k] * Z[k][j];
      }
  }
#pragma endscop
}

static const double weight[3] = {0.25, 0.5, 0.125};

/* A recurrence, a transpose, a global table and a scalar result. */
double sweep(int n, double scale, const double *a, const double *b, double *c) {
  double most = 0;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = scale * a[j * n + i] + weight[i % 3] * b[i * n + j];
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) c[i * n + j] += 0.5 * c[(i - 1) * n + j] - 0.25 * c[i * n + j - 1];
#pragma endscop
  scale *= 2;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) most = scale * c[i * n + j] > most ? scale * c[i * n + j] : most;
#pragma endscop
  return most;
}

void smooth(int n, int steps, double *u, double *v) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) u[i * n + j] = v[i * n + j];
  }
#pragma endscop
}

struct particle { float mass; int label; double place; };

void push(int n, struct particle *particles, double **table) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) particles[i].place += particles[i].mass * table[i][j];
#pragma endscop
}

/* The routines that scaling.c times. Each stencil has the same plan on one rank as on many. */

void multiply(int n, const double A[n][n], const double B[n][n], double C[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
#pragma endscop
}

void plate(int n, int steps, double u[n][n], double v[n][n]) {
#pragma toroid strategy(exchange)
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = u[i][j] + 0.1 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = v[i][j] + 0.1 * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1] - 4 * v[i][j]);
  }
#pragma endscop
}

#define RELAX(to, from)                                                                        \
  for (int i = 1; i < n - 1; i++)                                                              \
    for (int j = 1; j < m - 1; j++)                                                            \
      for (int k = 1; k < p - 1; k++)                                                          \
        to[i][j][k] = from[i][j][k] + 0.1 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] + \
                                             from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1] - 6 * from[i][j][k]);

void solid(int n, int m, int p, int steps, double u[n][m][p], double v[n][m][p]) {
#pragma toroid strategy(exchange)
#pragma scop
  for (int t = 0; t < steps; t++) {
    RELAX(v, u)
    RELAX(u, v)
  }
#pragma endscop
}

#define PRODUCT(c, a, b)                                        \
  for (int i = 0; i < n; i++)                                   \
    for (int j = 0; j < n; j++) {                               \
      c[i][j] = 0;                                              \
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j]; \
    }

void cannon(int n, const int A[n][n], const int B[n][n], int C[n][n]) {
#pragma toroid strategy(cannon)
#pragma scop
  PRODUCT(C, A, B)
#pragma endscop
}

void two_sided(int n, const int L[n][n], const int X[n][n], const int R[n][n], int Y[n][n]) {
#pragma toroid strategy(cannon)
#pragma scop
  {
    int Z[n][n];
    PRODUCT(Z, X, R)
    PRODUCT(Y, L, Z)
  }
#pragma endscop
}

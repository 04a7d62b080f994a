/* Factors many banded systems and solves each for several right-hand sides, as the NAS kernel does.
   A[L][d][j] is entry (j, j - d) of system L. The partition is L in all nine statements; the solve
   alone, in the second region, also splits by right-hand side.
   Usage: banded_cholesky [n] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

#define SOLVE                                                                          \
  for (int r = 0; r < sides; r++) {                                                    \
    for (int k = 0; k < n; k++) {                                                      \
      for (int L = 0; L < systems; L++) B[r][L][k] *= A[L][0][k];                      \
      for (int d = 1; d <= MIN(band, n - 1 - k); d++)                                  \
        for (int L = 0; L < systems; L++) B[r][L][k + d] -= A[L][d][k + d] * B[r][L][k]; \
    }                                                                                  \
    for (int k = n - 1; k >= 0; k--) {                                                 \
      for (int L = 0; L < systems; L++) B[r][L][k] *= A[L][0][k];                      \
      for (int d = 1; d <= MIN(band, k); d++)                                          \
        for (int L = 0; L < systems; L++) B[r][L][k - d] -= A[L][d][k] * B[r][L][k];   \
    }                                                                                  \
  }

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 40;
  const int systems = n + 3, band = n / 8 + 2, sides = n / 4 + 1;
  double (*A)[band + 1][n] = malloc(sizeof(double[systems][band + 1][n]));
  double (*B)[systems][n] = malloc(sizeof(double[sides][systems][n]));
  double *tolerance = malloc(sizeof(double[systems]));
  for (int L = 0; L < systems; L++)
    for (int j = 0; j < n; j++) {
      for (int d = 0; d <= band; d++) A[L][d][j] = d == 0 ? 2.0 * band + L : -1.0 / (d + j + L + 1);
      for (int r = 0; r < sides; r++) B[r][L][j] = 1.0 / (r + j + 1) + L;
    }

#pragma scop
  for (int j = 0; j < n; j++) {
    for (int d = MIN(band, j); d >= 1; d--) {
      for (int e = MIN(band, j) - d; e >= 1; e--)
        for (int L = 0; L < systems; L++) A[L][d][j] -= A[L][e][j - d] * A[L][d + e][j];
      for (int L = 0; L < systems; L++) A[L][d][j] *= A[L][0][j - d];
    }
    for (int L = 0; L < systems; L++) tolerance[L] = 1e-13 * A[L][0][j];
    for (int d = MIN(band, j); d >= 1; d--)
      for (int L = 0; L < systems; L++) A[L][0][j] -= A[L][d][j] * A[L][d][j];
    for (int L = 0; L < systems; L++) A[L][0][j] = 1.0 / sqrt(fabs(tolerance[L] + A[L][0][j]));
  }
  SOLVE
#pragma endscop

#pragma scop
  SOLVE
#pragma endscop

  for (int r = 0; r < sides; r++)
    for (int L = 0; L < systems; L++)
      for (int j = 0; j < n; j++) printf("%a %a\n", B[r][L][j], tolerance[L]);
  free(A);
  free(B);
  free(tolerance);
  return 0;
}

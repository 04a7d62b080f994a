/* The covariances of n measurements of m quantities.  Usage: gram_matrix [m [n]] */
#include "timed.h"

static void covariances(int n, int m, double x[n][m], double mean[m], double c[m][m]) {
#pragma scop
  for (int p = 0; p < m; p++) {
    double sum = 0;
    for (int s = 0; s < n; s++) sum += x[s][p];
    mean[p] = sum / n;
  }
  for (int s = 0; s < n; s++)
    for (int p = 0; p < m; p++) x[s][p] -= mean[p];
  for (int p = 0; p < m; p++)
    for (int q = 0; q <= p; q++) {
      double sum = 0;
      for (int s = 0; s < n; s++) sum += x[s][p] * x[s][q];
      c[p][q] = c[q][p] = sum / (n - 1);
    }
#pragma endscop
}

int main(int argc, char **argv) {
  const int m = argc > 1 ? atoi(argv[1]) : 1100, n = argc > 2 ? atoi(argv[2]) : 1300;
  double *x = random_doubles((size_t)n * m), *mean = random_doubles(m), *c = random_doubles((size_t)m * m);
  TIMED(covariances(n, m, (void *)x, mean, (void *)c));
  print_digest(c, (size_t)m * m);
}

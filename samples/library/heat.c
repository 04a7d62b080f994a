#include <math.h>

/* Lets heat spread through a plate, and returns the largest change in the last step. */
double diffuse(int n, int steps, double u[n][n]) {
  double change = 0;
#pragma scop
  {
    double v[n][n];
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
          if (t == steps - 1) change = fmax(change, fabs(v[i][j] - u[i][j]));
          u[i][j] = v[i][j];
        }
    }
  }
#pragma endscop
  return change;
}

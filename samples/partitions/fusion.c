/* A producer and its consumer. The partition is i and k, which fuses the loops.
   Usage: fusion [n] */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 40;
  double *A = malloc(sizeof(double[n + 1]));
  double *B = malloc(sizeof(double[n + 1]));
  double *T = malloc(sizeof(double[n + 1]));
  double *C = malloc(sizeof(double[n + 1]));
  for (int i = 0; i <= n; i++) {
    A[i] = 1.0 / (i + 2);
    B[i] = 1.0 / (i + 3);
    T[i] = 1.0 / (i + 4);
    C[i] = 1.0 / (i + 5);
  }

#pragma scop
  for (int i = 1; i <= n; i++) T[i] = A[i] + B[i];
  for (int k = 1; k <= n; k++) C[k] = T[k] * T[k];
#pragma endscop

  for (int i = 1; i <= n; i++)
    printf("%a %a\n", T[i], C[i]);
  free(A);
  free(B);
  free(T);
  free(C);
  return 0;
}

/* C += A B for matrices that are stored by columns, as ScaLAPACK's are. */
void multiply(int m, int n, int p, const double A[p][m], const double B[n][p], double C[n][m]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int k = 0; k < p; k++)
      for (int i = 0; i < m; i++)
        C[j][i] += A[k][i] * B[j][k];
#pragma endscop
}

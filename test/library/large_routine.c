void mark(int n, long m, const long a[n][m], char right[n][m]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (long j = 0; j < m; j++) right[i][j] = a[i][j] == 3 * j;
#pragma endscop
}

// expect: parallel
// Loops that step several counters or pointers at once, and a `while` that counts.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

int main(int argc, char**) {
  const int n = 26 + argc;
  std::vector<std::vector<double>> a(n, std::vector<double>(n)), b = a;
  std::vector<double> x(n), y(n), flat(n * n);
  for (int i = 0; i < n * n; ++i) x[i % n] = flat[i] = a[i / n][i % n] = 1.0 / (1 + i % 11);

#pragma scop
  for (int i = 0; i < n; ++i) {
    y[i] = std::inner_product(a[i].begin(), a[i].end(), x.begin(), 0.0);
    std::transform(a[i].begin(), a[i].end(), b[i].begin(), [&](double value) { return value * y[i]; });
  }
#pragma endscop

  int low = 0, high = 0;
#pragma scop
  for (int i = 0; i < n; ++i)
    for (low = 0, high = n - 1; low < high; ++low, --high) std::swap(flat[i * n + low], flat[i * n + high]);
#pragma endscop

#pragma scop
  for (int i = 0; i < n; ++i) {
    double* to = b[i].data();
    for (int j = 1; j < n - 2; j += 2, to += 2) *to += j * a[i][j];
    for (const double *from = &a[i][n - 1], *end = &a[i][1]; from > end; from -= 2) y[i] -= *from;
    int k = n - 1;
    while (k >= i) {
      y[i] += b[i][k];
      k--;
    }
  }
#pragma endscop

  for (int i = 0; i < n * n; ++i) std::printf("%a %a %a\n", b[i / n][i % n], flat[i], y[i % n]);
  std::printf("%d %d\n", low, high);
}

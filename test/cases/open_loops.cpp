// expect: parallel
// Loops without a trip count inside the loops that are distributed.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

static int escape(double re, double im, int limit) {
  double x = 0, y = 0;
  for (int k = 0; k < limit; ++k) {
    if (x * x + y * y > 4) return k;
    const double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  return -1;
}

static unsigned divisor(unsigned a, unsigned b) {
  while (b != 0) {
    const unsigned rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

int main(int argc, char**) {
  const int n = 22 + argc, m = 30 + argc;
  std::vector<int> picture(n * m), steps(n);
  std::vector<double> root(n), level(n);
  static double knots[16];
  for (int at = 0; at < 16; ++at) knots[at] = 0.1 * at * at;

#pragma scop
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      picture[i * m + j] = escape(j / 10.0 - 2, i / 11.0 - 1, 50) + 100 * divisor(i + 6, j);
#pragma endscop

  int k = 0;
  double x = 0;
#pragma scop
  for (int i = 0; i < n; ++i) {
    x = i + 1;
    for (k = 0; k < 6; k++) {
      const double change = (x * x - i) / (2 * x);
      if (k % 4 == 3) continue;
      x -= change;
      if (std::fabs(change) < 1e-2) break;
    }
    root[i] = x + k;
  }
#pragma endscop

#pragma scop
  for (int i = 0; i < n; ++i) {
    int low = 0, high = 15;
    do {
      const int middle = (low + high) / 2;
      if (knots[middle] <= i) low = middle; else high = middle;
    } while (high - low > 1);
    level[i] = std::min({knots[high] - i, i - knots[low], 0.7});

    long value = i + 1;
    for (;;) {
      switch (value % 2) {
        case 0: value /= 2; break;
        default:
          if (value == 1) value = -1; else value = 3 * value + 1;
      }
      if (value < 0) break;
      ++steps[i];
    }
    steps[i] = std::max({steps[i], 3, i - 9, low, high - 4, 2 * i - 30, i % 7});
  }
#pragma endscop

  for (const int value : picture) std::printf("%d ", value);
  for (int i = 0; i < n; ++i) std::printf("%a %a %d\n", root[i], level[i], steps[i]);
  std::printf("%d %a\n", k, x);
}

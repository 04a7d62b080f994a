// expect: parallel
// Bounds that each row gives for itself. The second call of each function has a jagged row.
#include <cstdio>
#include <vector>

using Rows = std::vector<std::vector<double>>;

struct Strip {
  float* cells;
  int length;
};

static void smooth(Rows& out, const Rows& in) {
#pragma scop
  for (std::size_t i = 1; i < in.size(); ++i) {
    const std::size_t width = in[i].size();
    for (std::size_t j = 0; j < width; ++j) out[i][j] = in[i - 1][j] + 0.5 * in[i][width - 1 - j];
  }
#pragma endscop
}

static void scale(Rows& rows) {
#pragma scop
  for (auto& row : rows)
    for (double& x : row) x = 1.5 * x + 1;
#pragma endscop
}

static void spread(std::vector<double>& y, const std::vector<std::vector<int>>& neighbours,
                   const std::vector<double>& x) {
#pragma scop
  for (std::size_t i = 0; i < y.size(); ++i)
    for (const int j : neighbours[i]) y[i] += x[j];
#pragma endscop
}

static void number(Strip* strips, int count) {
#pragma scop
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < strips[i].length; ++j) strips[i].cells[j] += i - 0.25f * j;
#pragma endscop
}

int main() {
  const int n = 13;
  Rows a(n, std::vector<double>(9)), b = a, none;
  std::vector<std::vector<int>> neighbours;
  std::vector<double> x(n), y(n);
  std::vector<float> cells(n * 8);
  std::vector<Strip> strips;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < 9; ++j) a[i][j] = (i * 7 + j) % 11 / 3.0;
    neighbours.push_back({i * 5 % n, (i + 1) % n});
    x[i] = 1.0 / (i + 1);
    strips.push_back({&cells[i * 8], 7});
  }
  for (int call = 0; call < 2; ++call) {
    smooth(b, a);
    scale(b);
    scale(none);
    spread(y, neighbours, x);
    number(strips.data(), n);
    a.back().pop_back();
    b[4].push_back(2);
    neighbours[3].clear();
    strips[5].length = 8;
  }
  for (const auto& row : b)
    for (const double value : row) std::printf("%a ", value);
  for (const double value : y) std::printf("%a ", value);
  for (const float value : cells) std::printf("%a ", value);
}

// expect: parallel
// References and pointers that a condition chooses stay references: they see later writes. Structs
// are copied whole, even when one of their members says where from or where to.
#include <algorithm>
#include <cstdio>
#include <tuple>

constexpr int kN = 40;
struct Point {
  double x, y;
  Point& operator*=(const double& factor) {
    x *= factor;
    y *= factor;
    return *this;
  }
  double& operator[](int axis) { return axis == 0 ? x : y; }
};
struct Link {
  int next;
  double weight;
};
struct Cell {
  double re, im;
};

static double a[kN], b[kN], c[kN];
static Point points[kN];
static Link links[kN][4];

static void show() {
  double sum = 0;
  for (int i = 0; i < kN; i++) {
    sum = sum * 0.9 + a[i] + 2 * b[i] + 3 * c[i] + points[i].y + links[i][0].weight + links[i][1].weight;
    a[i] = i * 7 % 11, b[i] = i * 3 % 7, points[i] = {a[i], b[i]};
    for (int j = 0; j < 4; j++) links[i][j] = {(i + j) % 4, i + j * 0.25};
  }
  std::printf("%a\n", sum);
}

static double& wrapped(double* values, int i, int n) {
  if (i < 0) {
    i += n;
    return values[i];
  }
  return values[i];
}

static double limited(int kind, double x) {
  switch (kind) {
    case 0: return x;
    case 1: {
      const double square = x * x;
      x = square;
    }
      [[fallthrough]];
    case 2: x += 1; break;
    default: x = -x; break;
    case 4:
    case 7: x = 9;
  }
  return 2 * x;
}

struct Padding {
  long unused = 0;
};
template <typename Derived>
struct Function {
  double at(int i) const { return static_cast<const Derived*>(this)->value(i) + shift; }
  double shift = 1;
};
struct Line : Padding, Function<Line> {
  double value(int i) const { return slope * i; }
  double slope = 3;
};

static void rotate(int rows, int width, Cell* cells) {
#pragma scop
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < width; j++) cells[i * width + j] = {-cells[i * width + j].im, cells[i * width + j].re};
#pragma endscop
}

int main(int argc, char**) {
  const int n = kN - 1 + argc;
  show();
#pragma scop
  for (int i = 0; i < n; i++) {
    const double& larger = std::max(a[i], b[i]);
    const double* smaller = a[i] < b[i] ? &a[i] : &b[i];
    a[i] = -1;
    (i % 3 == 0 ? b[i] : a[i]) += 5;
    c[i] = larger + 100 * *smaller;
    points[i][i % 2] += std::max(points[i].x, points[i].y);
    points[i] *= std::max(points[i].x, points[i].y);
  }
#pragma endscop
  show();
#pragma scop
  for (int t = 0; t < n / 8; t++) {
    const double* from = t % 2 ? a : b;
    double* to = t % 2 ? b : a;
    for (int i = 1; i < n - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / 2;
  }
#pragma endscop
  show();
#pragma scop
  for (int i = 0; i < n; i++) {
    links[i][0] = links[i][links[i][0].next];
    links[i][links[i][1].next] = Link{3, 99};
    int order[3] = {1, 2, 0};
    int last;
    last = order[order[0] - 1] = i % 3 + 1;
    c[i] = last;
  }
#pragma endscop
  show();
  const Line line;
#pragma scop
  for (int i = 0; i < n; i++) {
    auto& [x, y] = points[i];
    const auto [near, far] = std::make_tuple(wrapped(a, i - 3, n), line.at(i));
    y += limited(i % 9, near) + limited(int(b[i]), far);
    switch (int(x)) {
      case 1: continue;
      case 2: b[i] = 0;
    }
    c[i] = y;
  }
#pragma endscop
  show();
  Cell cells[kN];
  for (int i = 0; i < kN; i++) cells[i] = {a[i], b[i]};
  rotate(n / 5, 5, cells);
  std::printf("%a %a\n", cells[7].re, cells[38].im);
}

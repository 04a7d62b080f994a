// expect: parallel
// Regions in member functions, with a small vector class, a view passed by value, iterators and swaps.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

struct Point {
  double x = 0, y = 0;
  Point operator-(const Point& other) const { return {x - other.x, y - other.y}; }
  Point& operator+=(Point other) {
    x += other.x;
    y += other.y;
    return *this;
  }
  double length() const { return std::sqrt(x * x + y * y); }
};
static Point operator*(double factor, const Point& point) { return Point{factor * point.x, factor * point.y}; }

struct View {
  float* data;
  std::size_t pitch;
  float* operator[](std::size_t row) const { return data + row * pitch; }
};
static float clamped(View view, std::size_t i, std::size_t j) { return std::clamp(view[i][j], 0.5f, 2.0f); }

template <typename Real>
class System {
 public:
  explicit System(std::size_t n) : where_(n), force_(n), mass_(new Real[n]) {
    for (std::size_t i = 0; i < n; ++i) where_[i] = {i / 3.0, 1.0 / (i + 1)}, mass_[i] = Real(1 + i % 3);
  }
  void pull();
  void print() const {
    for (const Point& force : force_) std::printf("%a %a\n", force.x, force.y);
  }

 private:
  std::vector<Point> where_, force_;
  std::unique_ptr<Real[]> mass_;
  static constexpr double kSoftening = 0.01;
};

template <typename Number>
void System<Number>::pull() {
#pragma scop
  for (std::size_t i = 0; i < where_.size(); ++i) {
    Point sum;
    for (std::size_t j = 0; j < where_.size(); ++j) {
      if (i == j) continue;
      const Point apart = where_[j] - where_[i];
      sum += mass_[j] / (apart.length() + kSoftening) * apart;
    }
    force_[i] = sum;
  }
#pragma endscop
}

int main() {
  System<float> light(19);
  System<double> heavy(11);
  light.pull();
  heavy.pull();
  light.print();
  heavy.print();

  std::vector<float> image(12 * 12), copy(12 * 12);
  for (int i = 0; i < 144; ++i) image[i] = i % 17 / 5.0f;
  const View in{image.data(), 12}, out{copy.data(), 12};
#pragma scop
  for (std::size_t i = 0; i < 12; ++i)
    for (std::size_t j = 0; j < 12; ++j) out[i][j] = clamped(in, j, i);
  for (std::size_t i = 0; i < 12; ++i)
    for (std::size_t j = 0; j < i; ++j) std::swap(out[i][j], out[j][i]);
#pragma endscop
#pragma scop
  for (auto it = image.begin(); it != image.end(); it++) *it = std::pow(*it, 2) + std::abs(*it - 1);
#pragma endscop
  for (int i = 0; i < 144; ++i) std::printf("%a %a\n", image[i], copy[i]);
}

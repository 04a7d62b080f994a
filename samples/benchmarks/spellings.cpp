// The kernels of matmul.c and heat2d.c, on arrays as C++ programs spell them.
// Usage: spellings product|heat matrix|nested|rows [n]
#include <string>
#include <vector>

#include "timed.h"

class Matrix {
 public:
  explicit Matrix(std::size_t n) : n_(n), values_(n * n) {}
  double* operator[](std::size_t row) { return values_.data() + row * n_; }

 private:
  std::size_t n_;
  std::vector<double> values_;
};

template <typename Array>
__attribute__((noinline)) void product(int n, Array& a, Array& b, Array& c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
#pragma endscop
}

template <typename Array>
__attribute__((noinline)) void heat(int n, int steps, Array& u, Array& v) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) v[i][j] = 0.2 * (u[i][j] + u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) u[i][j] = 0.2 * (v[i][j] + v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]);
  }
#pragma endscop
}

template <typename Make>
void run(bool is_product, int n, const Make& make) {
  auto a = make(), b = make(), c = make();
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = uniform(), b[i][j] = uniform(), c[i][j] = uniform();
  TIMED(is_product ? product(n, a, b, c) : heat(n, 100, c, b));
  for (int i = 0; i < n; i += n / 4 + 1) print_digest(&c[i][0], n);
}

int main(int argc, char** argv) {
  const bool is_product = argc < 2 || argv[1] == std::string("product");
  const std::string spelling = argc > 2 ? argv[2] : "matrix";
  const int n = argc > 3 ? std::atoi(argv[3]) : is_product ? 1100 : 3000;
  if (spelling == "matrix") run(is_product, n, [&] { return Matrix(n); });
  if (spelling == "nested") run(is_product, n, [&] { return std::vector(n, std::vector<double>(n)); });
  if (spelling == "rows")
    run(is_product, n, [&] {
      double** rows = new double*[n];
      for (int i = 0; i < n; i++) rows[i] = new double[n];
      return rows;
    });
}

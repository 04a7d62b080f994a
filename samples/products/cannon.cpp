// A matrix product modulo 2^32. Integer sums are exact in any order, so toroid may rotate them
// round a torus: try --strategy=cannon.
// Usage: cannon [n]
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

class Matrix {
 public:
  explicit Matrix(int n) : n_(n), data_(static_cast<std::size_t>(n) * n) {}
  unsigned& operator()(int i, int j) { return data_[i * n_ + j]; }
  unsigned operator()(int i, int j) const { return data_[i * n_ + j]; }

 private:
  int n_;
  std::vector<unsigned> data_;
};

static void multiply(int n, const Matrix& a, const Matrix& b, Matrix& c) {
#pragma scop
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      c(i, j) = 0;
      for (int k = 0; k < n; ++k) c(i, j) += a(i, k) * b(k, j);
    }
#pragma endscop
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 60;
  Matrix a(n), b(n), c(n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      a(i, j) = 2654435761U * i + j;
      b(i, j) = 40503U * j * j - i;
    }

  const auto start = std::chrono::steady_clock::now();
  multiply(n, a, b, c);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "seconds: %.6f\n", elapsed.count());

  unsigned long hash = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) hash = hash * 1000003 + c(i, j);
  std::printf("hash: %016lx\n", hash);
}

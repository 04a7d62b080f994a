// As resident.c, with objects that own their arrays.
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

constexpr int kSize = 4000, kSteps = 40;
using Vector = std::vector<double>;

struct Field {
  Vector cells = Vector(kSize, 1.5), spare;
  int age = 0;
  double& operator[](int i) { return cells[i]; }
  double operator[](int i) const { return cells[i]; }
};

static void show(const Vector& cells) {
  double sum = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) sum += cells[i] * static_cast<double>(i % 7 + 1);
  std::printf("%a\n", sum);
}

static void step(double* to, const double* from) {
#pragma scop
  for (int i = 1; i < kSize - 1; ++i) to[i] = 0.3 * from[i - 1] + 0.6 * from[i + 1] + 0.001 * i;
#pragma endscop
}

static Field u, v;

class Solver {
 public:
  void run() {
    while (count_ < kSteps) advance();
    show(now_.cells);
  }

 private:
  void advance() {
    step(next_.cells.data(), now_.cells.data());
    std::swap(now_, next_);
    std::cout << std::setw(4) << ++count_ << " " << std::hexfloat << now_[kSize - 4] << std::endl;
  }

  Field now_, next_;
  int count_ = 0;
};

static void swaps_through(Field& left, Field& right) {
  for (int t = 0; t < kSteps; ++t) {
    step(&right[0], &left[0]);
    assert(left.age >= 0);
    std::swap(left, right);
    left.cells.swap(right.cells);
    std::swap(left.cells, right.cells);
  }
}

static void unique_pointers() {
  auto a = std::make_unique<double[]>(kSize), b = std::make_unique<double[]>(kSize);
  const auto advance = [&] { step(b.get(), a.get()); };
  for (int t = 0; t < kSteps; ++t) {
    advance();
    std::swap(a, b);
  }
  std::copy_n(a.get(), kSize, u.cells.begin());
}

static void rows() {
  std::vector<Vector> a(40, Vector(100, 1)), b = a;
  for (int t = 0; t < kSteps; ++t) {
#pragma scop
    for (int i = 1; i < 39; ++i)
      for (int j = 1; j < 99; ++j) b[i][j] = 0.3 * (a[i - 1][j] + a[i + 1][j] + a[i][j + 1]) + 0.01 * j;
#pragma endscop
    a.swap(b);
    if (t == 20) a[5].swap(a[35]);
  }
  for (const Vector& row : a) show(row);
}

/// Its swap copies, and so frees one array and reads the other.
struct Copied {
  Vector cells = Vector(kSize, 2.5);
  Copied() = default;
  Copied(const Copied&) = default;
  Copied& operator=(const Copied&) = default;
};

static void false_swaps() {
  Copied a, b;
  for (int t = 0; t < kSteps; ++t) {
    step(b.cells.data(), a.cells.data());
    step(v.cells.data(), u.cells.data());
    if (t % 5 == 0) std::swap(a, b);
    if (t % 5 == 1) u.cells = v.cells;
    if (t % 5 == 2) {
      u = std::move(v);
      v = Field();
    }
    if (t % 5 == 3) v.cells.reserve(v.cells.capacity() + 1);
  }
  show(a.cells);
}

struct Witness {
  ~Witness() { show(v.cells); }
};

static void destructors() {
  for (int t = 0; t < kSteps; ++t) {
    const Witness witness;
    step(v.cells.data(), u.cells.data());
    step(u.cells.data(), v.cells.data());
  }
  for (int t = 0; t < kSteps; ++t) {
    step(v.cells.data(), u.cells.data());
    if (t % 3 == 0) Witness();
    if (t % 3 == 1) {
      const Witness inner;
    }
    std::swap(u, v);
  }
}

static void unwinding() {
  try {
    const Witness witness;
    for (int t = 0;; ++t) {
      step(v.cells.data(), u.cells.data());
      if (t == kSteps) throw std::runtime_error("enough");
      std::swap(u, v);
    }
  } catch (const std::exception&) {
    show(u.cells);
  }
}

static void promised_unwinding() {
  const std::function<void(int)> check = [](int t) {
    if (t == kSteps) throw t;
  };
  try {
    const Witness witness;
#pragma toroid data
    for (int t = 0;; ++t) {
      step(v.cells.data(), u.cells.data());
      check(t);
      std::swap(u, v);
    }
  } catch (int) {
    show(u.cells);
  }
}

static double step_and_peek() {
  step(v.cells.data(), u.cells.data());
  return v[kSize - 2];
}

static void operands() {
  double& watched = v[kSize - 7];
  const auto peek = [&watched] { return watched; };
  for (int t = 0; t < kSteps; ++t) {
    u[kSize - 3] = step_and_peek();
    step(u.cells.data(), v.cells.data());
  }
  for (int t = 0; step_and_peek() < 1e9 && t < kSteps; ++t) {
    std::printf("%a\n", t % 2 == 0 ? watched : peek());
    step(u.cells.data(), v.cells.data());
  }
}

struct Proxy {
  double* cell;
  operator double&() const { return *cell; }
  union {
    double tail[40];
    long bits : 9;
  };
};

static double defaults[kSize];
static double with_default(double value = defaults[kSize - 2]) { return value; }

// Lvalues whose text means something else where the statement stands.
static void misleading_text() {
  const Proxy proxy{&v[kSize - 5], {}};
  for (int t = 0; t < kSteps; ++t) {
    step(v.cells.data(), u.cells.data());
    step(defaults, v.cells.data());
    const int defaults = t;
    if (t % 3 == 0) std::printf("%a %ld\n", 2 * proxy, static_cast<long>(proxy.bits));
    if (t % 3 == 1) std::printf("%a %d\n", with_default(), defaults);
    std::swap(u, v);
  }
}

static void directives() {
  static double a[2][2][kSize], b[2][2][kSize];
#pragma omp parallel for collapse(2)
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j) {
      for (int t = 0; t < kSteps; ++t) step(a[i][j], b[i][j]), step(b[i][j], a[i][j]);
    }
#pragma omp parallel num_threads(2)
  for (int t = 0; t < 4; ++t) {
#pragma omp master
    step(a[0][0], b[0][0]), step(b[0][0], a[0][0]);
#pragma omp barrier
#pragma omp single
    u[t] = a[0][0][kSize - 2] + b[1][1][kSize - 2];
  }
}

static void threads() {
  Field a, b;
  std::thread other([&] { swaps_through(a, b); });
  swaps_through(u, v);
  other.join();
  show(a.cells);
}

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> ways{
      {"members", [] { Solver().run(); }},
      {"swaps", [] { swaps_through(u, v); }},
      {"self_swaps", [] { swaps_through(u, u); }},
      {"unique_pointers", unique_pointers},
      {"rows", rows},
      {"false_swaps", false_swaps},
      {"destructors", destructors},
      {"unwinding", unwinding},
      {"promised_unwinding", promised_unwinding},
      {"operands", operands},
      {"misleading_text", misleading_text},
      {"directives", directives},
      {"threads", threads}};
  for (int word = 1; word < argc; ++word) {
    ways.at(argv[word])();
    show(u.cells);
    show(v.cells);
  }
}

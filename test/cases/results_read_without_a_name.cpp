// expect: parallel
// What a region writes may be read by code that never names the variable: a destructor, a cleanup
// function, or whoever kept a constructor's `this`. A capture may have effects, and a table that the
// region declares hides a global.
#include <cstdio>

constexpr int kN = 40;
static double a[kN], c[kN];
double weights[3] = {7, 8, 9};

struct Report {
  double last = 0, all[kN] = {};
  ~Report() { std::printf("%g %g\n", last, all[30]); }
};

struct Registered {
  static const Registered* latest;
  double all[kN] = {};
  Registered() { latest = this; }
};
const Registered* Registered::latest;

static void show(const int* value) { std::printf("%d\n", *value); }

static double sign(int j) {
  static constexpr double kSigns[2] = {1, -1};
  return kSigns[j % 2];
}

int main(int argc, char**) {
  const int n = kN - 1 + argc;
  for (int i = 0; i < n; i++) a[i] = i * 7 % 11;
  Report report;
  Registered registered;
  __attribute__((cleanup(show))) int last = 0;
  int captures = 0;
#pragma scop
  for (int i = 1; i < n - 1; i++) {
    static const double weights[3] = {0.25, 0.5, 0.25};
    const auto twice = [count = captures++](double x) { return 2 * x; };
    for (int j = 0; j < 3; j++) c[i] += sign(j) * weights[j] * twice(a[i + j - 1]);
    report.last = report.all[i] = a[i];
    registered.all[i] = -a[i];
    last = i;
  }
#pragma endscop
  std::printf("%g %g %d\n", c[9], Registered::latest->all[30], captures);
}

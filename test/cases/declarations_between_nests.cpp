// expect: parallel
// Names that are declared between the nests of a region, and used after it.
#include <cstdio>
#include <vector>

template <typename T>
static T run(int n) {
  std::vector<T> a(n);
#pragma scop
  for (int i = 0; i < n; ++i) a[i] = T(i % 7) / 2;
  const T middle = a[n / 2];
  T largest = 0, unused_later = 3;
  largest += unused_later;
  std::vector<T> b(n);
  for (int i = 0; i < n; ++i) b[i] = a[i] * middle + unused_later;
  T step = 2;
  for (int i = 0; i < n; ++i) largest = b[i] * step > largest ? b[i] * step : largest;
  const T result = largest + middle;
#pragma endscop
  return result + b[1] + middle;
}

int main() { std::printf("%a %d\n", run<double>(37), run<int>(23)); }

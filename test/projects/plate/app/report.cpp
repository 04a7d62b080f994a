#include <cstdio>
#include <vector>

void report(const std::vector<double>& values) {
  for (const double value : values) std::printf("%a\n", value);
}

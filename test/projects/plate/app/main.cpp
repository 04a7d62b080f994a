#include <plate/smooth.h>

#include <plate/scale.hpp>

void report(const std::vector<double>& values);

int main() {
  const int n = 12 * banner_width();
  std::vector<double> u(n), v(n);
  fill(n, u.data());
  smooth(n, 4, u.data(), v.data());
  scale(u, 3.0);
  report(u);
}

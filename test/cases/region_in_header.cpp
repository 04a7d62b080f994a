// expect: parallel
// A template in a header that is included twice, used with three kinds of grid.
#include <array>
#include <cstdio>
#include <vector>

#include "headers/scale.h"
#include "headers/again.h"

int main() {
  static double plain[kRows][kColumns];
  std::array<std::array<float, kColumns>, kRows> fixed{};
  std::vector<std::vector<double>> nested(kRows, std::vector<double>(kColumns));
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j) plain[i][j] = nested[i][j] = fixed[i][j] = i - j / 4.0f;
  scale(plain, 0.1);
  scale(fixed, 0.2);
  scale(nested, 0.3);
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j) std::printf("%d %a %a %a\n", __LINE__, plain[i][j], fixed[i][j], nested[i][j]);
}

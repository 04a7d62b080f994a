#pragma once

#include <concepts>
#include <vector>

template <std::floating_point T>
void scale(std::vector<T>& values, T factor) {
#pragma scop
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = values[i] * factor + 1;
#pragma endscop
}

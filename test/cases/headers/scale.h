#pragma once
#include "sizes.h" /* beside this header,
                      not beside the source */

template <typename Grid>
void scale(Grid& grid, double factor) {
#pragma scop
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j) grid[i][j] *= factor + j;
#pragma endscop
}

// expect: parallel
// The grid is a window into a padded one, so column -1 exists although the row's type lacks it.
#include <stdio.h>

#define SIDE 20
static int padded[SIDE][SIDE], wanted[SIDE], result[SIDE][SIDE];

static void copy_left(int n, int (*grid)[SIDE]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (wanted[j]) result[i][j] = grid[i][j - 1];
#pragma endscop
}

int main(void) {
  for (int i = 0; i < SIDE * SIDE; i++) padded[i / SIDE][i % SIDE] = i, wanted[i % SIDE] = i % 4 != 3;
  copy_left(SIDE - 4, (int (*)[SIDE]) & padded[2][2]);
  for (int i = 0; i < SIDE * SIDE; i++) printf("%d\n", result[i / SIDE][i % SIDE]);
  return 0;
}

#include <stdio.h>

void relax(int n, int steps, double *u);

int main(void) {
  double u[60];
  for (int i = 0; i < 60; i++) u[i] = i * i % 17;
  relax(60, 4, u);
  for (int i = 0; i < 60; i++) printf("%a\n", u[i]);
  return 0;
}

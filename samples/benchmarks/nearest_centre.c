/* The distance from each point to the nearest of some centres.  Usage: nearest_centre [points [centres]] */
#include "timed.h"

enum { kFeatures = 24 };

static void assign(int n, int m, double point[n][kFeatures], double centre[m][kFeatures], double *distance) {
#pragma scop
  for (int i = 0; i < n; i++) {
    double best = HUGE_VAL;
    for (int c = 0; c < m; c++) {
      double square = 0;
      for (int f = 0; f < kFeatures; f++) {
        const double difference = point[i][f] - centre[c][f];
        square += difference * difference;
      }
      if (square < best) best = square;
    }
    distance[i] = sqrt(best);
  }
#pragma endscop
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 200000, m = argc > 2 ? atoi(argv[2]) : 600;
  double *point = random_doubles((size_t)n * kFeatures), *centre = random_doubles((size_t)m * kFeatures);
  double *distance = random_doubles(n);
  TIMED(assign(n, m, (void *)point, (void *)centre, distance));
  print_digest(distance, n);
}

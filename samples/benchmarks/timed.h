/* What the programs here share: seeded input, a clock, and a digest of the result. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double uniform(void) {
  static uint32_t state = 7;
  state = state * 1664525u + 1013904223u;
  return ((state >> 8) + 0.5) / 16777216.0;
}

static inline double *random_doubles(size_t count) {
  double *values = (double *)malloc(count * sizeof *values);
  if (!values) abort();
  for (size_t at = 0; at < count; at++) values[at] = uniform();
  return values;
}

static inline double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

#define TIMED(call)                                    \
  do {                                                 \
    const double start = now();                        \
    call;                                              \
    fprintf(stderr, "seconds: %.6f\n", now() - start); \
  } while (0)

static inline void print_digest(const double *values, size_t count) {
  uint64_t hash = 0;
  double sum = 0;
  for (size_t at = 0; at < count; at++) {
    const unsigned char *bytes = (const unsigned char *)&values[at];
    for (size_t byte = 0; byte < sizeof *values; byte++) hash = hash * 131 + bytes[byte];
    sum += fabs(values[at]);
  }
  printf("hash: %016" PRIx64 "\nsum: %.9e\n", hash, sum);
}

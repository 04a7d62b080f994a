#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {

// Kernels are vectorised at -O1 too, while the sequential build is not.
TEST_CASE("vector instructions fuse no product of complex numbers, however it is written") {
  Subject subject("complex.c", R"(
    #include <complex.h>
    #include <math.h>
    #include <stdio.h>
    double complex z[64][2];
    double a[128], b[128], c[128], d[128];
    int main(int argc, char** argv) {
      const int n = 63 + argc;
      for (int i = 0; i < 128; i++) z[i / 2][i % 2] = CMPLX(a[i] = sin(i + 1), b[i] = cos(3 * i));
      z[0][0] = CMPLX(3.3, 4.7), z[9][0] = CMPLX(INFINITY, NAN), z[10][0] = CMPLX(1e308, 1e308);
    #pragma scop
      for (int i = 0; i < n; i++) z[i][1] = z[i][1] - z[i][0] * z[0][0];
    #pragma endscop
    #pragma scop
      for (int i = 0; i < n; i++) {
        c[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        c[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
      }
    #pragma endscop
    #pragma scop
      for (int i = 0; i < n; i++) {
        double even = a[2 * i] * c[2 * i], odd = a[2 * i + 1] * c[2 * i + 1];
        c[2 * i] = even - b[2 * i];
        c[2 * i + 1] = odd + b[2 * i + 1];
      }
    #pragma endscop
      for (int i = 0; i < 128; i++) printf("%a %a %a\n", fabs(creal(z[i / 2][1])), fabs(cimag(z[i / 2][1])), c[i]);
    })",
                  {{"-O1", "-march=native"}});
  require_distributed(subject.check(2), 3);
}

TEST_CASE("a float sum of double terms is rounded after each term") {
  Subject subject("narrow.c", R"(
    #include <complex.h>
    #include <stdio.h>
    float complex a[40];
    unsigned b[62], c[31][80];
    int main(int argc, char** argv) {
      const int n = 39 + argc, m = 30 + argc;
      for (int i = 0; i < 31 * 80; i++) b[i % 62] = c[i / 80][i % 80] = i * 2654435761u;
    #pragma scop
      for (int j = 0; j < n; j++)
        for (int k = 0; k < m; k++)
          a[j] += (float complex)((float)(b[2 * k] % 101) / 101) *
                  conj((float complex)((float)(c[k][2 * j] % 101) / 101));
    #pragma endscop
      for (int j = 0; j < n; j++) printf("%a %a\n", creal(a[j]), cimag(a[j]));
    })",
                  {});
  require_distributed(subject.check(2));
}

}  // namespace toroid::testing

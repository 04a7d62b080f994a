// gcc does not vectorise a square root that may set errno. Kernels call these instead, and gcc
// picks a vector version by its name in the x86-64 vector function ABI. The instructions round as
// sqrt does.

#include <cerrno>
#include <cmath>

#include "toroid/runtime.h"

double toroid_sqrt(double value) { return std::sqrt(value); }
float toroid_sqrtf(float value) { return std::sqrt(value); }

#ifdef __x86_64__
#include <immintrin.h>

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier)
#define DEFINE_ROOT(name, features, Vector, root, has_negative)                               \
  extern "C" __attribute__((visibility("default"), target(features))) Vector name(Vector x) { \
    if ((has_negative) != 0) errno = EDOM;                                                    \
    return root;                                                                              \
  }

// Before AVX, "less than" signals on a NaN, so each NaN is replaced by 0 first.
DEFINE_ROOT(_ZGVbN2v_toroid_sqrt, "sse2", __m128d, _mm_sqrt_pd(x),
            _mm_movemask_pd(_mm_cmplt_pd(_mm_and_pd(x, _mm_cmpord_pd(x, x)), __m128d{})))
DEFINE_ROOT(_ZGVbN4v_toroid_sqrtf, "sse2", __m128, _mm_sqrt_ps(x),
            _mm_movemask_ps(_mm_cmplt_ps(_mm_and_ps(x, _mm_cmpord_ps(x, x)), __m128{})))
DEFINE_ROOT(_ZGVcN4v_toroid_sqrt, "avx", __m256d, _mm256_sqrt_pd(x),
            _mm256_movemask_pd(_mm256_cmp_pd(x, __m256d{}, _CMP_LT_OQ)))
DEFINE_ROOT(_ZGVcN8v_toroid_sqrtf, "avx", __m256, _mm256_sqrt_ps(x),
            _mm256_movemask_ps(_mm256_cmp_ps(x, __m256{}, _CMP_LT_OQ)))
DEFINE_ROOT(_ZGVdN4v_toroid_sqrt, "avx2", __m256d, _ZGVcN4v_toroid_sqrt(x), 0)
DEFINE_ROOT(_ZGVdN8v_toroid_sqrtf, "avx2", __m256, _ZGVcN8v_toroid_sqrtf(x), 0)
DEFINE_ROOT(_ZGVeN8v_toroid_sqrt, "avx512f", __m512d, _mm512_maskz_sqrt_pd(0xff, x),
            _mm512_cmp_pd_mask(x, __m512d{}, _CMP_LT_OQ))
DEFINE_ROOT(_ZGVeN16v_toroid_sqrtf, "avx512f", __m512, _mm512_maskz_sqrt_ps(0xffff, x),
            _mm512_cmp_ps_mask(x, __m512{}, _CMP_LT_OQ))
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)
#endif

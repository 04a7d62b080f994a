#include <cmath>

#include "toroid/runtime.h"

double toroid_sqrt(double value) { return std::sqrt(value); }
float toroid_sqrtf(float value) { return std::sqrt(value); }

#ifdef __x86_64__
#include "runtime/square_roots.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
// Before AVX, "less than" signals on a NaN, so each NaN is replaced by 0 first.
DEFINE_ROOT(_ZGVbN2v_toroid_sqrt, __m128d, _mm_sqrt_pd(x),
            _mm_movemask_pd(_mm_cmplt_pd(_mm_and_pd(x, _mm_cmpord_pd(x, x)), __m128d{})))
DEFINE_ROOT(_ZGVbN4v_toroid_sqrtf, __m128, _mm_sqrt_ps(x),
            _mm_movemask_ps(_mm_cmplt_ps(_mm_and_ps(x, _mm_cmpord_ps(x, x)), __m128{})))
// NOLINTEND(bugprone-reserved-identifier)
#endif

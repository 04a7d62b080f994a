#ifdef __x86_64__
#include "runtime/square_roots.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
DEFINE_ROOT(_ZGVcN4v_toroid_sqrt, __m256d, _mm256_sqrt_pd(x),
            _mm256_movemask_pd(_mm256_cmp_pd(x, __m256d{}, _CMP_LT_OQ)))
DEFINE_ROOT(_ZGVcN8v_toroid_sqrtf, __m256, _mm256_sqrt_ps(x),
            _mm256_movemask_ps(_mm256_cmp_ps(x, __m256{}, _CMP_LT_OQ)))
DEFINE_ROOT(_ZGVdN4v_toroid_sqrt, __m256d, _ZGVcN4v_toroid_sqrt(x), 0)
DEFINE_ROOT(_ZGVdN8v_toroid_sqrtf, __m256, _ZGVcN8v_toroid_sqrtf(x), 0)
// NOLINTEND(bugprone-reserved-identifier)
#endif

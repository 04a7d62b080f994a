#ifdef __x86_64__
#include "runtime/square_roots.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
DEFINE_ROOT(_ZGVeN8v_toroid_sqrt, __m512d, _mm512_maskz_sqrt_pd(0xff, x),
            _mm512_cmp_pd_mask(x, __m512d{}, _CMP_LT_OQ))
DEFINE_ROOT(_ZGVeN16v_toroid_sqrtf, __m512, _mm512_maskz_sqrt_ps(0xffff, x),
            _mm512_cmp_ps_mask(x, __m512{}, _CMP_LT_OQ))
// NOLINTEND(bugprone-reserved-identifier)
#endif

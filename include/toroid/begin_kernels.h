/* Opens the generated part of a translated file; end_kernels.h closes it.
 *
 * Between the two, the compiler may not fuse a multiplication and an addition on its own, since it
 * might do so in one copy of a statement and not in another. With TOROID_FUSE defined, and where
 * the target has the instruction, the macros below fuse them in every copy. */
#pragma GCC system_header

#include <toroid/inspection.h>
#include <toroid/resident.h>

#ifdef __cplusplus
typedef bool toroid_bool;
template <typename, typename>
struct toroid_same_type {
  static const bool value = false;
};
template <typename T>
struct toroid_same_type<T, T> {
  static const bool value = true;
};
#if __cplusplus >= 201103L
#define TOROID_CHECK_LAYOUT(condition) static_assert(condition, TOROID_LAYOUT_MESSAGE)
#else
#define TOROID_CHECK_LAYOUT(condition) \
  (void)sizeof(TOROID_LAYOUT_MESSAGE, (char(*)[(condition) ? 1 : -1])0)
#endif
#else
typedef _Bool toroid_bool;
#define TOROID_CHECK_LAYOUT(condition) \
  __extension__ _Static_assert(condition, TOROID_LAYOUT_MESSAGE)
#endif
#if defined(__cplusplus) && __cplusplus >= 201703L
#define TOROID_IF_INSTANCE if constexpr
#else
#define TOROID_IF_INSTANCE if
#endif
#define TOROID_LAYOUT_MESSAGE \
  "toroid translated this file with other compiler flags; translate it again with these"

__extension__ typedef _Complex float toroid_complex_float;
__extension__ typedef _Complex double toroid_complex_double;
__extension__ typedef _Complex long double toroid_complex_long_double;

#define TOROID_INLINE static __inline__ __attribute__((always_inline, unused))

/* ---- For call sites ---- */

TOROID_INLINE const char* toroid_row_at(const char* toroid_address) {
  const char* toroid_pointer;
  __builtin_memcpy(&toroid_pointer, toroid_address, sizeof toroid_pointer);
  return toroid_pointer;
}

TOROID_INLINE const char* toroid_pointer_at(const volatile void* toroid_base, long toroid_offset) {
  return toroid_row_at(toroid_field_at(toroid_base, toroid_offset));
}

#define TOROID_LOAD(type, address)                               \
  __extension__({                                                \
    type toroid_read;                                            \
    __builtin_memcpy(&toroid_read, address, sizeof toroid_read); \
    toroid_read;                                                 \
  })

#define TOROID_READ(type, base, offset) TOROID_LOAD(type, toroid_field_at(base, offset))

/* `address`, for an inspector that reads there. It gives up if the region may write there. */
#define TOROID_UNWRITTEN(address, bytes, window, writes_now, region, ...)                          \
  __extension__({                                                                                  \
    const char* const toroid_at = address;                                                         \
    if (__builtin_expect((unsigned long)toroid_at < window.toroid_first ||                         \
                             (unsigned long)toroid_at > window.toroid_last ||                      \
                             window.toroid_writes != (writes_now),                                 \
                         0)) {                                                                     \
      const long toroid_sizes[] = {__VA_ARGS__};                                                   \
      if (!toroid_find_window(&region, toroid_sizes, toroid_arguments, toroid_at, bytes, &window)) \
        goto toroid_inspected;                                                                     \
      window.toroid_writes = (writes_now);                                                         \
    }                                                                                              \
    toroid_at;                                                                                     \
  })

/* ---- Compiler settings for kernels ---- */

#include <toroid/quiet.h>

#ifdef __clang__
#pragma float_control(push)
#pragma clang fp contract(off)
#define TOROID_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define TOROID_VECTORISE TOROID_INDEPENDENT
#define TOROID_UNROLL _Pragma("unroll")
#else
#pragma GCC push_options
#ifdef __OPTIMIZE__
#pragma GCC optimize("O3", "fp-contract=off", "vect-cost-model=dynamic")
#if __GNUC__ == 12
/* Where it packs neighbouring statements into vectors, gcc 12 gets sums wrong that go from float to
 * double and back. */
#pragma GCC optimize("no-tree-slp-vectorize")
#endif
#endif
#define TOROID_INDEPENDENT _Pragma("GCC ivdep")
/* A short loop that is unrolled first is often not vectorised. */
#define TOROID_VECTORISE TOROID_INDEPENDENT _Pragma("GCC unroll 4")
#define TOROID_UNROLL _Pragma("GCC unroll 16")
#endif

/* Between these, an operation that a condition skips may be done all the same, as in Clang. */
#if !defined(__clang__) && defined(__OPTIMIZE__)
#define TOROID_BEGIN_SPECULATION \
  _Pragma("GCC push_options") _Pragma("GCC optimize(\"no-trapping-math\")")
#define TOROID_END_SPECULATION _Pragma("GCC pop_options")
#else
#define TOROID_BEGIN_SPECULATION
#define TOROID_END_SPECULATION
#endif

/* ---- Loop bounds ---- */

TOROID_INLINE long toroid_min(long a, long b) { return a < b ? a : b; }
TOROID_INLINE long toroid_max(long a, long b) { return a > b ? a : b; }
/* `b` is positive. */
TOROID_INLINE long toroid_floor_div(long a, long b) { return (a < 0 ? a - b + 1 : a) / b; }
TOROID_INLINE long toroid_round_up(long a, long b) { return (a + b - 1) / b * b; }

/* The size of the fewest equal parts of `total` that are at most about `limit`, in whole `unit`s.
 */
TOROID_INLINE long toroid_even_part(long total, long limit, long unit) {
  if (total <= limit) return toroid_round_up(total, unit);
  const long parts = (total - 1) / toroid_max(limit, 1) + 1;
  return toroid_round_up((total - 1) / parts + 1, unit);
}

/* ---- Register tiles: TOROID_TILE_ROWS x TOROID_TILE_VECTORS sums stay in registers ---- */

#if defined(__AVX512F__)
#define TOROID_VECTOR_BYTES 64
#elif defined(__AVX__)
#define TOROID_VECTOR_BYTES 32
#else
#define TOROID_VECTOR_BYTES 16
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
#define TOROID_TILE_VECTORS 4
#else
#define TOROID_TILE_VECTORS 2
#endif
#define TOROID_TILE_ROWS 6

/* One pass takes this many terms of each sum, this many rows, and as many columns as fill this many
 * bytes when packed. The packed columns stay in the level-2 cache and a tile's rows in level 1. */
#define TOROID_PASS_TERMS 256
#define TOROID_PASS_ROWS 1200
#define TOROID_PASS_BYTES (384 * 1024)

#define TOROID_PREFETCH_NEXT_TILE(row, width)                                                   \
  for (unsigned long toroid_byte = 0; toroid_byte < (width) * sizeof *(row); toroid_byte += 64) \
  __builtin_prefetch((const char*)((row) + (width)) + toroid_byte, 1, 2)

#define TOROID_VECTOR_TYPE(name, type, lanes) \
  typedef type name                           \
      __attribute__((vector_size((lanes) * sizeof(type)), aligned(sizeof(type)), may_alias))

/* Multiplying by 1 changes no number, in any rounding mode. */
#define TOROID_SPLAT(vector, value) \
  __extension__({                   \
    const vector toroid_zero = {0}; \
    (toroid_zero + 1) * (value);    \
  })

#define TOROID_EACH_LANE(vector, lane_value)                                                   \
  __extension__({                                                                              \
    vector toroid_lanes;                                                                       \
    TOROID_UNROLL                                                                              \
    for (unsigned toroid_lane = 0; toroid_lane < sizeof toroid_lanes / sizeof toroid_lanes[0]; \
         ++toroid_lane)                                                                        \
      toroid_lanes[toroid_lane] = lane_value;                                                  \
    toroid_lanes;                                                                              \
  })

#ifdef __cplusplus
#define TOROID_VECTOR_SELECT(vector, test, yes, no) ((test) ? (yes) : (no))
#else
#define TOROID_VECTOR_SELECT(vector, test, yes, no) \
  ((vector)((__typeof__(test))(no) ^ ((test) & ((__typeof__(test))(yes) ^ (__typeof__(test))(no)))))
#endif

/* `x wins y ? x : y` for whole vectors of int, float or double, where `which` is min for < and max
 * for >. gcc does not see that this is one instruction. */
#if defined(__AVX512F__) && !defined(__clang__)
#define TOROID_VECTOR_PICK(vector, which, x, wins, y) TOROID_PICK_##vector(which, x, y)
#define TOROID_PICK_vector_int(which, x, y) __builtin_ia32_p##which##sd512_mask(x, y, x, 0xffff)
#define TOROID_PICK_vector_float(which, x, y) __builtin_ia32_##which##ps512_mask(x, y, x, 0xffff, 4)
#define TOROID_PICK_vector_double(which, x, y) __builtin_ia32_##which##pd512_mask(x, y, x, 0xff, 4)
#else
#define TOROID_VECTOR_PICK(vector, which, x, wins, y) TOROID_VECTOR_SELECT(vector, (x)wins(y), x, y)
#endif

/* For floating-point lanes: 1 and -1 differ only in the bit that it clears. */
#define TOROID_VECTOR_FABS(vector, value)                                                     \
  __extension__({                                                                             \
    const vector toroid_one = TOROID_SPLAT(vector, 1);                                        \
    typedef __typeof__(toroid_one < toroid_one) toroid_bits;                                  \
    (vector)((toroid_bits)(value) & ~((toroid_bits)toroid_one ^ (toroid_bits)(-toroid_one))); \
  })

#define TOROID_VECTOR_ABS(vector, value)                                         \
  __extension__({                                                                \
    const vector toroid_value = (value);                                         \
    TOROID_VECTOR_SELECT(vector, toroid_value < 0, -toroid_value, toroid_value); \
  })

/* fmin or fmax, as `wins` is < or >, but for two zeros or an `old` that is NaN. The comparison sees
 * no NaN, for which it would raise a flag. */
#define TOROID_VECTOR_EXTREME(vector, wins, old, term)                                    \
  __extension__({                                                                         \
    const vector toroid_old = (old), toroid_term = (term), toroid_none = {0};             \
    const __typeof__(toroid_old == toroid_old) toroid_are_numbers =                       \
        (toroid_old == toroid_old) & (toroid_term == toroid_term);                        \
    const vector toroid_left =                                                            \
        TOROID_VECTOR_SELECT(vector, toroid_are_numbers, toroid_term, toroid_none);       \
    const vector toroid_right =                                                           \
        TOROID_VECTOR_SELECT(vector, toroid_are_numbers, toroid_old, toroid_none);        \
    TOROID_VECTOR_SELECT(vector, toroid_left wins toroid_right, toroid_term, toroid_old); \
  })

/* ---- Products that must be rounded ---- */

/* gcc 12 fuses a product into additions and subtractions that alternate in the lanes of a vector,
 * even with fp-contract=off. That is just what a product of complex numbers has. */
#if !defined(__clang__) && __GNUC__ == 12
#define TOROID_ROUNDED(product) __builtin_assoc_barrier(product)
/* For the rare product that must recover an infinity from a NaN. */
#define TOROID_DEFINE_PRODUCT(type)                                                                \
  static __attribute__((                                                                           \
      noinline, unused, cold, const,                                                               \
      optimize("no-tree-slp-vectorize", "fp-contract=off"))) type type##_product(type a, type b) { \
    return a * b;                                                                                  \
  }
TOROID_DEFINE_PRODUCT(toroid_complex_float)
TOROID_DEFINE_PRODUCT(toroid_complex_double)
TOROID_DEFINE_PRODUCT(toroid_complex_long_double)
#define TOROID_COMPLEX_PRODUCT(type, left, right)                                    \
  __extension__({                                                                    \
    const type toroid_l = (left), toroid_r = (right);                                \
    type toroid_p;                                                                   \
    __real__ toroid_p = TOROID_ROUNDED(__real__ toroid_l * __real__ toroid_r) -      \
                        TOROID_ROUNDED(__imag__ toroid_l * __imag__ toroid_r);       \
    __imag__ toroid_p = TOROID_ROUNDED(__real__ toroid_l * __imag__ toroid_r) +      \
                        TOROID_ROUNDED(__imag__ toroid_l * __real__ toroid_r);       \
    __builtin_expect(__builtin_isunordered(__real__ toroid_p, __imag__ toroid_p), 0) \
        ? type##_product(toroid_l, toroid_r)                                         \
        : toroid_p;                                                                  \
  })
#else
#define TOROID_ROUNDED(product) (product)
#define TOROID_COMPLEX_PRODUCT(type, left, right) ((left) * (right))
#endif
#define TOROID_ROUNDED_float TOROID_ROUNDED
#define TOROID_ROUNDED_double TOROID_ROUNDED
#define TOROID_ROUNDED_vector_float
#define TOROID_ROUNDED_vector_double

/* ---- Multiply-adds; `kind` is float, double, vector_float or vector_double ---- */

#if defined(TOROID_FUSE) && (defined(__FMA__) || defined(__ARM_FEATURE_FMA))
#define TOROID_MULTIPLY_ADD(kind, a, b, c) TOROID_FMA_##kind(a, b, c)
#define TOROID_MULTIPLY_SUBTRACT(kind, a, b, c) TOROID_FMA_##kind(a, b, -(c))
#define TOROID_SUBTRACT_PRODUCT(kind, a, b, c) TOROID_FMA_##kind(-(a), b, c)
#else
#define TOROID_MULTIPLY_ADD(kind, a, b, c) (TOROID_ROUNDED_##kind((a) * (b)) + (c))
#define TOROID_MULTIPLY_SUBTRACT(kind, a, b, c) (TOROID_ROUNDED_##kind((a) * (b)) - (c))
#define TOROID_SUBTRACT_PRODUCT(kind, a, b, c) ((c) - TOROID_ROUNDED_##kind((a) * (b)))
#endif

#define TOROID_FMA_float __builtin_fmaf
#define TOROID_FMA_double __builtin_fma
#if defined(__AVX512F__)
#define TOROID_FMA_vector_float(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, 0xffff, 4)
#define TOROID_FMA_vector_double(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, 4)
#elif defined(__FMA__)
#define TOROID_FMA_vector_float __builtin_ia32_vfmaddps256
#define TOROID_FMA_vector_double __builtin_ia32_vfmaddpd256
#else
#define TOROID_FMA_LANES(fma, a, b, c)                                                          \
  __extension__({                                                                               \
    __typeof__((a) + (a)) toroid_a = (a), toroid_b = (b), toroid_c = (c);                       \
    TOROID_EACH_LANE(__typeof__(toroid_a),                                                      \
                     fma(toroid_a[toroid_lane], toroid_b[toroid_lane], toroid_c[toroid_lane])); \
  })
#define TOROID_FMA_vector_float(a, b, c) TOROID_FMA_LANES(__builtin_fmaf, a, b, c)
#define TOROID_FMA_vector_double(a, b, c) TOROID_FMA_LANES(__builtin_fma, a, b, c)
#endif

/* A complex number times those in `pairs`, a vector of real and imaginary parts in turn. The sign
 * changes after each product is rounded, as every rounding mode needs. */
#define TOROID_PAIRS_PRODUCT(vector, number, pairs)                                          \
  TOROID_MULTIPLY_ADD(vector, TOROID_EACH_LANE(vector, toroid_lane % 2 == 0 ? -1 : 1),       \
                      __imag__(number) * TOROID_EACH_LANE(vector, (pairs)[toroid_lane ^ 1]), \
                      __real__(number) * (pairs))

/* ---- fmin and fmax without a call ---- */

/* Tests work on the bits: gcc's vectors raise a flag for a NaN even in isless, and plain x86-64
 * cannot compare vectors of longs. */
#define TOROID_BITS_float unsigned
#define TOROID_BITS_double unsigned long
#define TOROID_EXPONENT_float 0x7f800000U
#define TOROID_EXPONENT_double 0x7ff0000000000000UL

/* The bits of the variable `from`, as another type. */
#define TOROID_AS(type, from)                                \
  __extension__({                                            \
    type toroid_as;                                          \
    __builtin_memcpy(&toroid_as, &(from), sizeof toroid_as); \
    toroid_as;                                               \
  })
#define TOROID_BITS(type, x) TOROID_AS(TOROID_BITS_##type, x)

/* All bits or none, as the highest is set. */
#define TOROID_SPREAD(bits) (-((bits) >> (8 * sizeof(bits) - 1)))
#define TOROID_IF_NAN(type, x) \
  TOROID_SPREAD(TOROID_EXPONENT_##type - (TOROID_BITS(type, x) << 1 >> 1))

/* `x wins y` for two variables, with no flag for a NaN. */
#define TOROID_QUIETLY(type, x, wins, y)                                                       \
  __extension__({                                                                              \
    const TOROID_BITS_##type toroid_mask = ~(TOROID_IF_NAN(type, x) | TOROID_IF_NAN(type, y)); \
    const TOROID_BITS_##type toroid_left = TOROID_BITS(type, x) & toroid_mask;                 \
    const TOROID_BITS_##type toroid_right = TOROID_BITS(type, y) & toroid_mask;                \
    TOROID_AS(type, toroid_left) wins TOROID_AS(type, toroid_right);                           \
  })

/* `function`, which is fmin or fmax as `wins` is < or >. Of two zeros it returns a constant one, as
 * gcc's code does. Clang vectorises the function itself, and so does gcc elsewhere. */
#if defined(__x86_64__) && !defined(__clang__)
#define TOROID_EXTREME(type, function, x, wins, y, x_is_constant)             \
  __extension__({                                                             \
    const type toroid_one = (x), toroid_two = (y);                            \
    const type toroid_x = (x_is_constant) ? toroid_two : toroid_one;          \
    const type toroid_y = (x_is_constant) ? toroid_one : toroid_two;          \
    const type toroid_other = toroid_y == toroid_y ? toroid_y : toroid_x;     \
    TOROID_QUIETLY(type, toroid_x, wins, toroid_y) ? toroid_x : toroid_other; \
  })
#else
#define TOROID_EXTREME(type, function, x, wins, y, x_is_constant) __builtin_##function(x, y)
#endif

/* ---- Square roots in loops without dependences ---- */

#if defined(__x86_64__) && !defined(__clang__) && !defined(__NO_MATH_ERRNO__)
__attribute__((const, nothrow, simd("notinbranch"))) double toroid_sqrt(double);
__attribute__((const, nothrow, simd("notinbranch"))) float toroid_sqrtf(float);
#define TOROID_SQRT toroid_sqrt
#define TOROID_SQRTF toroid_sqrtf
#else
#define TOROID_SQRT __builtin_sqrt
#define TOROID_SQRTF __builtin_sqrtf
#endif

#define TOROID_COMPLEX(type, real, imaginary) \
  __extension__({                             \
    type toroid_number;                       \
    __real__ toroid_number = (real);          \
    __imag__ toroid_number = (imaginary);     \
    toroid_number;                            \
  })

#include "poly/numbers.h"

#include <gmp.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

namespace {

/// Room for a number of up to two limbs.
union Cell {
  Cell* next;
  mp_limb_t limbs[2];  // NOLINT(*-avoid-c-arrays)
};

/// A call that goes to GMP counts as this many.
constexpr long kHardCall = 10;

struct Account {
  /// Cells are reused, and never freed.
  Cell* spare_cells = nullptr;
  long cells_in_use = 0;
  long calls_left = toroid::poly::kSliceCalls;
  void (*check)(long) = nullptr;
};

thread_local Account account;  // NOLINT(*-avoid-non-const-global-variables)

[[gnu::noinline]] void end_slice() {
  account.calls_left = toroid::poly::kSliceCalls;
  if (account.check != nullptr)
    account.check(account.cells_in_use * static_cast<long>(sizeof(Cell) + sizeof(mpz_t)));
}

inline void count(long calls) {
  account.calls_left -= calls;
  if (account.calls_left < 0) end_slice();
}

/// GMP's allocator may neither fail nor throw.
void* checked(void* memory) {
  if (memory == nullptr) std::abort();
  return memory;
}

void release(void* memory, std::size_t bytes) {
  if (bytes > sizeof(Cell)) return std::free(memory);
  static_cast<Cell*>(memory)->next = account.spare_cells;
  account.spare_cells = static_cast<Cell*>(memory);
  --account.cells_in_use;
}

void* allocate(std::size_t bytes) {
  if (bytes > sizeof(Cell)) return checked(std::malloc(bytes));
  if (account.spare_cells == nullptr) {
    constexpr int kCells = 4096;
    account.spare_cells = static_cast<Cell*>(checked(std::calloc(kCells, sizeof(Cell))));
    for (int at = 1; at < kCells; ++at) account.spare_cells[at - 1].next = account.spare_cells + at;
  }
  ++account.cells_in_use;
  return std::exchange(account.spare_cells, account.spare_cells->next);
}

void* reallocate(void* old, std::size_t old_bytes, std::size_t bytes) {
  void* const memory = std::memcpy(allocate(bytes), old, std::min(old_bytes, bytes));
  release(old, old_bytes);
  return memory;
}

// These follow "Integer Internals" in GMP's manual: the first limb can always be read. They
// have no branch on whether a number is 0, which would often be mispredicted.

inline long value(mpz_srcptr number) {
  return static_cast<long>(number->_mp_size * number->_mp_d[0]);
}

/// Below 2^31 in size, so that a product of two and a sum with it fit in a long.
inline bool is_small(mpz_srcptr number) {
  const mp_limb_t limbs = std::abs(number->_mp_size);
  return ((limbs >> 1) | ((number->_mp_d[0] & -limbs) >> 31)) == 0;
}

inline void store(mpz_ptr number, long value) {
  if (number->_mp_alloc == 0) [[unlikely]]
    return mpz_init_set_si(number, value);
  number->_mp_size = static_cast<int>(value > 0) - static_cast<int>(value < 0);
  number->_mp_d[0] = value < 0 ? -static_cast<mp_limb_t>(value) : value;
}

inline void start(mpz_ptr number) {
  *number = {
      ._mp_alloc = 2, ._mp_size = 0, ._mp_d = static_cast<mp_limb_t*>(allocate(sizeof(Cell)))};
}

inline int compare(long left, long right) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

inline long floor_quotient(long left, long right) {
  return left / right - static_cast<long>(left % right != 0 && (left < 0) != (right < 0));
}

}  // namespace

void toroid::poly::pool_small_numbers() { mp_set_memory_functions(allocate, reallocate, release); }

void toroid::poly::watch_arithmetic(void (*check)(long)) {
  account.calls_left = kSliceCalls;
  account.check = check;
}

// src/CMakeLists.txt finds the names in these lines. `arguments` go to GMP unless `is_easy`.
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier,
// readability-identifier-naming)
#define SHORTCUT(name, Result, parameters, arguments, is_easy, result) \
  extern "C" Result __real___gmpz_##name parameters;                   \
  extern "C" Result __wrap___gmpz_##name parameters {                  \
    if (is_easy) return count(1), (result);                            \
    return count(kHardCall), __real___gmpz_##name arguments;           \
  }
#define ARITHMETIC(name, is_easy, result)                                    \
  SHORTCUT(name, void, (mpz_ptr to, mpz_srcptr a, mpz_srcptr b), (to, a, b), \
           is_small(a) && is_small(b) && (is_easy), store(to, result))
#define COMPARISON(name, result) \
  SHORTCUT(name, int, (mpz_srcptr a, mpz_srcptr b), (a, b), is_small(a) && is_small(b), result)

SHORTCUT(init, void, (mpz_ptr a), (a), true, start(a))
SHORTCUT(clear, void, (mpz_ptr a), (a), a->_mp_alloc == 2, release(a->_mp_d, sizeof(Cell)))
SHORTCUT(set, void, (mpz_ptr to, mpz_srcptr a), (to, a), is_small(a), store(to, value(a)))
SHORTCUT(set_si, void, (mpz_ptr to, long a), (to, a), true, store(to, a))
SHORTCUT(cmp_si, int, (mpz_srcptr a, long b), (a, b), is_small(a), compare(value(a), b))
SHORTCUT(cmp_ui, int, (mpz_srcptr a, unsigned long b), (a, b), is_small(a) && b <= INT32_MAX,
         compare(value(a), static_cast<long>(b)))
ARITHMETIC(add, true, value(a) + value(b))
ARITHMETIC(sub, true, value(a) - value(b))
ARITHMETIC(mul, true, value(a) * value(b))
ARITHMETIC(addmul, is_small(to), value(to) + value(a) * value(b))
ARITHMETIC(submul, is_small(to), value(to) - value(a) * value(b))
ARITHMETIC(gcd, true, std::gcd(value(a), value(b)))
ARITHMETIC(lcm, true, std::lcm(value(a), value(b)))
ARITHMETIC(divexact, value(b) != 0, value(b) == 1 ? value(a) : value(a) / value(b))
ARITHMETIC(fdiv_q, value(b) != 0, floor_quotient(value(a), value(b)))
COMPARISON(cmp, compare(value(a), value(b)))
COMPARISON(cmpabs, compare(std::abs(value(a)), std::abs(value(b))))
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier,
// readability-identifier-naming)

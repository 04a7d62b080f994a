// The calls of toroid/resident.h, and the one with which call sites read sizes from memory.

#include <utility>

#include "runtime/residence.h"
#include "runtime/summons.h"
#include "toroid/resident.h"

namespace {

using toroid::runtime::Interval;
using toroid::runtime::or_fail;
using toroid::runtime::Residence;

constexpr long kOutermost = 0;
constexpr long kClosed = -1;

void fetch(Interval range, bool writes) {
  if (Residence* residence = Residence::current())
    or_fail([&] { residence->fetch(range, writes); });
}

}  // namespace

long toroid_open_scope(int may_be_nested) {
  if (may_be_nested == 0) toroid_release();
  return Residence::current() != nullptr ? Residence::current()->serial() : kOutermost;
}

void toroid_close_scope(long* scope) {
  const long outer = std::exchange(*scope, kClosed);
  if (outer != kClosed && Residence::current() != nullptr &&
      Residence::current()->serial() != outer)
    toroid_release();
}

void toroid_keep(int discards_results) {
  or_fail([&] { Residence::begin(discards_results != 0); });
}

void toroid_fetch(const volatile void* address, unsigned long bytes, int writes) {
  fetch(toroid::runtime::interval_at(address, bytes), writes != 0);
}

void toroid_fetch_all() { fetch({0, INTPTR_MAX}, false); }

void toroid_release() { or_fail(Residence::end); }

void toroid_discard(const volatile void* pointer) {
  if (Residence* residence = Residence::current()) or_fail([&] { residence->discard(pointer); });
}

const char* toroid_field_at(const volatile void* base, long offset) {
  const char* const field = toroid::runtime::field_or_zeros(base, offset);
  toroid_fetch(field, sizeof(long), 0);
  return field;
}

/* The calls that a translated program makes around its regions, so that arrays can stay on the
 * ranks between them. All of them concern the calling thread only, and leave errno alone. */
#ifndef TOROID_RESIDENT_H
#define TOROID_RESIDENT_H

#include <toroid/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Starts a data scope, and returns the value for toroid_close_scope. If it `may_be_nested` and
 * arrays are resident already, they stay so when it ends. */
long toroid_open_scope(int may_be_nested);

/* Brings every array home. A second call does nothing. */
void toroid_close_scope(long* scope);

/* From here to the next release, toroid_run_resident may leave arrays on the ranks.
 * `discards_results` is a hint that some of them never need to come home. */
void toroid_keep(int discards_results);

/* Like toroid_run, which itself starts with a release. */
int toroid_run_resident(toroid_region* region, const long* sizes, const toroid_argument* arguments);

/* Brings some bytes home. If the program `writes` them, the ranks forget their copies. */
void toroid_fetch(const volatile void* address, unsigned long bytes, int writes);

/* Brings every array home, for reading. */
void toroid_fetch_all(void);

/* Brings every array home, and makes the ranks forget them. */
void toroid_release(void);

/* Makes the ranks forget the array that starts at `pointer`, which nothing will read again. */
void toroid_discard(const volatile void* pointer);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#define TOROID_ADDRESS(object) __builtin_addressof(object)
#else
#define TOROID_ADDRESS(object) (&(object))
#endif

/* However control leaves the block, the scope ends. */
#define TOROID_DATA_SCOPE(name, may_be_nested) \
  long name __attribute__((cleanup(toroid_close_scope))) = toroid_open_scope(may_be_nested)

#define TOROID_READS(object) toroid_fetch(TOROID_ADDRESS(object), sizeof(object), 0)
#define TOROID_WRITES(object) toroid_fetch(TOROID_ADDRESS(object), sizeof(object), 1)

#endif

/* For call sites that follow index arrays to find a region's sizes. */
#ifndef TOROID_INSPECTION_H
#define TOROID_INSPECTION_H

#include <toroid/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether toroid_run would accept the call. If not, the region may itself write an index array
 * under another name, so its present values may lead anywhere. */
__attribute__((visibility("default"))) int toroid_guards_hold(toroid_region* region,
                                                              const long* sizes,
                                                              const toroid_argument* arguments);

/* The region writes no element that starts at one of these addresses. That holds while
 * `toroid_writes`, which grows with the ranges of subscripts at which it writes, stays the same. */
typedef struct toroid_window {
  unsigned long toroid_first, toroid_last;
  long toroid_writes;
} toroid_window;

/* The same test, for sizes whose ranges of subscripts so far take in an element of `bytes` at
 * `address`. If it passes, this sets the bounds of the window around that element. */
__attribute__((visibility("default"))) int toroid_find_window(toroid_region* region,
                                                              const long* sizes,
                                                              const toroid_argument* arguments,
                                                              const char* address, long bytes,
                                                              toroid_window* window);

#ifdef __cplusplus
}
#endif

#endif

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

#ifdef __cplusplus
}
#endif

#endif

/* Distributed arrays, for MPI programs that call the routines of `toroid --library`.
 * docs/library.md explains them; toroid/array.h has a C++ type that owns one. */
#ifndef TOROID_LIBRARY_H
#define TOROID_LIBRARY_H

#include <mpi.h>
#include <toroid/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#ifndef TOROID_HAS_LIBRARY_MODE
TOROID_LIBRARY_MODE
#endif

/* How one dimension of an array is cut into cells. */
typedef enum toroid_cut {
  TOROID_WHOLE,
  TOROID_BLOCK, /* As many nearly equal cells as the grid's side has ranks. */
  TOROID_CYCLIC /* Cells of `block` indices, dealt out in turn. */
} toroid_cut;

typedef struct toroid_dimension {
  long extent;
  toroid_cut cut;
  long block; /* For TOROID_CYCLIC; 0 counts as 1. */
} toroid_dimension;

/* The same on all ranks. What is left 0 takes its default. */
typedef struct toroid_layout {
  /* In the order of the subscripts; up to TOROID_MAX_AXES of them may be cut. */
  int dimensions;
  toroid_dimension dimension[TOROID_MAX_RANK];
  /* Rows, columns and layers, whose product is the communicator's size. Ranks count along rows
   * first. By default, a side for each cut dimension, as MPI_Dims_create chooses them. */
  int grid[TOROID_MAX_AXES];
  /* The cell with numbers y along the cut dimensions lies at (pattern y + offset) mod grid. By
   * default the first cut dimension goes down the rows, and so on. Along a side whose row of the
   * pattern is 0, each rank has a copy. */
  int pattern[TOROID_MAX_AXES][TOROID_MAX_AXES];
  int offset[TOROID_MAX_AXES];
} toroid_layout;

/* One rank's part of an array: its cells side by side, as a smaller array. */
typedef struct toroid_array {
  toroid_layout layout;
  long element_bytes;
  void* data;
  /* In elements. By default the last subscript is contiguous and there are no gaps. */
  long stride[TOROID_MAX_RANK];
  /* Spare indices before and after the rank's own, which `data` and the strides include. A routine
   * may keep halos there, even of an array that it only reads, instead of working on a copy. */
  long margin[TOROID_MAX_RANK];
} toroid_array;

/* Which indices a rank has along each dimension; see toroid_global_index. */
typedef struct toroid_part {
  long elements;
  long extent[TOROID_MAX_RANK];
  long first[TOROID_MAX_RANK];
  long block[TOROID_MAX_RANK];
  long period[TOROID_MAX_RANK];
} toroid_part;

/* The functions that return an int give 0, or TOROID_ERROR having changed nothing. A collective one
 * gives every rank the same. */
#define TOROID_ERROR 1

/* Says what was wrong in this thread's last error. */
const char* toroid_error_text(void);

/* The calling rank's part of `layout`. Not collective. */
int toroid_find_part(MPI_Comm communicator, const toroid_layout* layout, toroid_part* part);

static __inline__ long toroid_global_index(const toroid_part* part, int dimension, long local) {
  return part->first[dimension] + local / part->block[dimension] * part->period[dimension] +
         local % part->block[dimension];
}

/* Copies an array into one with the same extents and another layout. Collective. */
int toroid_copy(MPI_Comm communicator, const toroid_array* from, toroid_array* to);

/* The matrix of a ScaLAPACK descriptor, on a BLACS grid of `rows` x `columns` with `order` 'R' or
 * 'C'. ScaLAPACK stores by columns, so element (i, j) is [j][i]. */
toroid_array toroid_scalapack_array(void* data, long element_bytes, const int descriptor[9],
                                    int rows, int columns, char order);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

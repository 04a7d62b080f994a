/* The interface between translated programs and toroid's runtime library.
 *
 * It includes no other header, because it stands before the program's own feature macros. */
#ifndef TOROID_RUNTIME_H
#define TOROID_RUNTIME_H

/* Translated code and the library must agree on this. */
#define TOROID_INTERFACE 2

#define TOROID_MAX_AXES 3
#define TOROID_MAX_RANK 8

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A rank's storage for an array: where element 0, ..., 0 would be, and strides in elements. For
 * an array of row pointers, the origin and the leading strides are those of a table of the rows. */
typedef struct toroid_view {
  void* origin;
  long stride[TOROID_MAX_RANK];
} toroid_view;

/* Everything that a kernel reads, apart from the bounds of its block. */
typedef struct toroid_frame {
  const long* size;
  const long* time;
  const toroid_view* array;
} toroid_frame;

/* A box of virtual processors; both bounds are part of it. */
typedef struct toroid_block {
  long lo[TOROID_MAX_AXES];
  long hi[TOROID_MAX_AXES];
} toroid_block;

/* One rank's state during one call of a region. */
typedef struct toroid_rank toroid_rank;

/* Runs the statement instances of one block, on the calling thread. */
typedef void toroid_kernel(const toroid_frame* frame, const toroid_block* block);

/* One strategy's SPMD program, which every rank of the grid runs. */
typedef void toroid_program(toroid_rank* rank, const long* size);

typedef struct toroid_region {
  int interface_version;
  unsigned long identifier;
  const char* file; /* As a JSON string. */
  int line;
  const char* const* plan; /* Lines in the format of docs/architecture.md, then a null pointer. */
  toroid_kernel* const* kernels;
  toroid_program* const* programs;
  void* state; /* The runtime's. */
} toroid_region;

/* One of the program's arrays or scalars, with its strides in bytes. */
typedef struct toroid_argument {
  const volatile void* address;
  long stride[TOROID_MAX_RANK];
} toroid_argument;

/* Runs a region, on as many ranks and threads as pay. Returns 0, having changed nothing, if a
 * guard fails; the caller then runs the original loops. */
int toroid_run(toroid_region* region, const long* sizes, const toroid_argument* arguments);

/* ---- For library routines; toroid/library.h has what their callers need ---- */

/* One call of a routine. `communicator` points to an MPI_Comm. */
typedef struct toroid_call {
  const void* communicator;
  int status;
} toroid_call;

struct toroid_array;

/* Like toroid_run, on all ranks of the call's communicator. The address of a distributed argument
 * is that of its toroid_array. */
int toroid_run_collectively(toroid_call* call, toroid_region* region, const long* sizes,
                            const toroid_argument* arguments);

/* In a program that defines this, MPI is the program's own, and the runtime leaves it alone. */
#define TOROID_LIBRARY_MODE                                                                     \
  TOROID_C_LINKAGE __attribute__((weak, used, visibility("default"))) void toroid_library_mode( \
      void) {}

#ifdef __cplusplus
#define TOROID_C_LINKAGE extern "C"
#else
#define TOROID_C_LINKAGE
#endif

__attribute__((weak)) void toroid_library_mode(void);

/* ---- For programs ---- */

typedef enum toroid_direction {
  TOROID_NORTH,
  TOROID_SOUTH,
  TOROID_WEST,
  TOROID_EAST,
  TOROID_AS_MAPPED /* Where the mapping of this call sends the array, if anywhere. */
} toroid_direction;

/* Sets the counter of a sequential loop that all ranks go through. */
void toroid_set_time(toroid_rank* rank, int level, long counter);

/* Runs this rank's block of a phase, or of its current step, on this rank's threads. */
void toroid_compute(toroid_rank* rank, int phase);

/* Starts sending the values that the phase wrote to the ranks that will read them, and receiving
 * likewise. The next phase computes what it can before it waits for them. */
void toroid_exchange(toroid_rank* rank, int phase);

/* Prepares a pipeline or a modular mapping, and returns this rank's number of steps. */
long toroid_begin_steps(toroid_rank* rank, int phase);

/* Moves to a step. In a pipeline, waits for the values that earlier ranks send for it. */
void toroid_begin_step(toroid_rank* rank, long step);

/* Starts passing the current piece of an array to a neighbour on the periodic grid, and starts
 * receiving a later piece from the opposite side. The piece can be read meanwhile. */
void toroid_shift(toroid_rank* rank, int array, toroid_direction direction);

/* Brings this step's piece of an array from where it lies to the whole row or column. */
void toroid_broadcast(toroid_rank* rank, int array);

/* Completes the shifts of a step, or passes on the values of a pipeline's step. */
void toroid_end_step(toroid_rank* rank);

/* Folds `count` elements of `from` into those of `into`. */
typedef void toroid_total(void* into, const void* from, long count);

/* Each layer of the grid but the first starts a partial result from `neutral`. After the last step,
 * the first layer gets their total. */
void toroid_begin_partial(toroid_rank* rank, int array, const void* neutral);
void toroid_reduce(toroid_rank* rank, int array, toroid_total* total);

/* ---- For kernels ---- */

/* Memory that stays this thread's until it asks for the same slot again. It is aligned for vectors.
 */
__attribute__((malloc)) void* toroid_scratch(int slot, long bytes);

/* Runs `kernel` on the two halves of `block`, in order. Returns 0 if the block is too small. */
int toroid_split(toroid_kernel* kernel, const toroid_frame* frame, const toroid_block* block,
                 int axes);

/* Like sqrt and sqrtf, with vector versions for the compiler to call. */
double toroid_sqrt(double value);
float toroid_sqrtf(float value);

/* ---- For call sites, which compute sizes that the loops may never have needed ---- */

/* `base + offset`, or the address of zeros if `base` is null. */
const char* toroid_field_at(const volatile void* base, long offset);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

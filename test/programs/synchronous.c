/* Preloaded, it makes each send wait for its receive, and each collective for all of its ranks, as
 * MPI may. */
#include <mpi.h>

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
              MPI_Request *request) {
  return PMPI_Issend(data, count, type, to, tag, group, request);
}

int MPI_Send_init(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
                  MPI_Request *request) {
  return PMPI_Ssend_init(data, count, type, to, tag, group, request);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm group) {
  PMPI_Barrier(group);
  return PMPI_Bcast(data, count, type, root, group);
}

int MPI_Reduce(const void *own, void *total, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm group) {
  PMPI_Barrier(group);
  return PMPI_Reduce(own, total, count, type, op, root, group);
}

/* A collective that does not block starts together with a barrier, and is not done before that. */
enum { most_pending = 4096 };
static struct {
  MPI_Request collective, barrier;
} pending[most_pending];
static int pending_count;

static int add_barrier(MPI_Request collective, MPI_Comm group) {
  /* On one rank, collectives may share a request that is always done. */
  int ranks;
  PMPI_Comm_size(group, &ranks);
  if (ranks == 1) return MPI_SUCCESS;
  if (pending_count == most_pending) PMPI_Abort(group, 1);
  pending[pending_count].collective = collective;
  return PMPI_Ibarrier(group, &pending[pending_count++].barrier);
}

int MPI_Ibcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm group,
               MPI_Request *request) {
  PMPI_Ibcast(data, count, type, root, group, request);
  return add_barrier(*request, group);
}

int MPI_Igather(const void *own, int own_count, MPI_Datatype own_type, void *all, int count,
                MPI_Datatype type, int root, MPI_Comm group, MPI_Request *request) {
  PMPI_Igather(own, own_count, own_type, all, count, type, root, group, request);
  return add_barrier(*request, group);
}

int MPI_Test(MPI_Request *request, int *is_done, MPI_Status *status) {
  for (int at = pending_count; at-- > 0;) {
    if (pending[at].collective != *request) continue;
    PMPI_Test(&pending[at].barrier, is_done, MPI_STATUS_IGNORE);
    if (!*is_done) return MPI_SUCCESS;
    pending[at] = pending[--pending_count];
  }
  return PMPI_Test(request, is_done, status);
}

/* Preloaded, it makes each send wait for its receive, as MPI may. */
#include <mpi.h>

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
              MPI_Request *request) {
  return PMPI_Issend(data, count, type, to, tag, group, request);
}

int MPI_Send_init(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
                  MPI_Request *request) {
  return PMPI_Ssend_init(data, count, type, to, tag, group, request);
}

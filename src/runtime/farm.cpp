#include "runtime/farm.h"

#include <utility>

namespace toroid::runtime {
namespace {

using plan::Task;
using Compute = std::function<void(const Task&)>;

/// The number of a task goes out with this tag, and comes back when the task is done.
constexpr int kTag = static_cast<int>(Purpose::Task);
constexpr long kNoMoreTasks = -1;

std::vector<Segment> segments_of(Workspace& workspace, const Task& task, Kind kind) {
  workspace.symbols.set_block(plan::Symbols::kBlock, task.block);
  Parcel parcel(workspace);
  for (const plan::Elements& elements : workspace.phase(task.phase).*kind) parcel.add(elements);
  return parcel.segments();
}

/// Replaces the storage of the last task by that of `task`.
void make_room(Workspace& workspace, const Task& task) {
  workspace.symbols.set_block(plan::Symbols::kBlock, task.block);
  for (int position = 0; position < std::ssize(workspace.plan().arrays); ++position) {
    const plan::Array& array = workspace.plan().arrays[position];
    if (!array.temporary && (workspace.rank == 0 || !array.is_array_argument())) continue;
    Storage& storage = (*workspace.storage)[position];
    workspace.counters.hold(-static_cast<long>(std::exchange(storage, {}).bytes));
    storage = allocate(
        array, bounding_box(workspace.phase(task.phase).holds, position, workspace.symbols));
    workspace.counters.hold(static_cast<long>(storage.bytes));
  }
}

/// MPI may hold a send until its receive is posted, and the peer may first need array data.
void send_number(Workspace& workspace, int peer, long number) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(&number, 1, MPI_LONG, peer, kTag, workspace.call->network->all(), &request);
  workspace.courier.wait([&] { return has_ended(request); });
}

/// Returns the sender and the number. Array data keeps moving meanwhile.
std::pair<int, long> receive_number(Workspace& workspace, int peer) {
  long number = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&number, 1, MPI_LONG, peer, kTag, workspace.call->network->all(), &request);
  MPI_Status status{};
  workspace.courier.wait([&] { return has_ended(request, &status); });
  return {status.MPI_SOURCE, number};
}

void hand_out(Workspace& workspace, const plan::Tasks& tasks, const Compute& compute) {
  long next = 0;
  const auto employ = [&](int worker) {
    send_number(workspace, worker, next < tasks.count() ? next : kNoMoreTasks);
    if (next < tasks.count())
      workspace.courier.send(worker, Purpose::Exchange,
                             segments_of(workspace, tasks[next++], &plan::Phase::entry));
  };
  for (int worker = 1; worker < workspace.folding().grid().size(); ++worker) employ(worker);
  for (long done = 0; done < tasks.count(); ++done) {
    const auto [worker, number] = receive_number(workspace, MPI_ANY_SOURCE);
    workspace.courier.receive(worker, Purpose::Exchange,
                              segments_of(workspace, tasks[number], &plan::Phase::exit));
    employ(worker);
  }
  workspace.courier.finish();

  for (int phase = 0; phase < std::ssize(workspace.plan().phases); ++phase)
    if (workspace.phase(phase).kind == plan::Phase::Kind::Serial) {
      make_room(workspace, {phase, {}});
      compute({phase, {}});
    }
}

void work(Workspace& workspace, const plan::Tasks& tasks, const Compute& compute) {
  for (long number = 0; (number = receive_number(workspace, 0).second) != kNoMoreTasks;) {
    const Task task = tasks[number];
    make_room(workspace, task);
    workspace.courier.receive(0, Purpose::Exchange,
                              segments_of(workspace, task, &plan::Phase::entry));
    workspace.courier.finish();
    compute(task);
    send_number(workspace, 0, number);
    workspace.courier.send(0, Purpose::Exchange, segments_of(workspace, task, &plan::Phase::exit));
    workspace.courier.finish();
  }
}

}  // namespace

void run_farm(Workspace& workspace, const Compute& compute) {
  const plan::Tasks tasks(workspace.plan(), workspace.symbols,
                          workspace.folding().grid().size() - 1);
  (workspace.rank == 0 ? hand_out : work)(workspace, tasks, compute);
}

}  // namespace toroid::runtime

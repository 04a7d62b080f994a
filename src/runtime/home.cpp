#include "runtime/home.h"

namespace toroid::runtime {
namespace {

/// Rank 0 serves this many ranks at once, which bounds its buffers.
constexpr int kBorderBatch = 8;

std::vector<Segment> border_segments(const Home& home, Workspace& workspace, Kind kind, int rank) {
  Parcel parcel(workspace);
  for_each_set(workspace, kind, rank, [&](const plan::Elements& elements) {
    if (!home.keeps(elements.array)) parcel.add(elements);
  });
  return parcel.segments();
}

/// Rank 0 works in place, so it has nothing to send to itself.
void move_border(const Home& home, Workspace& workspace, Kind kind, Purpose purpose) {
  Courier& courier = workspace.courier;
  const int rank = workspace.rank;
  const auto move = (purpose == Purpose::Entry) == (rank == 0) ? &Courier::send : &Courier::receive;
  if (rank != 0) (courier.*move)(0, purpose, border_segments(home, workspace, kind, rank));
  for (int other = 1; rank == 0 && other < workspace.folding().grid().size(); ++other) {
    (courier.*move)(other, purpose, border_segments(home, workspace, kind, other));
    if (other % kBorderBatch == 0) courier.finish();
  }
  courier.finish();
}

}  // namespace

void RootHome::enter(Workspace& workspace) {
  if (workspace.is_alone()) return;
  for (int array = 0; workspace.rank != 0 && array < std::ssize(workspace.plan().arrays); ++array)
    if (workspace.plan().arrays[array].is_array_argument() && !keeps(array))
      allocate_footprint(workspace, array);
  move_border(*this, workspace, &plan::Phase::entry, Purpose::Entry);
}

void RootHome::leave(Workspace& workspace) {
  if (!workspace.is_alone()) move_border(*this, workspace, &plan::Phase::exit, Purpose::Exit);
}

}  // namespace toroid::runtime

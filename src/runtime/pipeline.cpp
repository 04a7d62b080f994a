#include "runtime/pipeline.h"

#include "plan/deliveries.h"

namespace toroid::runtime {

Pipeline::Pipeline(Workspace& workspace, int phase)
    : workspace_(&workspace),
      phase_(phase),
      extent_(bounding_box(workspace.phase(phase).extent, workspace.symbols)),
      cells_(workspace.folding().placement(phase).cells_of(workspace.rank)),
      steps_(workspace.folding().pipeline_steps(phase, extent_, workspace.call->threads)) {}

// A value comes once, as soon as the rank has reached a later block than its writer's, and serves
// all the rank's blocks from then on.
plan::Box Pipeline::begin_step(long step) {
  const plan::Folding& folding = workspace_->folding();
  const plan::Phase& phase = workspace_->phase(phase_);
  const int axis = phase.stepped.value_or(0);
  const long round = step / steps_;
  step_ = step;
  slice_.sides[axis] = even_part(extent_.sides[axis], step % steps_, steps_);
  if (workspace_->is_alone()) return slice_;

  for (const auto& [partner, deliveries] :
       incoming(folding, phase_, phase.streams, workspace_->symbols, workspace_->rank, slice_)) {
    std::map<plan::Cell, Parcel> parcels;
    for (const plan::Delivery& delivery : deliveries) {
      if (delivery.source > cells_[round] || (round > 0 && delivery.source < cells_[round - 1]))
        continue;
      delivery.aim(workspace_->symbols);
      parcels.try_emplace(delivery.source, *workspace_).first->second.add(*delivery.elements);
    }
    for (auto& [source, parcel] : parcels)
      workspace_->courier.receive(partner, Purpose::Stream, parcel.segments());
  }
  workspace_->courier.finish_receives();
  return intersection(folding.placement(phase_).block(cells_[round]), slice_);
}

// The sends may stay under way: no block overwrites a value that a later block reads. But a still
// later block of this rank may.
void Pipeline::end_step() {
  if (workspace_->is_alone()) return;
  for (const auto& [partner, deliveries] :
       outgoing(workspace_->folding(), phase_, workspace_->phase(phase_).streams,
                workspace_->symbols, workspace_->rank, {cells_[step_ / steps_]}, slice_)) {
    Parcel parcel(*workspace_);
    for (const plan::Delivery& delivery : deliveries) {
      delivery.aim(workspace_->symbols);
      parcel.add(*delivery.elements);
    }
    if (cells_.size() == 1)
      workspace_->courier.send(partner, Purpose::Stream, parcel.segments());
    else
      workspace_->courier.send_copy(partner, Purpose::Stream, parcel.segments());
  }
  if (step_ + 1 == steps()) workspace_->courier.finish();
}

}  // namespace toroid::runtime

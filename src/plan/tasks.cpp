#include "plan/tasks.h"

#include "plan/placement.h"

namespace toroid::plan {
namespace {

constexpr long kTasksPerWorker = 8;

}  // namespace

Tasks::Tasks(const Plan& plan, const Symbols& sizes, long workers) {
  for (int position = 0; position < std::ssize(plan.phases); ++position) {
    const Phase& phase = plan.phases[position];
    Batch batch{position, bounding_box(phase.extent, sizes), std::vector<long>(phase.axes(), 1)};
    if (phase.kind != Phase::Kind::Parallel || batch.extent.empty) continue;
    // Tasks that are nearly square need the least data for their work.
    const auto side = [&](const Fold& fold) {
      return static_cast<double>(batch.extent.sides[fold.axis].size()) /
             static_cast<double>(batch.parts[fold.axis]);
    };
    while (batch.count < kTasksPerWorker * workers) {
      const Fold& longest = *std::ranges::max_element(phase.folds, {}, side);
      if (side(longest) <= 1) break;
      long& parts = batch.parts[longest.axis];
      batch.count /= parts;
      parts = std::min(2 * parts, batch.extent.sides[longest.axis].size());
      batch.count *= parts;
    }
    count_ += batch.count;
    batches_.push_back(batch);
  }
}

Task Tasks::operator[](long index) const {
  auto batch = batches_.begin();
  for (; index >= batch->count; ++batch) index -= batch->count;
  Task task{batch->phase, {}};
  for (auto axis = std::ssize(batch->parts) - 1; axis >= 0; --axis) {
    const long parts = batch->parts[axis];
    task.block.sides[axis] = even_part(batch->extent.sides[axis], index % parts, parts);
    index /= parts;
  }
  return task;
}

}  // namespace toroid::plan

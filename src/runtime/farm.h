#pragma once

#include "plan/tasks.h"
#include "runtime/workspace.h"

namespace toroid::runtime {

/// Runs a plan of independent tasks on several ranks. Rank 0 has the arrays in place, and sends the
/// next task with its inputs to whichever worker has just returned its results. It computes only
/// the serial phases, so that it is always ready to answer.
///
/// `compute` runs a task in the workspace's storage, which is new for each.
void run_farm(Workspace& workspace, const std::function<void(const plan::Task&)>& compute);

}  // namespace toroid::runtime

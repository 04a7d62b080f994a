#pragma once

#include "analysis/contraction.h"

namespace toroid {

/// The update of a contraction, as it runs on vectors of columns.
struct VectorForm {
  /// The largest parts of the update that are the same for all columns, and for all rows. They are
  /// computed once, as they are packed.
  std::vector<ExprPtr> row_operands;
  std::vector<ExprPtr> column_operands;
  /// In it, Local 0 is the result's old value, Local n is row operand n - 1, and Local -n is column
  /// operand n - 1.
  ExprPtr update;
  /// The size of its widest type, which sets the number of lanes.
  int lane_bytes = 0;
};

/// The other operand, if the update is `fmin` or `fmax` of the old value and a term without it.
ExprPtr extreme_term(const VectorForm& form);

/// Nothing if an operation has no vector form, or if packing would evaluate what the statement may
/// skip.
std::optional<VectorForm> find_vector_form(const Scop& scop, const Statement& statement,
                                           const Contraction& contraction);

}  // namespace toroid

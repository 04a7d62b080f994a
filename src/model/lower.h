#pragma once

#include "model/affine.h"

namespace toroid {

/// What all statements of a region are lowered into, and with.
struct LoweringContext {
  Scop* scop;
  AffineReader* reader;
  /// Gets the subscripts that are not affine, where the array's size is not known.
  Inspection* subscripts;
  /// As in Program.
  bool sees_flags;
};

/// Gives `statement`, whose domain is `scope`, the body `span` and the accesses that it makes.
/// Loads of `locals` become Local nodes, and affine subscripts and counters become Affine nodes. A
/// logical update becomes `x = term && x` wherever its term can be computed regardless of x.
/// Throws Refusal.
void lower_body(Statement& statement, const Block& span, const Scope& scope,
                const std::set<std::int64_t>& locals, const LoweringContext& context);

/// Assumes that `check` passes in all of `scope`. Throws Refusal if that depends on data.
void assume_passes(const Check& check, const Scope& scope, AffineReader& reader);

/// Why a write to `array` at a subscript from the array `index` is not distributed.
Refusal indexed_write(const Location& location, const std::string& array, const std::string& index);

}  // namespace toroid

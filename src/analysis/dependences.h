#pragma once

#include "analysis/dataflow.h"

namespace toroid {

/// Instances of `to` that must run after instances of `from`.
struct Edge {
  int from = 0;
  int to = 0;
  isl::map pairs;
};

/// All relations are exact for the model's accesses, and hold no pair that others imply through a
/// write in between.
struct Dependences {
  /// { writer -> [reader -> element] }: the writer of each value that is read.
  isl::union_map values;
  /// { reader -> element }: the values that come from before the region.
  isl::union_map live_in;
  /// Dataflow, anti and output dependences, one edge for each pair of statements.
  std::vector<Edge> edges;
};

/// `known` saves finding those flows again.
Dependences analyse_dependences(const Scop& scop, const Dataflows& known = {});

/// { instance -> element } for the reads or the writes of one variable.
isl::union_map accesses_of(const Scop& scop, bool writes, int variable);

/// Splits { instance -> instance } by statements.
std::vector<Edge> as_edges(const Scop& scop, const isl::union_map& pairs);

/// The statement whose instances `instances` holds.
int statement_of(const Scop& scop, const isl::set& instances);

}  // namespace toroid

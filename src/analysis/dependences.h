#pragma once

#include "model/scop.h"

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
  /// Flow, anti and output dependences, one edge for each pair of statements.
  std::vector<Edge> edges;
};

Dependences analyse_dependences(const Scop& scop);

/// { instance -> element } for the reads or the writes of one variable, or of all.
isl::union_map accesses_of(const Scop& scop, bool writes, std::optional<int> variable = {});

/// The last write before each of `reads`.
isl::union_flow dataflow(const isl::union_map& reads, const isl::union_map& writes,
                         const isl::union_map& order);

/// { instance -> element } for the writes whose value is still there when the region ends.
isl::union_map last_writes(const isl::union_map& writes, const isl::union_map& order);

/// Splits { instance -> instance } by statements.
std::vector<Edge> as_edges(const Scop& scop, const isl::union_map& pairs);

/// The statement whose instances `instances` holds.
int statement_of(const Scop& scop, const isl::set& instances);

}  // namespace toroid

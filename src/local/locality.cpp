#include "local/locality.h"

#include <algorithm>

#include "mapping/partition.h"

namespace toroid {
namespace {

// Tiles aim at a level-2 cache of half a megabyte or more.
constexpr int kTimeSteps = 48;
constexpr int kStencilRows = 64;
constexpr int kStencilPlanes = 8;
constexpr int kStencilRowBytes = 2048;
constexpr int kContractionSide = 256;
constexpr int kAccumulatorSide = 1024;
constexpr int kReusedRowBytes = 2048;
/// Eight of the widest vectors, which is the strip that stays in registers.
constexpr int kHeldRowBytes = 512;
constexpr int kPivotColumnBytes = 256;
constexpr int kFusedRows = 4;
constexpr int kFusedElements = 2048;

int widest_element(const Scop& scop, const Statement& statement) {
  int bytes = 1;
  for (const Access& access : statement.accesses)
    bytes = std::max(bytes, size_in_bytes(scop.variables[access.variable].type));
  return bytes;
}

std::optional<int> contiguous_axis(const Scop& scop, const Phase& phase, int statement) {
  for (int axis = phase.axes() - 1; axis >= 0; --axis)
    for (const int level : free_loops(scop, statement, phase.depth)) {
      const Strides strides = strides_along(scop, scop.statements[statement], level);
      if (poly::depends_on(phase.coordinates.at(statement)[axis], level) &&
          strides.contiguous > strides.scattered)
        return axis;
    }
  return {};
}

}  // namespace

Stride stride_of(const Scop& scop, const Statement& statement, const Expr& load, int level) {
  const auto moves = [&](const ExprPtr& subscript) {
    return varies_with(scop, statement, subscript, level);
  };
  const Variable& variable = scop.variables[statement.accesses[load.id].variable];
  if (variable.private_depth > level || std::ranges::none_of(load.operands, moves))
    return Stride::None;
  // Rows of a few elements, such as coordinates, load as whole vectors and are shuffled.
  const bool has_short_rows = variable.rank() > 1 && variable.dimensions.back().extent.value_or(
                                                         kFewIterations + 1) <= kFewIterations;
  const auto last = load.operands.end() - (has_short_rows && !moves(load.operands.back()) ? 2 : 1);
  const bool is_last_only =
      std::none_of(load.operands.begin(), last, moves) && (*last)->op == Op::Affine;
  const auto step = is_last_only ? poly::linear_part(statement.affine[(*last)->id]) : std::nullopt;
  return is_last_only && (!step || std::abs((*step)[level]) == 1) ? Stride::Contiguous
                                                                  : Stride::Scattered;
}

Strides strides_along(const Scop& scop, const Statement& statement, int level) {
  Strides strides;
  for_each_load(statement, [&](const Expr& load) {
    const Stride stride = stride_of(scop, statement, load, level);
    strides.contiguous += stride == Stride::Contiguous ? 1 : 0;
    strides.scattered += stride == Stride::Scattered ? 1 : 0;
  });
  return strides;
}

bool streams_across_rows(const Scop& scop, const Statement& statement, int level) {
  bool streams = false;
  for_each_load(statement, [&](const Expr& load) {
    const auto moves_with = [&](int loop, std::size_t skipped) {
      return load.operands.size() > skipped &&
             std::any_of(load.operands.begin(), load.operands.end() - skipped,
                         [&](const ExprPtr& subscript) {
                           return varies_with(scop, statement, subscript, loop);
                         });
    };
    for (int inner = level + 1; inner < statement.depth(); ++inner)
      streams = streams || (statement.typical_extents[inner] > kFewIterations &&
                            moves_with(level, 1) && moves_with(inner, 0));
  });
  return streams;
}

bool is_short_loop(const isl::set& instances, int level) {
  const isl::val first = instances.dim_min_val(level);
  const isl::val last = instances.dim_max_val(level);
  if (!first.is_int() || !last.is_int() || last.sub(first).ge(kShortLoop)) return false;
  const isl::set whole = isl::manage(isl_set_upper_bound_val(
      isl_set_lower_bound_val(isl_set_eliminate(instances.copy(), isl_dim_set, level, 1),
                              isl_dim_set, level, first.copy()),
      isl_dim_set, level, last.copy()));
  return whole.is_subset(instances);
}

Tiling choose_tiling(const Scop& scop, const Phase& phase, const Kernel& kernel) {
  Tiling tiling{std::vector<int>(phase.axes())};
  if (phase.axes() == 0) return tiling;
  const int lead = heavy_statements(scop, phase.statements, phase.depth).front();
  const int bytes = widest_element(scop, scop.statements[lead]);
  const auto loops = std::ssize(free_loops(scop, lead, phase.depth));
  tiling.contiguous = contiguous_axis(scop, phase, lead);
  const auto long_loops = std::ranges::count_if(
      free_loops(scop, lead, phase.depth),
      [&](int level) { return !is_short_loop(scop.statements[lead].domain, level); });
  const bool sweeps_again = std::ssize(written_subscripts(scop.statements[lead])) < loops;
  const bool holds_sums = std::ranges::any_of(kernel.tasks, [&](const auto& entry) {
    return entry.second.statement == lead && entry.second.holds_sums;
  });

  if (kernel.paces.at(lead) == Pace::RegisterTile) {
    const bool keeps_sums = std::ranges::any_of(
        kernel.scratch, [](const auto& entry) { return !entry.second.levels.empty(); });
    tiling.few_tiles = kernel.ragged.empty() && phase.kind != Phase::Kind::Pipeline;
    std::ranges::fill(tiling.sides,
                      !tiling.few_tiles ? kContractionSide : (keeps_sums ? kAccumulatorSide : 0));
  } else if (phase.kind == Phase::Kind::Pipeline) {
    if (loops > phase.axes()) {
      std::ranges::fill(tiling.sides, kStencilPlanes);
      if (tiling.contiguous) tiling.sides[*tiling.contiguous] = kPivotColumnBytes / bytes;
    } else if (phase.axes() == 2) {  // A table that is filled once streams best in long rows.
      tiling.sides = {2 * kStencilRows, (sweeps_again ? 1 : 8) * kStencilRowBytes / bytes};
    } else {
      tiling.sides = {kTimeSteps, kStencilRows, kStencilRowBytes / bytes};
    }
  } else if (tiling.contiguous && holds_sums) {
    tiling.sides[*tiling.contiguous] = kHeldRowBytes / bytes;
  } else if (tiling.contiguous && sweeps_again &&
             (long_loops == loops || long_loops > phase.axes())) {
    // Loops that sweep the same elements many times want narrow columns, which stay in the cache.
    tiling.sides[*tiling.contiguous] = (loops > 2 ? 1 : 8) * kReusedRowBytes / bytes;
  } else if (long_loops == phase.axes() &&
             children_at(scop, phase.statements, phase.depth).size() > 1) {
    // Each nest finds in the cache what the one before it has touched.
    tiling.sides.front() = phase.axes() == 1 ? kFusedElements : kFusedRows;
    if (phase.axes() == 3) tiling.sides[1] = kFusedRows;
  }
  return tiling;
}

}  // namespace toroid

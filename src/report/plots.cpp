#include "report/plots.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

#include "analysis/graph.h"
#include "emit/code.h"
#include "plan/tasks.h"

namespace toroid {
namespace {

namespace json = llvm::json;
using plan::Box;
using plan::Range;

constexpr long kSide = 16;
constexpr std::size_t kMostPlots = 6;
constexpr std::size_t kMostArrows = 600;

/// Up to kSide values of one loop or subscript. An axis without a name has the one value 0.
struct Axis {
  std::string name;
  long first = 0;
  long stride = 1;
  long count = 1;

  Axis() = default;
  Axis(std::string own_name, Range range, int ranks)
      : name(std::move(own_name)), first(range.lo), stride((range.size() + kSide - 1) / kSide) {
    // Otherwise every sample of a cyclic layout could fall on one rank.
    while (std::gcd(stride, ranks) > 1) ++stride;
    count = (range.size() + stride - 1) / stride;
  }

  [[nodiscard]] long value(long index) const { return first + index * stride; }
  [[nodiscard]] long index_of(long counter) const { return (counter - first) / stride; }
};

json::Value toJSON(const Axis& axis) {
  json::Array values;
  for (long index = 0; index < axis.count; ++index) values.emplace_back(axis.value(index));
  return json::Object{{"name", axis.name}, {"values", std::move(values)}};
}

struct Plot {
  Axis rows;
  Axis columns;
  std::vector<std::vector<int>> ranks = std::vector<std::vector<int>>(rows.count * columns.count);
  json::Array arrows;

  json::Value finish(const std::string& title, const std::vector<std::string>& fixed) {
    return json::Object{{"title", title + (fixed.empty() ? "" : ", at " + join(fixed)) +
                                      (rows.stride > 1 || columns.stride > 1 ? "; a sample" : "")},
                        {"rows", rows},
                        {"columns", columns},
                        {"ranks", ranks},
                        {"arrows", std::move(arrows)}};
  }
};

/// For each phase and rank, the boxes that it computes.
class Blocks {
 public:
  Blocks(const plan::Folding& folding, const Sizes& sizes)
      : ranks_(folding.grid().size()), boxes_(folding.plan().phases.size() * ranks_) {
    const plan::Plan& plan = folding.plan();
    const bool is_farm = plan.is_farm && ranks_ > 1;
    for (int phase = 0; phase < std::ssize(plan.phases); ++phase)
      for (int rank = 0; rank < ranks_; ++rank) {
        std::vector<Box>& own = boxes_[phase * ranks_ + rank];
        if (!plan.phases[phase].turns.empty() && ranks_ > 1)
          for (long step = 0; step < folding.turning(phase).steps(); ++step)
            own.push_back(folding.turning(phase).block(rank, step));
        else if (!is_farm || plan.phases[phase].kind == plan::Phase::Kind::Serial)
          own = folding.blocks(phase, rank);
      }
    // One of the orders in which a farm's workers may get its tasks.
    const plan::Tasks tasks(plan, sizes.symbols, ranks_ - 1);
    for (long index = 0; is_farm && index < tasks.count(); ++index)
      boxes_[tasks[index].phase * ranks_ + 1 + index % (ranks_ - 1)].push_back(tasks[index].block);
  }

  [[nodiscard]] int ranks() const { return ranks_; }

  /// The ranks with a block of `phase` for which `matches` holds.
  [[nodiscard]] std::vector<int> find(int phase, const plan::Matcher& matches) const {
    std::vector<int> found;
    for (int rank = 0; rank < ranks_; ++rank)
      if (std::ranges::any_of(boxes_[phase * ranks_ + rank], matches)) found.push_back(rank);
    return found;
  }

 private:
  int ranks_;
  std::vector<std::vector<Box>> boxes_;
};

Range range_of(const isl::set& points, int level) {
  return {poly::to_integer(points.dim_min_val(level)), poly::to_integer(points.dim_max_val(level))};
}

class IterationPlotter {
 public:
  IterationPlotter(const Survey& survey, const Mapping& mapping, const Blocks& blocks,
                   const Sizes& sizes)
      : original_(survey.scop), mapping_(&mapping), blocks_(&blocks), sizes_(&sizes) {}

  std::optional<json::Value> plot(int statement) {
    const Statement& own = mapping_->scop.statements[statement];
    const int clocks = added_loops(statement);
    isl::set points = own.domain.intersect_params(sizes_->point).project_out_all_params();
    if (clocks < 0 || own.depth() == clocks || points.is_empty()) return {};
    const std::vector<int> loops = loops_to_draw(statement, clocks);
    std::vector<std::string> fixed;
    for (int level = clocks; level < own.depth(); ++level) {
      if (llvm::is_contained(loops, level)) continue;
      const Range range = range_of(points, level);
      const isl::aff counter = poly::variable(points, level);
      const long middle = poly::to_integer(
          points
              .intersect(counter.ge_set(poly::constant(points, std::midpoint(range.lo, range.hi))))
              .dim_min_val(level));
      points = points.intersect(counter.eq_set(poly::constant(points, middle)));
      fixed.push_back(own.loops[level].counter + " = " + std::to_string(middle));
    }
    std::array<Axis, 2> axes;
    for (const auto& [axis, level] : llvm::zip(llvm::reverse(axes), llvm::reverse(loops)))
      axis = Axis(own.loops[level].counter, range_of(points, level), blocks_->ranks());
    for (const auto& [axis, level] : llvm::zip(llvm::reverse(axes), llvm::reverse(loops)))
      points = points.intersect(poly::variable(points, level)
                                    .add_constant(-axis.first)
                                    .mod(axis.stride)
                                    .eq_set(poly::constant(points, 0)));

    Plot plot{axes[0], axes[1]};
    std::vector<int> levels = loops;
    for (int& level : levels) level -= clocks;
    for (const poly::Row& point : poly::points_of(points.apply(spot_of(statement, levels))))
      plot.ranks[plot.rows.index_of(point[0]) * plot.columns.count +
                 plot.columns.index_of(point[1])] = ranks_at(statement, point);
    add_arrows(plot, statement, points, levels);
    return plot.finish(own.name + ", line " + std::to_string(own.location.line), fixed);
  }

 private:
  /// The loops that the strategy has put around one of the user's statements; -1 for its own.
  [[nodiscard]] int added_loops(int statement) const {
    const Statement& own = mapping_->scop.statements[statement];
    const int position = statement_named(*original_, own.name);
    return position == std::ssize(original_->statements)
               ? -1
               : own.depth() - original_->statements[position].depth();
  }

  /// The loops along which the rank changes come first, and then inner ones.
  [[nodiscard]] std::vector<int> loops_to_draw(int statement, int first) const {
    const Phase& phase = mapping_->phases[phase_of(*mapping_, statement)];
    std::vector<int> loops;
    for (int level = mapping_->scop.statements[statement].depth() - 1; level >= first; --level)
      loops.push_back(level);
    std::ranges::stable_partition(loops, [&](int level) {
      return std::ranges::any_of(phase.folds, [&](const Fold& fold) {
        return poly::depends_on(phase.coordinates.at(statement)[fold.axis], level);
      });
    });
    loops.resize(std::min<std::size_t>(loops.size(), 2));
    std::ranges::sort(loops);
    return loops;
  }

  /// { instance -> [row, column, axes...] }, for the user's loops at `levels`.
  [[nodiscard]] isl::map spot_of(int statement, const std::vector<int>& levels) const {
    const isl::set& domain = mapping_->scop.statements[statement].domain;
    std::vector<isl::pw_aff> functions(2 - levels.size(), poly::constant(domain, 0));
    for (const int level : levels)
      functions.emplace_back(poly::variable(domain, level + added_loops(statement)));
    if (const Phase& phase = mapping_->phases[phase_of(*mapping_, statement)]; phase.axes() > 0)
      llvm::append_range(functions, phase.coordinates.at(statement));
    return poly::graph(domain, functions).intersect_params(sizes_->point).project_out_all_params();
  }

  [[nodiscard]] std::vector<int> ranks_at(int statement, std::span<const long> spot) const {
    return blocks_->find(phase_of(*mapping_, statement), [&](const Box& block) {
      return llvm::all_of(llvm::zip(spot.subspan(2), block.sides), [](const auto& pair) {
        const auto& [coordinate, side] = pair;
        return side.lo <= coordinate && coordinate <= side.hi;
      });
    });
  }

  /// In a sample, a dependence on a near iteration is drawn from the next point in its direction.
  void add_arrows(Plot& plot, int reader, const isl::set& points, const std::vector<int>& levels) {
    const isl::map targets = spot_of(reader, levels).intersect_domain(points);
    const auto size = static_cast<std::size_t>(poly::dimensions(targets.range()));
    const auto start = [](const Axis& axis, long from, long to) {
      const long steps = (std::abs(from - to) + axis.stride - 1) / axis.stride;
      return axis.index_of(to) + (from < to ? -steps : steps);
    };
    std::map<std::array<long, 4>, bool> arrows;
    for (const isl::map& values : poly::members(mapping_->dependences.values)) {
      const isl::map pairs = values.range_factor_domain();
      const int writer = statement_of(mapping_->scop, pairs.domain());
      if (statement_of(mapping_->scop, pairs.range()) != reader || added_loops(writer) < 0 ||
          mapping_->scop.statements[writer].depth() <= levels.back() + added_loops(writer))
        continue;
      const isl::map spots = pairs.intersect_params(sizes_->point)
                                 .project_out_all_params()
                                 .reverse()
                                 .apply_domain(targets)
                                 .apply_range(spot_of(writer, levels));
      for (const poly::Row& both : poly::points_of(spots.wrap().flatten())) {
        const auto to = std::span(both).first(size);
        const auto from = std::span(both).subspan(size);
        const std::array ends{start(plot.rows, from[0], to[0]), start(plot.columns, from[1], to[1]),
                              plot.rows.index_of(to[0]), plot.columns.index_of(to[1])};
        if (ends[0] >= 0 && ends[0] < plot.rows.count && ends[1] >= 0 &&
            ends[1] < plot.columns.count)
          arrows[ends] |= !std::ranges::includes(ranks_at(writer, from), ranks_at(reader, to));
      }
    }
    for (const auto& [ends, crosses] : arrows)
      if (plot.arrows.size() < kMostArrows && (crosses || ends[0] != ends[2] || ends[1] != ends[3]))
        plot.arrows.emplace_back(json::Object{{"from", json::Array{ends[0], ends[1]}},
                                              {"to", json::Array{ends[2], ends[3]}},
                                              {"crosses", crosses}});
  }

  const Scop* original_;
  const Mapping* mapping_;
  const Blocks* blocks_;
  const Sizes* sizes_;
};

/// The ranks that have `element` of `array` in one kind of set.
std::vector<int> ranks_with(const plan::Plan& plan, const Blocks& blocks, plan::Symbols symbols,
                            std::vector<plan::Elements> plan::Phase::* kind, int array,
                            const Box& element) {
  std::set<int> ranks;
  for (int phase = 0; phase < std::ssize(plan.phases); ++phase)
    for (const plan::Elements& elements : plan.phases[phase].*kind)
      if (elements.array == array)
        for (const int rank : blocks.find(phase, [&](const Box& block) {
               bool is_found = false;
               symbols.set_block(plan::Symbols::kBlock, block);
               for_each_run(
                   elements.piece, symbols, [&](const long*, long) { is_found = true; }, element);
               return is_found;
             }))
          ranks.insert(rank);
  return {ranks.begin(), ranks.end()};
}

json::Value plot_array(const plan::Plan& plan, const Blocks& blocks, const Sizes& sizes,
                       int position, Box element) {
  const plan::Array& array = plan.arrays[position];
  const int last = array.rank() - 1;
  Plot plot{last > 0 ? Axis("row", element.sides[last - 1], blocks.ranks()) : Axis(),
            Axis(last > 0 ? "column" : "index", element.sides[last], blocks.ranks())};
  std::string title = array.name;
  for (Range& side : std::span(element.sides).first(std::max(0, last - 1))) {
    side.lo = side.hi = std::midpoint(side.lo, side.hi);
    title += "[" + std::to_string(side.lo) + "]";
  }
  for (const auto& [at, ranks] : llvm::enumerate(plot.ranks)) {
    const long row = plot.rows.value(static_cast<long>(at) / plot.columns.count);
    const long column = plot.columns.value(static_cast<long>(at) % plot.columns.count);
    if (last > 0) element.sides[last - 1] = {row, row};
    element.sides[last] = {column, column};
    if (blocks.ranks() == 1) ranks = {0};
    for (const auto kind : {&plan::Phase::exit, &plan::Phase::entry})
      if (ranks.empty()) ranks = ranks_with(plan, blocks, sizes.symbols, kind, position, element);
  }
  return plot.finish(title + (array.written ? ", at the end" : ", at the start"), {});
}

}  // namespace

json::Array plot_iterations(const Survey& survey, const Mapping& mapping,
                            const plan::Folding& folding, const Sizes& sizes) {
  const Blocks blocks(folding, sizes);
  IterationPlotter plotter(survey, mapping, blocks, sizes);
  const std::vector<int> heavy = heavy_statements(*survey.scop, all_statements(*survey.scop), 0);
  json::Array plots;
  for (const Phase& phase : mapping.phases)
    for (const int statement : llvm::reverse(phase.statements)) {
      const int original = statement_named(*survey.scop, mapping.scop.statements[statement].name);
      if (plots.size() == kMostPlots || !llvm::is_contained(heavy, original)) continue;
      if (std::optional<json::Value> plot = plotter.plot(statement)) {
        plots.push_back(std::move(*plot));
        break;
      }
    }
  return plots;
}

json::Array plot_arrays(const plan::Folding& folding, const Sizes& sizes) {
  const Blocks blocks(folding, sizes);
  json::Array plots;
  for (const auto& [position, array] : llvm::enumerate(folding.plan().arrays))
    if (const Box touched = bounding_box(array.touches, sizes.symbols);
        array.rank() > 0 && !touched.empty && plots.size() < 2 * kMostPlots)
      plots.push_back(
          plot_array(folding.plan(), blocks, sizes, static_cast<int>(position), touched));
  return plots;
}

}  // namespace toroid

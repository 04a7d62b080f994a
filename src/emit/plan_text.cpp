#include "emit/plan_text.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

#include "emit/arrays.h"
#include "emit/code.h"
#include "emit/set_text.h"
#include "local/instance_cost.h"
#include "local/locality.h"
#include "mapping/anchors.h"

namespace toroid {
namespace {

template <typename Numbers>
std::string attribute(const std::string& name, const Numbers& numbers) {
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (const auto number : numbers) parts.push_back(std::to_string(number));
  return parts.empty() ? "" : " " + name + "=" + join(parts, ",");
}

std::string number(const std::string& name, std::int64_t value) {
  return " " + name + "=" + std::to_string(value);
}

void add_set(PlanText& text, const std::string& head, const isl::set& set, Precision precision) {
  for (const std::string& piece : set_text(set, precision))
    text.push_back(join({head, piece}, " "));
}

void add_elements(PlanText& text, const Scop& scop, const std::string& keyword,
                  const std::vector<Elements>& list, Precision precision) {
  for (const Elements& elements : list)
    add_set(text,
            keyword + " " + scop.variables[elements.variable].name +
                (elements.to ? number("to", *elements.to) : ""),
            elements.set, precision);
}

std::string array_line(const Scop& scop, int position) {
  const Variable& variable = scop.variables[position];
  std::vector<std::int64_t> pointers;
  pointers.reserve(variable.dimensions.size());
  for (int at = 0; at < table_rank(variable); ++at)
    pointers.push_back(variable.dimensions[at].pointer_offset.value_or(-1));
  std::string line = "array " + variable.name + number("bytes", size_in_bytes(variable.type)) +
                     attribute("strides", fixed_strides(variable)) +
                     attribute("pointers", pointers);
  if (variable.view_of) return line + " piece_of=" + scop.variables[*variable.view_of].name;
  if (variable.is_temporary()) return line + " temporary";
  if (variable.offset != 0) line += number("offset", variable.offset);
  if (variable.family != 0) line += number("family", variable.family);
  return line + (is_written(scop, position) ? " written" : "") +
         (variable.has_narrow_index ? " narrow" : "") +
         (variable.is_read_ahead ? " read_ahead" : "");
}

/// The elements that the type of `variable` promises; none if a size is missing from it.
isl::set declared_elements(const Variable& variable, isl::ctx context) {
  isl::set elements = poly::universe(context, variable.rank());
  for (int at = 0; at < variable.rank(); ++at) {
    const isl::aff index = poly::variable(elements, at);
    elements = elements.intersect(index.ge_set(poly::constant(elements, 0)))
                   .intersect(index.lt_set(
                       poly::constant(elements, variable.dimensions[at].extent.value_or(0))));
  }
  return elements;
}

/// The elements of `variable` that the region may touch, or with `certain_only` surely touches.
isl::set footprint(const Scop& scop, int variable, bool certain_only) {
  const isl::set all = poly::universe(scop.context.ctx(), scop.variables[variable].rank());
  isl::set elements = touched_elements(scop, variable, certain_only);
  const auto add_loads = [&](const ExprPtr& value) {
    for_each_node(value, [&](const Expr& node) {
      if (node.op != Op::Load || node.id != variable) return;
      isl::set point = all;
      for (std::size_t at = 0; at < node.operands.size(); ++at)
        point = point.intersect(poly::variable(all, static_cast<int>(at))
                                    .eq_set(poly::constant(all, node.operands[at]->id)));
      elements = elements.unite(point);
    });
  };
  for (const Parameter& parameter : scop.parameters) add_loads(parameter.value);
  for (const Variable& other : scop.variables)
    for (const Dimension& dimension : other.dimensions) add_loads(dimension.stride);
  return elements.coalesce();
}

std::string phase_line(const Scop& scop, const Phase& phase, const Kernel& kernel,
                       std::size_t kernel_index) {
  constexpr std::array kKinds{"serial", "parallel", "pipeline", "modular"};
  const Tiling tiling = choose_tiling(scop, phase, kernel);
  std::string line = std::string("phase ") + kKinds.at(static_cast<std::size_t>(phase.kind)) +
                     number("kernel", static_cast<std::int64_t>(kernel_index)) +
                     attribute("tile", tiling.sides) + attribute("replicated", phase.replicated);
  if (phase.stepped) line += number("stepped", *phase.stepped);
  if (tiling.contiguous) line += number("contiguous", *tiling.contiguous);
  if (const std::optional<int> summed = phase.rotation ? phase.rotation->summed : std::nullopt)
    line += number("summed", *summed);
  return line + (tiling.few_tiles ? " few_tiles" : "");
}

std::string matrix(const std::string& name, const poly::Matrix& rows) {
  std::vector<std::string> parts;
  for (const poly::Row& row : rows) parts.push_back(attribute("", row).substr(2));
  return " " + name + "=" + join(parts, ";");
}

void add_transfers(PlanText& text, const Scop& scop, const Transfers& transfers) {
  add_elements(text, scop, "holds", transfers.holds, Precision::Outline);
  add_elements(text, scop, "entry", transfers.entry, Precision::Exact);
  add_elements(text, scop, "exit", transfers.exit, Precision::Exact);
  add_elements(text, scop, "sends", transfers.sends, Precision::Exact);
  add_elements(text, scop, "streams", transfers.streams, Precision::Exact);
  add_elements(text, scop, "piece", transfers.pieces, Precision::Exact);
}

void add_anchors(PlanText& text, const Scop& scop, const std::vector<Anchor>& anchors) {
  for (const Anchor& anchor : anchors)
    text.push_back("anchor " + scop.variables[anchor.variable].name +
                   attribute("axes", anchor.axes) + (anchor.is_read ? " read" : "") +
                   (anchor.is_written ? " written" : ""));
}

}  // namespace

PlanText describe_region(const Scop& scop, const std::vector<int>& arguments) {
  PlanText text;
  for (const Parameter& parameter : scop.parameters)
    text.push_back("size " + parameter.name +
                   (parameter.value->type == Type::UInt64 ? " unsigned" : ""));
  for (const Assumption& assumption : scop.assumptions)
    add_set(text, "unless", assumption.violation, Precision::Exact);
  if (scop.needs_traps_off) text.emplace_back("needs_traps_off");
  for (const int variable : arguments) {
    const std::string& name = scop.variables[variable].name;
    text.push_back(array_line(scop, variable));
    const isl::set touched = footprint(scop, variable, false);
    const isl::set valid =
        footprint(scop, variable, true)
            .unite(touched.intersect(declared_elements(scop.variables[variable], touched.ctx())));
    if (scop.variables[variable].rank() > 0 && !touched.is_subset(valid)) {
      text.back() += " uncertain";
      add_set(text, "valid " + name, valid, Precision::Outline);
    }
    add_set(text, "touches " + name, touched,
            table_rank(scop.variables[variable]) > 0 ? Precision::Exact : Precision::Outline);
  }
  return text;
}

PlanText describe_mapping(const Mapping& mapping, const std::vector<int>& stored,
                          std::size_t arguments) {
  PlanText text{"plan " + mapping.strategy + (mapping.is_farm ? " farm" : "") +
                (mapping.keeps_folds ? " keeps_folds" : "")};
  for (std::size_t at = arguments; at < stored.size(); ++at)
    text.push_back(array_line(mapping.scop, stored[at]));
  return text;
}

PlanText describe_phase(const Mapping& mapping, const Phase& phase, const Kernel& kernel,
                        std::size_t kernel_index, const Transfers& transfers) {
  const Scop& scop = mapping.scop;
  PlanText text{phase_line(scop, phase, kernel, kernel_index)};
  for (const Fold& fold : phase.folds) {
    text.push_back("fold " + std::to_string(fold.axis) + number("dimension", fold.dimension) +
                   (fold.cyclic > 0 ? number("cyclic", fold.cyclic) : ""));
    if (fold.range) add_set(text, "range", *fold.range, Precision::Outline);
  }
  if (mapping.follows_layouts) add_anchors(text, scop, find_anchors(scop, phase));
  isl::set extent = isl::set::empty(poly::universe(scop.context.ctx(), phase.axes()).space());
  isl::set times = isl::set::empty(poly::universe(scop.context.ctx(), phase.depth).space());
  for (const auto& [statement, cost] : instance_costs(scop, phase, kernel)) {
    const Statement& own = scop.statements[statement];
    std::vector<isl::pw_aff> point;
    if (phase.axes() > 0)
      point.assign(phase.coordinates.at(statement).begin(), phase.coordinates.at(statement).end());
    extent = extent.unite(
        poly::graph(own.domain.intersect(instances_at_time(own, phase.depth)), point).range());
    times = times.unite(run_times(own, phase.depth));
    for (int level = has_clock(own, phase) ? 1 : 0; level < own.depth(); ++level)
      point.emplace_back(poly::variable(own.domain, level));

    add_set(text,
            "work" + number("picoseconds", static_cast<std::int64_t>(1000 * cost.nanoseconds)) +
                number("bytes", static_cast<std::int64_t>(cost.bytes)) +
                number("pace", static_cast<std::int64_t>(cost.pace)),
            poly::graph(own.domain, point).range(), Precision::Outline);
  }
  add_set(text, "extent", extent, Precision::Outline);
  add_set(text, "times", times, Precision::Outline);
  add_transfers(text, scop, transfers);
  for (const Carried& carried : phase.rotation.value_or(Rotation{}).carried)
    text.push_back("operand " + scop.variables[carried.view].name +
                   number("home", home_of(mapping, carried.view)) +
                   attribute("axes", carried.axes) + (carried.is_result ? " result" : ""));
  return text;
}

PlanText describe_homes(const Mapping& mapping, const std::vector<Transfers>& transfers) {
  PlanText text;
  for (const auto& [phase, carried] : all_carried(mapping)) {
    text.emplace_back("phase home");
    if (mapping.follows_layouts)
      add_anchors(text, mapping.scop, find_anchors(mapping.scop, mapping.phases[phase], carried));
    add_transfers(text, mapping.scop, transfers[home_of(mapping, carried.view)]);
  }
  return text;
}

PlanText describe_turns(const Mapping& mapping) {
  constexpr std::array kKinds{"shift", "broadcast", "reduce"};
  PlanText text;
  for (const auto& [position, phase] : llvm::enumerate(mapping.phases))
    for (const plan::Turn& turn : turns_of(mapping, phase)) {
      std::string line = "turn " + std::to_string(position) + matrix("inverse", turn.inverse);
      const Rotation rotation = phase.rotation.value_or(Rotation{});
      for (const auto& [carried, route] : llvm::zip(rotation.carried, turn.routes)) {
        const std::string& name = mapping.scop.variables[carried.view].name;
        poly::Matrix layout = route.pattern;
        layout.push_back(route.move);
        line += " " + name + "=" + kKinds.at(static_cast<std::size_t>(route.kind)) +
                matrix(name + ".layout", layout);
      }
      text.push_back(line + (turn.gathers ? " gathers" : "") +
                     (turn.needs_square ? " square" : "") + (turn.allows_copies ? " copies" : ""));
    }
  return text;
}

}  // namespace toroid

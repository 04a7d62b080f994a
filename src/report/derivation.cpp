#include "report/derivation.h"

#include <llvm/ADT/STLExtras.h>

#include "analysis/graph.h"
#include "emit/code.h"
#include "mapping/network.h"
#include "mapping/systolic_cuts.h"
#include "report/describe.h"
#include "report/units.h"

namespace toroid {
namespace {

namespace json = llvm::json;

/// The most iterations of one loop that are taken one by one: in words, and in a picture.
constexpr long kCountedSide = 32;
constexpr long kDrawnSide = 8;
constexpr std::size_t kListed = 16;

struct Derivation {
  Scop scop;
  Recurrence recurrence;
  std::vector<SystolicArray> arrays;
  SystolicArray chosen;

  [[nodiscard]] const Statement& lead() const { return scop.statements[recurrence.lead]; }
};

std::optional<ArrayCut> spatial_cut_of(const Planned& candidate) {
  for (const ArrayCut cut : {ArrayCut::Diagonal, ArrayCut::Orthogonal, ArrayCut::Rectangular})
    if (candidate.mapping->strategy == name_of(cut)) return cut;
  return {};
}

/// Requires: some candidate is a spatial cut.
Derivation derive(const Survey& survey) {
  Derivation derivation{*survey.scop};
  Dependences dependences = *survey.dependences;
  derivation.recurrence = find_recurrence(derivation.scop, dependences);
  derivation.arrays = derive_arrays(derivation.scop, derivation.recurrence);
  derivation.chosen = choose_array(derivation.arrays, survey.steering.projection, {});
  return derivation;
}

/// The iterations `origin + stride * x` of a recurrence, which are few enough to look at.
struct Lattice {
  poly::Row origin;
  long stride = 1;
  /// The values of x.
  isl::set points;

  [[nodiscard]] std::string remark() const {
    return stride == 1 ? ""
                       : ", taking one iteration in " + std::to_string(stride) + " of each loop";
  }
};

Lattice lattice_of(const Derivation& derivation, const Sizes& sizes, long side) {
  const isl::set domain =
      derivation.lead().domain.intersect_params(sizes.point).project_out_all_params();
  Lattice lattice{poly::Row(poly::dimensions(domain)), 1, domain};
  if (domain.is_empty()) return lattice;
  for (int loop = 0; loop < poly::dimensions(domain); ++loop) {
    lattice.origin[loop] = poly::to_integer(domain.dim_min_val(loop));
    lattice.stride =
        std::max(lattice.stride,
                 (poly::to_integer(domain.dim_max_val(loop)) - lattice.origin[loop]) / side + 1);
  }
  isl::multi_aff spread = isl::multi_aff::identity_on_domain(domain.space()).scale(lattice.stride);
  for (int loop = 0; loop < poly::dimensions(domain); ++loop)
    spread = spread.set_at(loop, spread.at(loop).add_constant(lattice.origin[loop]));
  lattice.points = domain.preimage(spread);
  return lattice;
}

/// The rank of each cell of `lattice`, by the folding that the runtime would use.
std::function<int(const Cell&)> ranks_of_cells(const Survey& survey, const Derivation& derivation,
                                               const Lattice& lattice, const cost::Choice& choice,
                                               const Sizes& sizes) {
  const Mapping& mapping = *survey.candidates[choice.plan].mapping;
  const int lead = statement_named(mapping.scop, derivation.lead().name);
  const auto phase = std::ranges::find_if(
      mapping.phases, [&](const Phase& other) { return contains(other.statements, lead); });
  const plan::Folding folding(survey.region.plans[choice.plan], sizes.symbols, choice.shape);
  return [placement = folding.placement(static_cast<int>(phase - mapping.phases.begin())),
          folded = folded_axes(*phase),
          axes = axes_of(*spatial_cut_of(survey.candidates[choice.plan])),
          origin = derivation.chosen.in_plane(lattice.origin),
          stride = lattice.stride](const Cell& cell) {
    const poly::Row place = poly::combine(origin, 1, {cell[0], cell[1]}, stride);
    std::array<long, plan::kGridDimensions> point{};
    for (const auto& [axis, function] : llvm::zip(folded, axes))
      point.at(axis) = poly::dot(function, place);
    return placement.owner(placement.cell_at(point.data()), 0);
  };
}

std::string functions_text(const Statement& statement, const poly::Matrix& rows) {
  std::vector<isl::aff> functions;
  for (const poly::Row& row : rows)
    functions.push_back(poly::weighted_sum(row, poly::counters_of(statement.domain)));
  return describe_coordinates(statement, functions);
}

std::string array_text(const Derivation& derivation, const SystolicArray& array) {
  std::vector<std::string> links;
  for (const poly::Row& link : array.links()) links.push_back(poly::to_string(link));
  return (array.projection.empty() ? "" : "along " + poly::to_string(array.projection) + ", ") +
         "tick " + functions_text(derivation.lead(), {array.schedule}) + " in cell " +
         functions_text(derivation.lead(), array.allocation) + ": " + array.shape() +
         (links.empty() ? "" : " with links " + join(links));
}

std::string shortened(std::vector<std::string> items) {
  if (items.size() > kListed) {
    items.resize(kListed);
    items.emplace_back("...");
  }
  return join(items);
}

std::string network_text(const Network& network) {
  std::vector<std::string> nodes;
  std::vector<std::string> edges;
  nodes.reserve(network.supernodes.size());
  edges.reserve(network.superedges.size());
  for (const auto& [rank, cells] : network.supernodes) nodes.push_back(std::to_string(cells));
  for (const auto& [ranks, count] : network.superedges)
    edges.push_back(std::to_string(ranks.first) + " -> " + std::to_string(ranks.second) + " (" +
                    std::to_string(count) + ")");
  return counted(static_cast<double>(nodes.size()), "supernode") +
         (nodes.empty() ? "" : " of " + shortened(nodes) + " cells") + "; " +
         counted(static_cast<double>(edges.size()), "superedge") +
         (edges.empty() ? "" : ": " + shortened(edges));
}

}  // namespace

void explain_systolic(llvm::raw_ostream& out, const Survey& survey, const Questions& questions) {
  if (std::ranges::none_of(survey.candidates,
                           [](const Planned& other) { return spatial_cut_of(other).has_value(); }))
    return;
  const Derivation derivation = derive(survey);
  out << "  uniform recurrence, "
      << describe_lines(derivation.scop, derivation.recurrence.statements) << ":\n";
  for (const auto& [at, flow] : llvm::enumerate(derivation.chosen.flows))
    out << "    " << flow.array
        << (at < derivation.recurrence.flows.size() ? " flows" : " is broadcast, and so passed")
        << " along " << poly::to_string(flow.direction) << "\n";
  out << "  systolic arrays:\n";
  for (const SystolicArray& array : derivation.arrays)
    out << (array.projection == derivation.chosen.projection ? "  * " : "    ")
        << array_text(derivation, array) << "\n";

  const Sizes sizes = sizes_of(survey, questions.sizes);
  const Lattice lattice = lattice_of(derivation, sizes, kCountedSide);
  const std::vector<Cell> cells = cells_of(derivation.chosen, lattice.points);
  const poly::Matrix links = derivation.chosen.links();
  out << "  cuts of the array marked *" << (sizes.named.empty() ? "" : ", for " + sizes.text())
      << lattice.remark() << ": " << counted(static_cast<double>(cells.size()), "cell") << ", "
      << counted(
             static_cast<double>(form_network(cells, links, [](const Cell&) { return 0; }).edges),
             "edge")
      << "\n";
  for (const auto& [position, candidate] : llvm::enumerate(survey.candidates)) {
    if (!spatial_cut_of(candidate)) continue;
    const cost::Choice choice =
        shape_for(survey, position, sizes, questions.rank_count(), questions);
    out << "    " << candidate.mapping->strategy << " on " << choice.shape.grid.name() << ": "
        << network_text(form_network(cells, links,
                                     ranks_of_cells(survey, derivation, lattice, choice, sizes)))
        << "\n";
  }
}

std::optional<json::Object> systolic_picture(const Survey& survey, const cost::Choice& choice,
                                             const Sizes& sizes) {
  if (!spatial_cut_of(survey.candidates[choice.plan])) return {};
  const Derivation derivation = derive(survey);
  const SystolicArray& array = derivation.chosen;
  const Lattice lattice = lattice_of(derivation, sizes, kDrawnSide);
  std::map<Cell, std::set<long>> ticks;
  for (const poly::Row& point : poly::points_of(lattice.points)) {
    const poly::Row cell = array.in_plane(point);
    ticks[{cell[0], cell[1]}].insert(poly::dot(array.schedule, point));
  }
  if (ticks.empty()) return {};

  const auto rank_of = ranks_of_cells(survey, derivation, lattice, choice, sizes);
  json::Array cells;
  for (const auto& [cell, busy] : ticks)
    cells.emplace_back(json::Object{
        {"at", json::Array(cell)}, {"rank", rank_of(cell)}, {"ticks", json::Array(busy)}});
  json::Array flows;
  for (const Flow& flow : array.flows)
    flows.emplace_back(
        json::Object{{"array", flow.array}, {"step", array.in_plane(flow.direction)}});
  return json::Object{
      {"title", "Systolic array: " + array_text(derivation, array) + lattice.remark() + "."},
      {"cells", std::move(cells)},
      {"flows", std::move(flows)}};
}

}  // namespace toroid

#include "transfers/transfers.h"

#include <algorithm>
#include <utility>

#include "analysis/graph.h"

namespace toroid {
namespace {

void add(std::vector<Elements>& list, int variable, const isl::set& set,
         std::optional<int> to = {}) {
  if (set.is_empty()) return;
  const auto known = std::ranges::find_if(
      list, [&](const Elements& other) { return other.variable == variable && other.to == to; });
  if (known == list.end())
    list.push_back({variable, set.coalesce(), to});
  else
    known->set = known->set.unite(set).coalesce();
}

/// Where a statement's accesses count as made: in its phase, or at the home of a carried array.
struct Site {
  int position = 0;
  const Phase* phase = nullptr;
  /// Those that its blocks bound.
  std::vector<int> axes;
};

class Planner {
 public:
  explicit Planner(const Mapping& mapping)
      : mapping_(&mapping),
        scop_(&mapping.scop),
        result_(mapping.phases.size() + all_carried(mapping).size()) {}

  void add_holdings() {
    for (const int statement : all_statements(*scop_)) add_footprints(statement);
  }

  void add_flows(const isl::union_map& flows) {
    for (const isl::map& values : poly::members(flows)) add_flow(values.uncurry());
  }

  void add_moves() {
    add_flows(mapping_->dependences.values);
    for (const isl::map& reads : poly::members(mapping_->dependences.live_in)) add_entry(reads);
    for (int variable = 0; std::cmp_less(variable, scop_->variables.size()); ++variable) {
      const Variable& own = scop_->variables[variable];
      if (!own.live_out || own.is_temporary() || own.view_of) continue;
      for (const isl::map& last : poly::members(last_writes(*scop_, variable)))
        add_exit(variable, last);
    }
  }

  [[nodiscard]] const std::vector<Transfers>& result() const { return result_; }

 private:
  [[nodiscard]] int whole_of(const Access& access) const {
    return scop_->variables[access.variable].view_of.value_or(access.variable);
  }

  [[nodiscard]] Site site_of(int statement, const Access& access) const {
    const Phase& phase = mapping_->phases[phase_of(*mapping_, statement)];
    if (phase.rotation)
      for (const Carried& carried : phase.rotation->carried)
        if (carried.view == access.variable)
          return {home_of(*mapping_, carried.view), &phase, carried.axes};
    return {phase_of(*mapping_, statement), &phase, folded_axes(phase)};
  }

  /// All of a statement's writes of one variable have the same site.
  [[nodiscard]] Site writing_site(int statement, int variable) const {
    return site_of(statement, *std::ranges::find_if(
                                  scop_->statements[statement].accesses, [&](const Access& access) {
                                    return access.is_write && whole_of(access) == variable;
                                  }));
  }

  /// Each site at which `statement` reads `variable`, with { instance -> element } for those reads.
  [[nodiscard]] std::vector<std::pair<Site, isl::map>> reading_sites(int statement,
                                                                     int variable) const {
    std::vector<std::pair<Site, isl::map>> sites;
    for (const Access& access : scop_->statements[statement].accesses) {
      if (access.is_write || whole_of(access) != variable) continue;
      const Site site = site_of(statement, access);
      const auto known = std::ranges::find(sites, site.position,
                                           [](const auto& entry) { return entry.first.position; });
      if (known == sites.end())
        sites.emplace_back(site, access.relation);
      else
        known->second = known->second.unite(access.relation);
    }
    return sites;
  }

  [[nodiscard]] isl::set in_block(const Site& site, int statement,
                                  const std::string& prefix = "") const {
    return instances_in_block(*scop_, *site.phase, statement, site.axes, prefix);
  }

  [[nodiscard]] bool needs_storage(int variable, int statement) const {
    return !is_block_private(scop_->variables[variable],
                             mapping_->phases[phase_of(*mapping_, statement)]) &&
           !is_passed_by_value(*scop_, variable);
  }

  void add_footprints(int statement) {
    const Statement& own = scop_->statements[statement];
    for (const Access& access : own.accesses) {
      const Site site = site_of(statement, access);
      const int whole = whole_of(access);
      if (whole == access.variable && !needs_storage(whole, statement)) continue;
      const isl::map elements = stored_elements(scop_->variables[whole], access.relation)
                                    .intersect_domain(in_block(site, statement));
      add(result_[site.position].holds, whole, elements.range());
      if (whole != access.variable)
        add(result_[phase_of(*mapping_, statement)].pieces, access.variable,
            elements.intersect_domain(instances_at_time(own, site.phase->depth)).range());
    }
  }

  void add_entry(const isl::map& reads) {
    const int statement = statement_of(*scop_, reads.domain());
    const int variable = variable_of(*scop_, reads.range());
    if (scop_->variables[variable].is_temporary() || !needs_storage(variable, statement)) return;
    const auto sites = reading_sites(statement, variable);
    for (const auto& [site, own] : sites)
      add(result_[site.position].entry, variable,
          (sites.size() > 1 ? reads.intersect(own) : reads)
              .intersect_domain(in_block(site, statement))
              .range());
  }

  void add_exit(int variable, const isl::map& writes) {
    const int statement = statement_of(*scop_, writes.domain());
    const Site site = writing_site(statement, variable);
    add(result_[site.position].exit, variable,
        writes.intersect_domain(in_block(site, statement)).range());
  }

  /// `values` is { [writer -> reader] -> element }.
  void add_flow(const isl::map& values) {
    const isl::map pairs = values.domain().unwrap();
    const int writer = statement_of(*scop_, pairs.domain());
    const int variable = variable_of(*scop_, values.range());
    if (!needs_storage(variable, writer)) return;
    const auto sites = reading_sites(statement_of(*scop_, pairs.range()), variable);
    for (const auto& [site, own] : sites)
      add_flow(sites.size() > 1 ? values.curry().intersect_range(own.wrap()).uncurry() : values,
               writing_site(writer, variable), site);
  }

  void add_flow(const isl::map& values, const Site& from, const Site& to) {
    const isl::map pairs = values.domain().unwrap();
    const int writer = statement_of(*scop_, pairs.domain());
    const int reader = statement_of(*scop_, pairs.range());
    const int variable = variable_of(*scop_, values.range());
    const Phase& source = *from.phase;
    if (source.kind == Phase::Kind::Serial && to.phase->kind == Phase::Kind::Serial &&
        source.replicated == to.phase->replicated)
      return;

    const isl::map any_pair = isl::map::universe(pairs.space());
    const isl::map received =
        any_pair.intersect_domain(in_block(from, writer))
            .intersect_domain(instances_at_time(scop_->statements[writer], source.depth))
            .intersect_range(in_block(to, reader, "to_"));
    const auto elements = [&](const isl::map& chosen) {
      return stored_elements(scop_->variables[variable], values.intersect_domain(chosen.wrap()))
          .range();
    };
    Transfers& moved = result_[from.position];
    if (from.position != to.position) {
      add(moved.sends, variable, elements(received), to.position);
      return;
    }
    if (!crosses_blocks(from, writer, reader, pairs)) return;
    const isl::map same_run = poly::equate_prefix(any_pair, source.depth);
    add(moved.sends, variable, elements(received.subtract(same_run)), to.position);
    if (source.stepped) {
      const isl::set step = instances_in_block(*scop_, source, writer, {*source.stepped});
      add(moved.streams, variable, elements(received.intersect(same_run).intersect_domain(step)),
          to.position);
    }
  }

  static bool crosses_blocks(const Site& site, int writer, int reader, const isl::map& pairs) {
    return std::ranges::any_of(site.axes, [&](int axis) {
      const isl::map together = site.phase->coordinates.at(writer)[axis].as_map().apply_range(
          site.phase->coordinates.at(reader)[axis].as_map().reverse());
      return !pairs.is_subset(together);
    });
  }

  const Mapping* mapping_;
  const Scop* scop_;
  std::vector<Transfers> result_;
};

}  // namespace

std::vector<Transfers> plan_transfers(const Mapping& mapping) {
  Planner planner(mapping);
  planner.add_holdings();
  planner.add_moves();
  return planner.result();
}

std::vector<Transfers> holdings(const Mapping& mapping) {
  Planner planner(mapping);
  planner.add_holdings();
  return planner.result();
}

std::vector<Transfers> plan_flows(const Mapping& mapping, const isl::union_map& values) {
  Planner planner(mapping);
  planner.add_flows(values);
  return planner.result();
}

}  // namespace toroid

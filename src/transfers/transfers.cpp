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

class Planner {
 public:
  explicit Planner(const Mapping& mapping)
      : mapping_(&mapping), scop_(&mapping.scop), result_(mapping.phases.size()) {}

  std::vector<Transfers> run() {
    for (const int statement : all_statements(*scop_)) add_footprints(statement);
    for (const isl::map& values : poly::members(mapping_->dependences.values))
      add_flow(values.uncurry());
    for (const isl::map& reads : poly::members(mapping_->dependences.live_in)) add_entry(reads);
    const isl::union_map order = sequential_order(*scop_);
    for (int variable = 0; std::cmp_less(variable, scop_->variables.size()); ++variable)
      if (scop_->variables[variable].live_out && !scop_->variables[variable].is_temporary())
        for (const isl::map& writes :
             poly::members(last_writes(accesses_of(*scop_, true, variable), order)))
          add_exit(variable, writes);
    return result_;
  }

 private:
  [[nodiscard]] int phase_of(int statement) const {
    return static_cast<int>(std::ranges::find_if(mapping_->phases,
                                                 [&](const Phase& phase) {
                                                   return contains(phase.statements, statement);
                                                 }) -
                            mapping_->phases.begin());
  }

  [[nodiscard]] int variable_of(const isl::map& relation) const {
    const std::string name = isl_map_get_tuple_name(relation.get(), isl_dim_out);
    return static_cast<int>(std::ranges::find(scop_->variables, name, &Variable::name) -
                            scop_->variables.begin());
  }

  [[nodiscard]] isl::set in_block(int statement, const std::string& prefix = "") const {
    const Phase& phase = mapping_->phases[phase_of(statement)];
    return instances_in_block(*scop_, phase, statement, phase.folded, prefix);
  }

  [[nodiscard]] bool needs_storage(int variable, int statement) const {
    return !is_block_private(scop_->variables[variable], mapping_->phases[phase_of(statement)]) &&
           !is_passed_by_value(*scop_, variable);
  }

  /// { instance -> element } for the reads of `variable` that go through a rotating piece, or not.
  [[nodiscard]] isl::map reads_of(int statement, int variable, const isl::space& space,
                                  bool rotating) const {
    isl::map reads = isl::map::empty(space);
    for (const Access& access : scop_->statements[statement].accesses)
      if (!access.is_write &&
          (rotating ? scop_->variables[access.variable].view_of : access.variable) == variable)
        reads = reads.unite(access.relation);
    return reads;
  }

  void add_footprints(int statement) {
    const int position = phase_of(statement);
    const Phase& phase = mapping_->phases[position];
    for (const Access& access : scop_->statements[statement].accesses) {
      const Variable& variable = scop_->variables[access.variable];
      if (!variable.view_of) {
        if (needs_storage(access.variable, statement))
          add(result_[position].holds, access.variable,
              stored_elements(variable, access.relation)
                  .intersect_domain(in_block(statement))
                  .range());
        continue;
      }
      // A piece is the same on every rank that it passes, so the axis along which it moves is left
      // out.
      std::vector<int> axes = first_axes(phase.axes());
      for (const Carried& carried : phase.rotation.value_or(Rotation{}).carried)
        if (carried.view == access.variable)
          std::erase(axes, static_cast<int>(poly::pivot_of(carried.layout.move)));
      add(result_[position].pieces, access.variable,
          access.relation.intersect_domain(instances_in_block(*scop_, phase, statement, axes))
              .intersect_domain(instances_at_time(scop_->statements[statement], phase.depth))
              .range());
    }
  }

  void add_entry(const isl::map& reads) {
    const int statement = statement_of(*scop_, reads.domain());
    const int variable = variable_of(reads);
    const Phase& phase = mapping_->phases[phase_of(statement)];
    if (scop_->variables[variable].is_temporary() || !needs_storage(variable, statement) ||
        phase.kind == Phase::Kind::Serial)
      return;
    const isl::map kept = phase.rotation
                              ? reads.intersect(reads_of(statement, variable, reads.space(), false))
                              : reads;
    add(result_[phase_of(statement)].entry, variable,
        kept.intersect_domain(in_block(statement)).range());
  }

  void add_exit(int variable, const isl::map& writes) {
    const int statement = statement_of(*scop_, writes.domain());
    if (mapping_->phases[phase_of(statement)].kind != Phase::Kind::Serial)
      add(result_[phase_of(statement)].exit, variable,
          writes.intersect_domain(in_block(statement)).range());
  }

  /// `values` is { [writer -> reader] -> element }.
  void add_flow(isl::map values) {
    const isl::map pairs = values.domain().unwrap();
    const int writer = statement_of(*scop_, pairs.domain());
    const int reader = statement_of(*scop_, pairs.range());
    const int variable = variable_of(values);
    const int from = phase_of(writer);
    const int to = phase_of(reader);
    const Phase& source = mapping_->phases[from];
    const Phase& target = mapping_->phases[to];
    if (!needs_storage(variable, writer) ||
        (source.kind == Phase::Kind::Serial && target.kind == Phase::Kind::Serial))
      return;

    const isl::map any_pair = isl::map::universe(pairs.space());
    const isl::map now =
        any_pair.intersect_domain(in_block(writer))
            .intersect_domain(instances_at_time(scop_->statements[writer], source.depth));
    const auto elements = [&](const isl::map& flow, const isl::map& chosen) {
      return stored_elements(scop_->variables[variable], flow.intersect_domain(chosen.wrap()))
          .range();
    };
    if (target.rotation) {
      // Rank 0 deals out the pieces that rotate, so their values go there.
      const auto read_by = [&](bool rotating) {
        const isl::map reads =
            reads_of(reader, variable, values.curry().range().unwrap().space(), rotating);
        return values.curry().intersect_range(reads.wrap()).uncurry();
      };
      add(result_[from].sends, variable, elements(read_by(true), now));
      values = read_by(false);
    }

    const isl::map received = now.intersect_range(in_block(reader, "to_"));
    if (from != to) {
      add(result_[from].sends, variable, elements(values, received), to);
      return;
    }
    if (!crosses_blocks(source, writer, reader, pairs)) return;
    const isl::map same_run = poly::equate_prefix(any_pair, source.depth);
    add(result_[from].sends, variable, elements(values, received.subtract(same_run)), to);
    if (source.kind == Phase::Kind::Pipeline && source.stepped) {
      const isl::set step = instances_in_block(*scop_, source, writer, {*source.stepped});
      add(result_[from].streams, variable,
          elements(values, received.intersect(same_run).intersect_domain(step)), to);
    }
  }

  static bool crosses_blocks(const Phase& phase, int writer, int reader, const isl::map& pairs) {
    return std::ranges::any_of(phase.folded, [&](int axis) {
      const isl::map together = phase.coordinates.at(writer)[axis].as_map().apply_range(
          phase.coordinates.at(reader)[axis].as_map().reverse());
      return !pairs.is_subset(together);
    });
  }

  const Mapping* mapping_;
  const Scop* scop_;
  std::vector<Transfers> result_;
};

}  // namespace

std::vector<Transfers> plan_transfers(const Mapping& mapping) { return Planner(mapping).run(); }

}  // namespace toroid

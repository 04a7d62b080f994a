#include "report/movements.h"

#include <llvm/ADT/STLExtras.h>

#include "emit/code.h"
#include "emit/set_text.h"
#include "mapping/owner_computes.h"
#include "report/units.h"
#include "transfers/transfers.h"

namespace toroid {
namespace {

constexpr double kEffort = 5e4;
constexpr std::size_t kPrintedRoutes = 12;

/// `whole` with nothing to move but `transfers`.
plan::Plan moving_only(plan::Plan whole, const Scop& scop, const std::vector<Transfers>& transfers,
                       const std::vector<std::string>& sizes) {
  const auto convert = [&](const std::vector<Elements>& list) {
    std::vector<plan::Elements> converted;
    for (const Elements& elements : list) {
      const auto array = std::ranges::find(whole.arrays, scop.variables[elements.variable].name,
                                           &plan::Array::name);
      for (const std::string& piece : set_text(elements.set, Precision::Exact))
        converted.push_back({static_cast<int>(array - whole.arrays.begin()),
                             elements.to.value_or(0), plan::parse_piece(piece, sizes)});
    }
    return converted;
  };
  for (const auto& [phase, moved] : llvm::zip(whole.phases, transfers)) {
    phase.entry = phase.exit = {};
    phase.sends = convert(moved.sends);
    phase.streams = convert(moved.streams);
  }
  return whole;
}

std::string when_of(const Mapping& mapping, const cost::Message& message) {
  const Phase& phase = mapping.phases[message.phase];
  std::vector<std::string> loops = mapping.scop.statements[phase.statements.front()].counters();
  loops.resize(phase.depth);
  const std::string around = loops.empty() ? "outside all loops" : "for each " + join(loops);
  return message.kind == cost::Message::Kind::Step ? "in the steps of a pipeline, " + around
                                                   : around;
}

/// Sorts the messages of one statement and array by their loop level and their route.
class Ledger {
 public:
  Ledger(const Mapping& mapping, const plan::Plan& plan, const cost::Machine& machine)
      : mapping_(&mapping), plan_(&plan), machine_(&machine) {}

  void add(const cost::Message& message) {
    auto& [movement, routes] =
        levels_[{mapping_->phases[message.phase].depth, when_of(*mapping_, message)}];
    auto& [count, sections] = routes[{message.from, message.to}];
    count += message.weight * message.parts();
    movement.messages += message.weight * message.parts();
    movement.bytes += message.weight * message.bytes;
    for (const auto& [array, box] : message.sections) {
      plan::Box& all = sections.try_emplace(array, plan::kNoBox).first->second;
      all = hull(all, box);
      movement.array = array_name(*plan_, array);
    }
  }

  void append_to(std::vector<Movement>& movements, const Statement& reader, bool is_exact) const {
    for (const auto& [level, entry] : levels_) {
      Movement& movement = movements.emplace_back(entry.first);
      std::tie(movement.level, movement.when) = level;
      movement.statement = reader.name;
      movement.line = reader.location.line;
      movement.is_exact = is_exact;
      movement.seconds = movement.messages * machine_->message_seconds +
                         movement.bytes / machine_->network_bytes_per_second;
      for (const auto& [ranks, route] : entry.second)
        movement.routes.push_back(
            {ranks.first, ranks.second, route.first, sections_text(*plan_, route.second)});
    }
  }

 private:
  using Routes = std::map<std::pair<int, int>, std::pair<double, std::map<int, plan::Box>>>;

  const Mapping* mapping_;
  const plan::Plan* plan_;
  const cost::Machine* machine_;
  std::map<std::pair<int, std::string>, std::pair<Movement, Routes>> levels_;
};

}  // namespace

std::optional<std::vector<Movement>> find_movements(const Survey& survey,
                                                    const cost::Choice& choice, const Sizes& sizes,
                                                    const cost::Machine& machine) {
  const Mapping& mapping = *survey.candidates[choice.plan].mapping;
  if (mapping.strategy != kOwnerStrategy && mapping.strategy != kAsWrittenStrategy) return {};
  std::map<std::pair<int, std::string>, isl::union_map> flows;
  for (const isl::map& values : poly::members(mapping.dependences.values)) {
    const isl::map reads = values.range().unwrap();
    const std::pair key(statement_of(mapping.scop, reads.domain()), poly::name_of(reads.range()));
    isl::union_map& known = flows.try_emplace(key, values).first->second;
    known = known.unite(values);
  }

  std::vector<Movement> movements;
  for (const auto& [key, values] : flows) {
    const plan::Plan plan = moving_only(survey.region.plans[choice.plan], mapping.scop,
                                        plan_flows(mapping, values), survey.region.sizes);
    const plan::Folding folding(plan, sizes.symbols, choice.shape);
    const cost::Sampling sampling =
        cost::affordable_sampling(folding, sizes.symbols, machine.threads, kEffort);
    Ledger ledger(mapping, plan, machine);
    cost::for_each_message(folding, sizes.symbols, machine.threads, sampling,
                           [&](const cost::Message& message) { ledger.add(message); });
    ledger.append_to(movements, mapping.scop.statements[key.first], sampling.takes_all());
  }
  return movements;
}

void print_movements(llvm::raw_ostream& out, const std::vector<Movement>& movements) {
  if (movements.empty()) out << "    no statement reads from another rank\n";
  for (const Movement& movement : movements) {
    out << "    " << movement.statement << ", line " << movement.line << ", gets " << movement.array
        << " at loop level " << movement.level << " (" << movement.when
        << "): " << (movement.is_exact ? "" : "about ") << counted(movement.messages, "message")
        << ", " << bytes_text(movement.bytes) << ", " << duration_text(movement.seconds) << "\n";
    for (const Movement::Route& route : llvm::ArrayRef(movement.routes).take_front(kPrintedRoutes))
      out << "      " << route.from << " -> " << route.to << ": " << route.sections
          << (movement.is_exact ? " in " + counted(route.messages, "message") : "") << "\n";
    if (!movement.is_exact || movement.routes.size() > kPrintedRoutes) out << "      and so on\n";
  }
}

llvm::json::Value toJSON(const Movement& movement) {
  llvm::json::Array routes;
  for (const Movement::Route& route : movement.routes) {
    llvm::json::Object entry{{"from", route.from}, {"to", route.to}, {"sections", route.sections}};
    if (movement.is_exact) entry["messages"] = route.messages;
    routes.emplace_back(std::move(entry));
  }
  return llvm::json::Object{{"statement", movement.statement},
                            {"line", movement.line},
                            {"array", movement.array},
                            {"level", movement.level},
                            {"when", movement.when},
                            {"messages", std::round(movement.messages)},
                            {"bytes", std::round(movement.bytes)},
                            {"seconds", movement.seconds},
                            {"exact", movement.is_exact},
                            {"routes", std::move(routes)}};
}

}  // namespace toroid

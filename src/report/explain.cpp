#include "report/explain.h"

#include <llvm/Support/FormatVariadic.h>

#include "cost/choices.h"
#include "emit/code.h"
#include "report/describe.h"

namespace toroid {
namespace {

std::string duration(double seconds) { return llvm::formatv("{0:F3} ms", seconds * 1e3); }

void explain_costs(llvm::raw_ostream& out, const Scop& scop, const std::vector<std::string>& text) {
  const plan::Region region =
      plan::parse_region(std::vector<std::string_view>(text.begin(), text.end()));
  plan::Symbols sizes;
  std::vector<std::string> settings;
  const isl::set point = poly::universe(scop.context.ctx(), 0).intersect_params(scop.typical);
  for (int at = 0; at < std::ssize(region.sizes); ++at) {
    const isl::val value = point.max_val(poly::parameter(point, region.sizes[at]));
    sizes[at] = value.is_int() ? poly::to_integer(value) : 0;
    settings.push_back(region.sizes[at] + " = " + std::to_string(sizes[at]));
  }
  out << "  estimated costs" << (settings.empty() ? "" : " for " + join(settings))
      << " (the runtime decides again for each call):\n";
  for (const int ranks : {1, 4, 64}) {
    const cost::Machine machine{.ranks = ranks};
    for (const cost::Choice& choice : cost::rank_choices(
             region, sizes, machine, ranks == 1 ? cost::Policy::Never : cost::Policy::Always))
      out << llvm::formatv(
          "    {0,-9} on {1,2} x {2,-2}: {3} = {4} computing + {5} exchanges + {6} entry and "
          "exit\n",
          region.plans[choice.plan].strategy, choice.shape.grid.rows, choice.shape.grid.columns,
          duration(choice.estimate.seconds()), duration(choice.estimate.compute_seconds),
          duration(choice.estimate.exchange_seconds), duration(choice.estimate.entry_exit_seconds));
    const cost::Choice best =
        cost::rank_choices(region, sizes, machine, cost::Policy::Auto).front();
    out << llvm::formatv("    choice with {0} rank{1} of one thread: {2} on {3} x {4}\n", ranks,
                         ranks == 1 ? "" : "s", region.plans[best.plan].strategy,
                         best.shape.grid.rows, best.shape.grid.columns);
  }
}

}  // namespace

std::string explain_region(const Scop& scop, const Dependences& dependences,
                           const std::vector<std::string>& descriptions,
                           const std::map<std::string, Refusal>& refusals,
                           const std::vector<std::string>& plan) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << scop.location.file << ":" << scop.location.line << ": region\n  statements:\n";
  for (const int statement : all_statements(scop))
    out << "    " << scop.statements[statement].name << "["
        << join(scop.statements[statement].counters()) << "], " << describe_lines(scop, {statement})
        << ": " << poly::to_string(scop.statements[statement].domain) << "\n";
  out << "  dependences:" << (dependences.edges.empty() ? " none\n" : "\n");
  for (const Edge& edge : dependences.edges)
    out << "    " << describe_lines(scop, {edge.from}) << " -> " << describe_lines(scop, {edge.to})
        << ": " << poly::to_string(edge.pairs) << "\n";
  out << "  checked at run time:\n    no element that the region writes has a second name\n";
  for (const Assumption& assumption : scop.assumptions)
    out << "    line " << assumption.location.line << ": " << assumption.claim << "; false for "
        << poly::to_string(assumption.violation) << "\n";
  out << "  candidates:\n";
  for (const std::string& line : descriptions) out << "    " << line << "\n";
  for (const auto& [strategy, refusal] : refusals)
    out << "    not " << strategy << ": " << refusal.reason << "\n";
  explain_costs(out, scop, plan);
  return text;
}

}  // namespace toroid

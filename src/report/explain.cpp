#include "report/explain.h"

#include <llvm/Support/FormatVariadic.h>

#include "emit/code.h"
#include "report/derivation.h"
#include "report/describe.h"
#include "report/movements.h"
#include "report/units.h"

namespace toroid {
namespace {

std::string grid_text(plan::Grid grid) {
  return llvm::formatv("{0} x {1}{2}", grid.rows, grid.columns,
                       grid.layers > 1 ? " x " + std::to_string(grid.layers) : "");
}

void explain_costs(llvm::raw_ostream& out, const Survey& survey, const Questions& questions) {
  const Sizes sizes = sizes_of(survey, questions.sizes);
  const auto name = [&](const cost::Choice& choice) {
    return survey.region.plans[choice.plan].strategy;
  };
  out << "  estimated costs" << (sizes.named.empty() ? "" : " for " + sizes.text())
      << " (the runtime decides again for each call):\n";
  for (const int ranks : questions.ranks ? std::vector{*questions.ranks} : std::vector{1, 4, 64}) {
    std::vector<cost::Choice> choices;
    for (std::size_t candidate = 0; candidate < survey.offered; ++candidate)
      if (const cost::Choice choice = shape_for(survey, candidate, sizes, ranks, questions);
          ranks == 1 ? !survey.region.plans[candidate].is_variant : choice.shape.grid.size() > 1)
        choices.push_back(choice);
    std::ranges::stable_sort(choices, {},
                             [](const cost::Choice& choice) { return choice.estimate.seconds(); });
    for (const cost::Choice& choice : choices)
      out << llvm::formatv(
          "    {0,-9} on {1,-7}: {2} = {3} computing + {4} exchanges + {5} entry and exit\n",
          name(choice), grid_text(choice.shape.grid), duration_text(choice.estimate.seconds()),
          duration_text(choice.estimate.compute_seconds),
          duration_text(choice.estimate.exchange_seconds),
          duration_text(choice.estimate.entry_exit_seconds));
    const cost::Choice best = runtime_choice(survey, sizes, ranks, questions);
    out << "    choice with " << counted(ranks, "rank") << " of "
        << counted(questions.machine.threads, "thread") << ": " << name(best) << " on "
        << grid_text(best.shape.grid) << "\n";
  }
  for (std::size_t candidate = 0; candidate < survey.candidates.size(); ++candidate) {
    const cost::Choice choice =
        shape_for(survey, candidate, sizes, questions.rank_count(), questions);
    if (const auto movements = find_movements(survey, choice, sizes, questions.machine)) {
      out << "  " << name(choice) << " on " << grid_text(choice.shape.grid) << ", by statement:\n";
      print_movements(out, *movements);
    }
  }
}

}  // namespace

std::string explain_region(const Survey& survey, const Questions& questions) {
  const Scop& scop = *survey.scop;
  const Dependences& dependences = *survey.dependences;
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
  if (scop.needs_traps_off) out << "    floating-point traps are off\n";
  for (const Assumption& assumption : scop.assumptions)
    out << "    line " << assumption.location.line << ": " << assumption.claim << "; false for "
        << poly::to_string(assumption.violation) << "\n";
  out << "  candidates:\n";
  std::vector<std::string> others;
  for (const Planned& candidate : std::span(survey.candidates).first(survey.offered))
    for (const std::string& line : candidate.description) out << "    " << line << "\n";
  for (const Planned& candidate : std::span(survey.candidates).subspan(survey.offered))
    others.push_back(candidate.mapping->strategy);
  if (!others.empty()) out << "    on request, and priced by --what-if: " << join(others) << "\n";
  for (const auto& [strategy, refusal] : survey.refusals)
    out << "    not " << strategy << ": " << refusal.reason << "\n";
  explain_systolic(out, survey, questions);
  explain_costs(out, survey, questions);
  return text;
}

}  // namespace toroid

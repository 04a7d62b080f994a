#include "support/analysed.h"

#include <algorithm>
#include <catch2/catch.hpp>

#include "analysis/privatise.h"
#include "frontend/frontend.h"
#include "report/describe.h"

namespace toroid::testing {

Analysed::Analysed(const std::string& path, std::size_t region) {
  const SourceFile source = read_source(path, {}).value_or(SourceFile{});
  Scop scop = build_scop(context_.get(),
                         std::get<Program>(source.regions.at(region).readings.at(0).program));
  privatise(scop);
  candidates_ = propose_mappings(scop, analyse_dependences(scop), {});
}

const Mapping& Analysed::mapping(const std::string& strategy) const {
  const auto found = std::ranges::find(candidates_.mappings, strategy, &Mapping::strategy);
  REQUIRE(found != candidates_.mappings.end());
  return *found;
}

std::vector<std::string> Analysed::coordinates(const std::string& strategy,
                                               std::size_t phase) const {
  const Mapping& chosen = mapping(strategy);
  std::vector<std::string> texts;
  for (const auto& [statement, axes] : chosen.phases.at(phase).coordinates)
    texts.push_back(describe_coordinates(chosen.scop.statements[statement], axes));
  return texts;
}

}  // namespace toroid::testing

#include "report/sketch.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <cmath>

#include "cost/samples.h"
#include "emit/code.h"
#include "report/derivation.h"
#include "report/plots.h"
#include "report/units.h"

namespace toroid {
namespace {

namespace json = llvm::json;
using cost::Message;

constexpr long kSketchSize = 12;
constexpr int kSketchRanks = 16;
constexpr double kMostBlocks = 2000;
constexpr std::size_t kMostFrames = 60;
/// The curves go at least this far.
constexpr int kScalingRanks = 256;
/// The counts beside a measured run are worth a few seconds.
constexpr double kMeasuredEffort = 3e6;

/// Sizes at which every iteration can be drawn, if the region allows them.
Sizes sketch_sizes(const Survey& survey, const Questions& questions, const Sizes& asked) {
  const Sizes small = sizes_of(survey, questions.sizes, kSketchSize);
  const auto runs = [](const Statement& statement, const Sizes& sizes) {
    return !statement.domain.intersect_params(sizes.point).is_empty();
  };
  const bool loses_work = std::ranges::any_of(survey.scop->statements, [&](const Statement& own) {
    return runs(own, asked) && !runs(own, small);
  });
  return loses_work || failed_check(survey, small) ? asked : small;
}

/// The moment of a message: a key that sorts by time, and a label.
std::pair<std::vector<long>, std::string> moment_of(const Mapping& mapping,
                                                    const Message& message) {
  if (message.kind == Message::Kind::Entry) return {{-1}, "Entry"};
  if (message.kind == Message::Kind::Exit) return {{plan::kUnbounded}, "Exit"};
  const int real = static_cast<int>(mapping.phases.size());
  const int phase =
      message.phase < real ? message.phase : all_carried(mapping)[message.phase - real].first;
  const auto statement = [&](int of) { return mapping.phases[of].statements.front(); };
  std::vector<long> key;
  std::vector<std::string> words;
  for (const auto& [level, counter] : llvm::enumerate(message.time)) {
    // A loop stands where the first of the phases in it does.
    int first = phase;
    while (first > 0 && std::cmp_greater(mapping.phases[first - 1].depth, level) &&
           std::cmp_greater(common_depth(mapping.scop, {statement(first - 1), statement(phase)}),
                            level))
      --first;
    const Loop& loop = mapping.scop.statements[statement(phase)].loops[level];
    key.insert(key.end(), {first, loop.counts_down ? -counter : counter});
    words.push_back(loop.counter + " = " + std::to_string(counter));
  }
  const bool is_step = message.kind == Message::Kind::Step;
  key.insert(key.end(), {phase, is_step ? message.step : plan::kUnbounded});
  words.insert(words.begin(),
               (is_step ? "Step " + std::to_string(message.step) + " of phase " : "After phase ") +
                   std::to_string(phase));
  return {key, join(words)};
}

void add_frames(json::Object& sketch, const Mapping& mapping, const plan::Folding& folding,
                const Sizes& sizes, int threads) {
  std::map<std::pair<std::vector<long>, std::string>, json::Array> moments;
  const cost::Sampling start{
      .times = kMostFrames + 1, .steps = kMostFrames + 1, .from_start = true};
  cost::for_each_message(folding, sizes.symbols, threads, start, [&](const Message& message) {
    std::set<std::string> arrays;
    for (const auto& [array, box] : message.sections)
      arrays.insert(array_name(folding.plan(), array));
    moments[moment_of(mapping, message)].emplace_back(
        json::Object{{"from", message.from},
                     {"to", message.to},
                     {"arrays", join({arrays.begin(), arrays.end()}, ",")},
                     {"sections", sections_text(folding.plan(), message.sections)},
                     {"bytes", message.bytes}});
  });
  json::Array frames;
  for (auto& [moment, messages] : moments)
    if (frames.size() < kMostFrames)
      frames.emplace_back(
          json::Object{{"label", moment.second}, {"messages", std::move(messages)}});
  sketch["has_more_frames"] = moments.size() > frames.size();
  sketch["frames"] = std::move(frames);
}

json::Object sketch_of(const Survey& survey, const Forecast& forecast, const WhatIf& answer,
                       const Sizes& sizes, const Questions& questions) {
  // The grid is the one for the real sizes, but cyclic blocks of their size would be too large.
  cost::Choice choice =
      answer.ranks <= kSketchRanks
          ? forecast.choice
          : shape_for(survey, forecast.choice.plan, answer.sizes, kSketchRanks, questions);
  if (sizes.named != answer.sizes.named) choice.shape.cyclic = std::min(choice.shape.cyclic, 1L);
  const Mapping& mapping = *survey.candidates[choice.plan].mapping;
  const plan::Folding folding(survey.region.plans[choice.plan], sizes.symbols, choice.shape);
  const plan::Grid grid = choice.shape.grid;
  json::Object sketch{{"sizes", sizes_json(sizes)},
                      {"grid", json::Array{grid.rows, grid.columns, grid.layers}}};
  for (int phase = 0; phase < std::ssize(mapping.phases); ++phase)
    if (cost::dealt_blocks(folding.placement(phase)) > kMostBlocks) return sketch;
  sketch["iterations"] = plot_iterations(survey, mapping, folding, sizes);
  sketch["arrays"] = plot_arrays(folding, sizes);
  add_frames(sketch, mapping, folding, sizes, questions.machine.threads);
  if (std::optional<json::Object> array = systolic_picture(survey, choice, sizes))
    sketch["systolic"] = std::move(*array);
  return sketch;
}

json::Array scaling_of(const Survey& survey, int candidate, const WhatIf& answer,
                       const Questions& questions) {
  std::set<int> counts{answer.ranks};
  for (int ranks = 1; ranks <= std::max(kScalingRanks, answer.ranks); ranks *= 2)
    counts.insert(ranks);
  json::Array curve;
  for (const int ranks : counts)
    if (const double seconds =
            shape_for(survey, candidate, answer.sizes, ranks, questions).estimate.seconds();
        std::isfinite(seconds))
      curve.emplace_back(json::Object{{"ranks", ranks}, {"seconds", seconds}});
  return curve;
}

/// The file may have been compiled from another folder, so only its last name counts.
const MeasuredRegion* measurement_of(const Location& region, const Questions& questions) {
  for (const MeasuredRegion& run : questions.measured)
    if (run.line == region.line && run.calls > 0 &&
        llvm::sys::path::filename(run.file) == llvm::sys::path::filename(region.file))
      return &run;
  return nullptr;
}

json::Object comparison_with(const MeasuredRegion& run, const Survey& survey, Questions questions) {
  const Sizes sizes = sizes_of(survey, run.sizes);
  const auto calls = static_cast<double>(run.calls);
  json::Object comparison{{"strategy", run.strategy},
                          {"grid", run.grid.name()},
                          {"ranks", run.grid.size()},
                          {"sizes", sizes_json(sizes)},
                          {"calls", run.calls},
                          {"seconds", run.seconds / calls},
                          {"messages", run.messages / calls},
                          {"bytes", run.bytes / calls},
                          {"entry_bytes", run.entry_bytes / calls},
                          {"exit_bytes", run.exit_bytes / calls}};
  const auto& plans = survey.region.plans;
  const auto plan = std::ranges::find(plans, run.strategy, &plan::Plan::strategy);
  if (plan == plans.end()) return comparison;
  questions.grid = run.grid;
  const cost::Choice choice =
      shape_for(survey, plan - plans.begin(), sizes, run.grid.size(), questions);
  comparison["predicted"] = prediction_json(
      choice.estimate,
      cost::count_traffic(plan::Folding(*plan, sizes.symbols, choice.shape), sizes.symbols,
                          questions.machine.threads, kMeasuredEffort));
  return comparison;
}

}  // namespace

void add_page_details(json::Object& region, const Survey& survey, const WhatIf& answer,
                      const Questions& questions) {
  const Sizes small = sketch_sizes(survey, questions, answer.sizes);
  for (const auto& [entry, forecast] :
       llvm::zip(*region.getArray("candidates"), answer.forecasts)) {
    json::Object& candidate = *entry.getAsObject();
    candidate["description"] = survey.candidates[forecast.choice.plan].description;
    candidate["scaling"] = scaling_of(survey, forecast.choice.plan, answer, questions);
    candidate["sketch"] = sketch_of(survey, forecast, answer, small, questions);
  }
  if (const MeasuredRegion* run = measurement_of(survey.scop->location, questions))
    region["measured"] = comparison_with(*run, survey, questions);
}

}  // namespace toroid

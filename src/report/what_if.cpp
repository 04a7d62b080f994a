#include "report/what_if.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>

#include "report/units.h"

namespace toroid {
namespace {

namespace json = llvm::json;

/// Of counting one candidate's messages. The whole table must take well under a second.
constexpr double kEffort = 1e5;

const std::string& strategy_of(const Survey& survey, const cost::Choice& choice) {
  return survey.region.plans[choice.plan].strategy;
}

bool is_offered(const Survey& survey, const cost::Choice& choice) {
  return std::cmp_less(choice.plan, survey.offered);
}

std::string note_on(const Survey& survey, const WhatIf& answer, const cost::Choice& choice) {
  if (!is_offered(survey, choice)) return "on request";
  return choice.plan == answer.choice.plan && choice.shape.grid == answer.choice.shape.grid
             ? "chosen"
             : "";
}

std::string shape_text(const plan::Shape& shape) {
  return shape.grid.name() +
         (shape.cyclic > 0 ? ", cyclic(" + std::to_string(shape.cyclic) + ")" : "");
}

/// JSON has no infinity.
json::Value time_json(double seconds) {
  return std::isfinite(seconds) ? json::Value(seconds) : nullptr;
}

}  // namespace

WhatIf ask_what_if(const Survey& survey, const Questions& questions) {
  const Sizes sizes = sizes_of(survey, questions.sizes);
  const int ranks = questions.rank_count();
  WhatIf answer{sizes, ranks, failed_check(survey, sizes),
                runtime_choice(survey, sizes, ranks, questions)};
  for (std::size_t candidate = 0; candidate < survey.candidates.size(); ++candidate) {
    const cost::Choice choice = shape_for(survey, candidate, sizes, ranks, questions);
    const plan::Folding folding(survey.region.plans[candidate], sizes.symbols, choice.shape);
    answer.forecasts.push_back(
        {choice, cost::count_traffic(folding, sizes.symbols, questions.machine.threads, kEffort),
         cost::held_bytes(folding, sizes.symbols) + choice.estimate.buffer_bytes,
         find_movements(survey, choice, sizes, questions.machine)});
  }
  std::ranges::stable_sort(answer.forecasts, {}, [](const Forecast& forecast) {
    return forecast.choice.estimate.seconds();
  });
  return answer;
}

std::string what_if_table(const Survey& survey, const WhatIf& answer) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << survey.scop->location.file << ":" << survey.scop->location.line << ": "
      << (answer.sizes.named.empty() ? "" : answer.sizes.text() + " on ")
      << counted(answer.ranks, "rank") << "\n";
  if (answer.failed_check)
    out << "  at these sizes the original loops would run, since it is not true that "
        << *answer.failed_check << "\n";

  std::vector<std::array<std::string, 8>> rows{
      {"candidate", "grid", "time", "messages", "bytes", "entry and exit", "memory a rank", ""}};
  for (const auto& [choice, traffic, memory_bytes, movements] : answer.forecasts) {
    const std::string about = traffic.is_exact ? "" : "~";
    rows.push_back({strategy_of(survey, choice), shape_text(choice.shape),
                    duration_text(choice.estimate.seconds()),
                    llvm::formatv("{0}{1:F0}", about, traffic.messages),
                    about + bytes_text(traffic.bytes),
                    about + bytes_text(traffic.entry_bytes + traffic.exit_bytes),
                    bytes_text(memory_bytes), note_on(survey, answer, choice)});
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::size_t width = 0;
      for (const auto& other : rows) width = std::max(width, other[column].size());
      const std::string gap(width - row[column].size(), ' ');
      line +=
          "  " + (column < 2 || column + 1 == row.size() ? row[column] + gap : gap + row[column]);
    }
    out << llvm::StringRef(line).rtrim() << "\n";
  }
  out << "  the runtime would choose " << strategy_of(survey, answer.choice) << " on "
      << shape_text(answer.choice.shape) << ": " << duration_text(answer.choice.estimate.seconds())
      << "\n";
  for (const Forecast& forecast : answer.forecasts)
    if (forecast.movements) {
      out << "  " << strategy_of(survey, forecast.choice) << ", by statement:\n";
      print_movements(out, *forecast.movements);
    }
  return text;
}

json::Object prediction_json(const cost::Estimate& estimate, const cost::Traffic& traffic) {
  return json::Object{{"seconds", time_json(estimate.seconds())},
                      {"compute_seconds", time_json(estimate.compute_seconds)},
                      {"exchange_seconds", time_json(estimate.exchange_seconds)},
                      {"entry_exit_seconds", time_json(estimate.entry_exit_seconds)},
                      {"messages", std::round(traffic.messages)},
                      {"bytes", std::round(traffic.bytes)},
                      {"entry_bytes", std::round(traffic.entry_bytes)},
                      {"exit_bytes", std::round(traffic.exit_bytes)},
                      {"exact", traffic.is_exact}};
}

json::Object sizes_json(const Sizes& sizes) {
  json::Object values;
  for (const auto& [name, value] : sizes.named) values[name] = value;
  return values;
}

json::Object what_if_json(const Survey& survey, const WhatIf& answer) {
  json::Array candidates;
  for (const auto& [choice, traffic, memory_bytes, movements] : answer.forecasts) {
    json::Object candidate = prediction_json(choice.estimate, traffic);
    candidate["strategy"] = strategy_of(survey, choice);
    candidate["grid"] = choice.shape.grid.name();
    candidate["cyclic"] = choice.shape.cyclic;
    candidate["offered"] = is_offered(survey, choice);
    candidate["memory_bytes"] = std::round(memory_bytes);
    if (movements) candidate["movements"] = *movements;
    candidates.emplace_back(std::move(candidate));
  }
  json::Object illegal;
  for (const auto& [strategy, refusal] : survey.refusals)
    illegal[strategy] = json::fixUTF8(refusal.reason);
  json::Object region{
      {"sizes", sizes_json(answer.sizes)},
      {"ranks", answer.ranks},
      {"choice", json::Object{{"strategy", strategy_of(survey, answer.choice)},
                              {"grid", answer.choice.shape.grid.name()},
                              {"seconds", time_json(answer.choice.estimate.seconds())}}},
      {"candidates", std::move(candidates)},
      {"illegal", std::move(illegal)}};
  if (answer.failed_check) region["failed_check"] = json::fixUTF8(*answer.failed_check);
  return region;
}

}  // namespace toroid

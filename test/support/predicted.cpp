#include "support/predicted.h"

#include <catch2/catch.hpp>

#include "commands/stats_file.h"

namespace toroid::testing {
namespace {

namespace json = llvm::json;

/// These tests are about messages, and code that is not optimised builds several times faster.
BuildOptions build_options(const Words& options) {
  BuildOptions build{.flags = {"-O0", "-w"}};
  for (const std::string& option : options)
    build.toroid_flags.push_back("-ftoroid-" + option.substr(2));
  return build;
}

std::string written(const std::string& path, const std::string& text) {
  write_file(path, text);
  return path;
}

}  // namespace

json::Array what_if(const Words& arguments) {
  const Outcome outcome = require_success(Words{tool("toroid"), "--what-if=json"} + arguments);
  llvm::Expected<json::Value> document = json::parse(outcome.output);
  if (!document) FAIL(llvm::toString(document.takeError()));
  return *document->getAsObject()->getArray("regions");
}

json::Object candidate_in(const json::Value& region, const std::string& strategy) {
  const json::Array* candidates = region.getAsObject()->getArray("candidates");
  REQUIRE(candidates != nullptr);
  for (const json::Value& candidate : *candidates)
    if (candidate.getAsObject()->getString("strategy") == strategy) return *candidate.getAsObject();
  FAIL("no candidate " << strategy);
  return {};
}

double number_in(const json::Object& object, const std::string& key) {
  return object.getNumber(key).value_or(-1);
}

Predicted::Predicted(std::string path, Words options)
    : path_(std::move(path)),
      options_(std::move(options)),
      subject_(path_, build_options(options_)) {}

Predicted::Predicted(const std::string& name, const std::string& text, Words options)
    : path_(written(folder_ / name, text)),
      options_(std::move(options)),
      subject_(path_, build_options(options_)) {}

std::vector<RegionStats> Predicted::check(int ranks, const Words& arguments,
                                          const Words& settings) {
  const std::vector<RegionStats> stats =
      subject_.check(ranks, arguments, Words{"OMP_NUM_THREADS=1"} + settings);
  for (const auto& [run, counts] : llvm::zip(read_stats_file(subject_.stats_path()), stats)) {
    if (counts.distributed_calls == 0 || run.grid.size() == 1) continue;
    Words question = options_ + Words{path_, "--grid=" + run.grid.name()};
    for (const auto& [name, value] : run.sizes)
      question.push_back("--size=" + name + "=" + std::to_string(value));
    INFO(Catch::Detail::stringify(question) << ", line " << run.line << ", " << run.strategy);
    const json::Array regions = what_if(question);
    const auto region = llvm::find_if(regions, [&, line = run.line](const json::Value& other) {
      return other.getAsObject()->getInteger("line") == line;
    });
    REQUIRE(region != regions.end());
    const json::Object predicted = candidate_in(*region, run.strategy);
    const auto total = [&, calls = counts.distributed_calls](const std::string& key) {
      return static_cast<double>(calls) * number_in(predicted, key);
    };
    REQUIRE(predicted.getBoolean("exact") == true);
    CHECK(total("messages") == run.messages);
    CHECK(total("bytes") == run.bytes);
    CHECK(total("entry_bytes") == run.entry_bytes);
    CHECK(total("exit_bytes") == run.exit_bytes);
  }
  return stats;
}

}  // namespace toroid::testing

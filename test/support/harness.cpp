#include "support/harness.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "commands/mpirun.h"

namespace toroid::testing {
namespace {

constexpr unsigned kTimeoutSeconds = 120;

}  // namespace

std::string source_path(const std::string& relative) { return TOROID_SOURCE_DIR "/" + relative; }

std::string tool(const std::string& name) { return TOROID_BINARY_DIR "/bin/" + name; }

void write_file(const std::string& path, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  REQUIRE((std::ofstream(path, std::ios::binary) << text).good());
}

Words programs_in(const std::string& relative) {
  Words paths;
  for (const auto& entry : std::filesystem::directory_iterator(source_path(relative)))
    if (entry.path().extension() == ".c" || entry.path().extension() == ".cpp")
      paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

Outcome run(const Words& command, const std::string& input) {
  const TemporaryFolder folder;
  const int status =
      run_process(command, {input, folder / "output", folder / "errors"}, kTimeoutSeconds);
  return {status, read_file(folder / "output"), read_file(folder / "errors")};
}

Outcome require_success(const Words& command, const std::string& input) {
  Outcome outcome = run(command, input);
  CAPTURE(command, outcome.output, outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome;
}

std::string preloading(const std::string& source, const TemporaryFolder& folder) {
  require_success({"mpicc", "-shared", "-fPIC", source, "-o", folder / "preloaded.so"});
  return "LD_PRELOAD=" + folder / "preloaded.so";
}

double RegionStats::total(const std::string& counter) const {
  double sum = 0;
  for (const auto& rank : ranks) sum += rank.at(counter);
  return sum;
}

std::vector<RegionStats> read_stats(const std::string& path) {
  llvm::Expected<llvm::json::Value> document = llvm::json::parse(read_file(path));
  if (!document) FAIL(llvm::toString(document.takeError()));
  std::vector<RegionStats> regions;
  for (const llvm::json::Value& value : *document->getAsObject()->getArray("regions")) {
    const llvm::json::Object& region = *value.getAsObject();
    const auto text = [&](const char* key) { return region.getString(key).value_or("").str(); };
    const auto count = [&](const char* key) { return region.getInteger(key).value_or(-1); };
    regions.push_back({text("file"), text("strategy"), text("grid"), count("calls"),
                       count("distributed_calls"), count("fallback_calls")});
    for (const llvm::json::Value& rank : *region.getArray("ranks")) {
      auto& counters = regions.back().ranks.emplace_back();
      for (const auto& entry : *rank.getAsObject())
        counters[entry.first.str()] = entry.second.getAsNumber().value_or(-1);
    }
  }
  return regions;
}

Subject::Subject(const std::string& path, const BuildOptions& options) { build(path, options); }

Subject::Subject(const std::string& name, const std::string& text, const BuildOptions& options) {
  write_file(folder_ / name, text);
  build(folder_ / name, options);
}

void Subject::build(const std::string& path, const BuildOptions& options) {
  path_ = path;
  if (const auto input = std::filesystem::path(path).replace_extension(".stdin");
      std::filesystem::exists(input))
    input_ = input;
  const bool is_c = path.ends_with(".c");
  const std::string c_compiler = options.uses_clang ? "clang-19" : "gcc";
  const std::string cxx_compiler = options.uses_clang ? "clang++-19" : "g++";
  const Words flags = Words{"-O2", "-ffp-contract=off", is_c ? "-std=gnu11" : "-std=c++17"} +
                      options.flags + Words{path, "-lm", "-o"};
  const Outcome plain = run(Words{is_c ? c_compiler : cxx_compiler} + flags +
                            Words{folder_ / "plain", "-Wno-unknown-pragmas"});
  const Outcome translated =
      run(Words{"env", "TOROID_CC=" + c_compiler, "TOROID_CXX=" + cxx_compiler,
                tool(is_c ? "toroid-cc" : "toroid-c++")} +
          options.toroid_flags + flags + Words{folder_ / "translated"});
  plain_messages_ = plain.errors;
  messages_ = translated.errors;
  INFO(path << "\n" << plain_messages_ << messages_);
  REQUIRE(plain.status == 0);
  REQUIRE(translated.status == 0);
}

Outcome Subject::launch(int ranks, const Words& arguments, const Words& settings) const {
  const Words environment =
      Words{"TOROID_DISTRIBUTE=always", "TOROID_STATS=" + folder_ / "stats.json"} + settings;
  return run((ranks == 0 ? Words{"env"} + environment : local_mpirun(ranks, environment)) +
                 Words{folder_ / "translated"} + arguments,
             input_);
}

std::vector<RegionStats> Subject::check(int ranks, const Words& arguments, const Words& settings) {
  std::filesystem::remove(folder_ / "stats.json");
  const Outcome expected = run(Words{folder_ / "plain"} + arguments, input_);
  const Outcome actual = launch(ranks, arguments, settings);
  INFO(path_ << " on " << ranks << " ranks, with " << Catch::Detail::stringify(arguments + settings)
             << "\n"
             << actual.errors);
  REQUIRE(actual.status == expected.status);
  REQUIRE(!expected.output.empty());
  const auto differing =
      std::ranges::mismatch(actual.output, expected.output).in1 - actual.output.begin();
  REQUIRE(actual.output.substr(differing, 200) == expected.output.substr(differing, 200));
  return read_stats(folder_ / "stats.json");
}

RegionStats called(const std::vector<RegionStats>& regions) {
  const auto found = std::ranges::find(regions, 1, &RegionStats::calls);
  REQUIRE(found != regions.end());
  return *found;
}

RegionStats require_distributed(const std::vector<RegionStats>& regions, std::size_t count) {
  REQUIRE(regions.size() == count);
  for (const RegionStats& region : regions) REQUIRE(region.distributed_calls == region.calls);
  return regions.front();
}

}  // namespace toroid::testing

#include "random/trial.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <filesystem>

#include "commands/mpirun.h"
#include "commands/stats_file.h"
#include "random/miniature.h"
#include "random/printer.h"

namespace toroid::random {
namespace {

struct Outcome {
  std::optional<Fault> fault;
  std::string output;
  std::string errors;
};

/// run_process's own limit is an alarm, which threads cannot share.
Outcome run(const Words& command, unsigned seconds, const std::string& folder) {
  constexpr int kTimedOut = 124;
  const Streams streams{"", folder + "/output", folder + "/errors"};
  std::optional<Fault> fault;
  try {
    if (const int status = run_process(
            Words{"timeout", "--foreground", "--kill-after=5", std::to_string(seconds)} + command,
            streams);
        status != 0)
      fault = status == kTimedOut ? Fault::Hung : Fault::Crashed;
  } catch (const std::runtime_error&) {
    fault = Fault::Crashed;
  }
  return {fault, read_file(*streams.output), read_file(*streams.error)};
}

std::string tool(const std::string& name) { return TOROID_BINARY_DIR "/bin/" + name; }

std::string standard_of(Language language) {
  return language == Language::C ? "-std=gnu11" : "-std=c++20";
}

class Trial {
 public:
  Trial(const std::vector<Program>& programs, const Setup& setup, const Conditions& conditions,
        std::string folder)
      : programs_(&programs),
        setup_(&setup),
        conditions_(&conditions),
        folder_(std::move(folder)),
        source_(print(programs)) {}

  Verdict run() {
    verdict_.failure = build();
    for (std::size_t at = 0; at < setup_->launches.size() && !verdict_.failure; ++at)
      verdict_.failure = launch(at);
    return verdict_;
  }

 private:
  [[nodiscard]] Outcome step(const Words& command) const {
    return random::run(command, conditions_->seconds, folder_);
  }

  std::optional<Failure> build() {
    const bool is_c = setup_->language == Language::C;
    const std::string path = folder_ + "/programs" + extension_of(setup_->language);
    create_file(path, source_.text);
    const bool uses_clang = setup_->uses_clang && !conditions_->needs_gcc;
    const std::string compiler =
        uses_clang ? (is_c ? "clang-19" : "clang++-19") : (is_c ? "gcc" : "g++");
    const Words common{standard_of(setup_->language), "-ffp-contract=off", "-w",
                       uses_clang ? "-UKEEPS_FLAGS" : "-DKEEPS_FLAGS"};

    Outcome plain = step(Words{compiler, "-fsanitize=signed-integer-overflow",
                               "-fsanitize-undefined-trap-on-error"} +
                         common + Words{path, "-lm", "-o", folder_ + "/sequential"});
    if (!plain.fault) plain = step({folder_ + "/sequential"});
    if (plain.fault) return Failure{Fault::Invalid, plain.errors};
    expected_ = plain.output;

    const Words flags =
        common + setup_->flags + conditions_->flags +
        (conditions_->fuses ? Words{"-ffp-contract=fast", "-march=native"} : Words{});
    if (setup_->tile_side > 0) {
      const Outcome translated = step(Words{tool("toroid"), path, "-o", "-", "--"} + flags);
      if (auto failure = failure_of(translated)) return failure;
      create_file(path, in_miniature(translated.output, setup_->tile_side));
    }
    return failure_of(step(Words{tool(is_c ? "toroid-cc" : "toroid-c++"), "--wrap", compiler} +
                           flags + Words{path, "-lm", "-o", folder_ + "/translated"}));
  }

  static std::optional<Failure> failure_of(const Outcome& built) {
    if (built.fault) return Failure{*built.fault, built.errors};
    // The program is right then, but an exception is no way to refuse.
    if (const std::size_t at = built.errors.find("the analysis failed"); at != std::string::npos)
      return Failure{Fault::Crashed, built.errors.substr(at)};
    return {};
  }

  std::optional<Failure> launch(std::size_t position) {
    const auto& [ranks, own] = setup_->launches[position];
    const std::string stats = folder_ + "/stats.json";
    std::filesystem::remove(stats);
    const Words settings = own + conditions_->settings +
                           Words{"TOROID_STATS=" + stats, "OMP_WAIT_POLICY=passive",
                                 "OMPI_MCA_orte_tmpdir_base=" + folder_};
    const Outcome outcome =
        step((ranks > 0 ? local_mpirun(ranks, settings) : Words{"env"} + settings) +
             Words{folder_ + "/translated"});
    if (conditions_->fuses && position == 0) expected_ = outcome.output;
    if (outcome.fault || outcome.output != expected_) {
      const auto wanted = std::ranges::mismatch(expected_, outcome.output).in1;
      const auto line = static_cast<std::size_t>(std::count(expected_.begin(), wanted, '\n'));
      return Failure{outcome.fault.value_or(Fault::Differed), outcome.errors, position,
                     line < programs_->size() ? std::optional(line) : std::nullopt};
    }
    for (const MeasuredRegion& region : read_stats_file(stats))
      if (region.grid.size() > 1 && region.bytes + region.entry_bytes + region.exit_bytes > 0)
        verdict_.distributed[region.strategy].insert(
            programs_->at(source_.program_at(region.line)).seed);
    return {};
  }

  const std::vector<Program>* programs_;
  const Setup* setup_;
  const Conditions* conditions_;
  std::string folder_;
  Source source_;
  std::string expected_;
  Verdict verdict_;
};

}  // namespace

Verdict run_trial(const std::vector<Program>& programs, const Setup& setup,
                  const Conditions& conditions, const std::string& folder) {
  return Trial(programs, setup, conditions, folder).run();
}

void drop_illegal_clauses(Program& program, const std::string& folder) {
  const std::string path = folder + "/steered" + extension_of(program.language);
  for (Step& step : program.steps) {
    if (step.region.clauses.empty()) continue;
    Program alone = program;
    alone.steps = {step};
    create_file(path, print({alone}).text);
    const std::string errors =
        run({tool("toroid"), path, "-o", "-", "--", standard_of(program.language), "-w"},
            Conditions().seconds, folder)
            .errors;
    // A layout may name an array that only dead code reads.
    if (llvm::Regex("error: (.* is illegal here|the layout names)").match(errors))
      step.region.clauses.clear();
  }
}

std::string extension_of(Language language) { return language == Language::C ? ".c" : ".cpp"; }

}  // namespace toroid::random

#include "random/campaign.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <mutex>

#include "random/generator.h"
#include "random/printer.h"
#include "random/shrinker.h"

namespace toroid::random {
namespace {

using Programs = std::vector<Program>;

/// One program that runs longer than this, when the rest of its file took none of it, hangs.
constexpr unsigned kSecondsAlone = 30;

void add(Tally& total, const Tally& part) {
  total.programs += part.programs;
  for (const auto& [fault, count] : part.faults) total.faults[fault] += count;
  total.distributed.insert(part.distributed.begin(), part.distributed.end());
  for (const auto& [strategy, seeds] : part.strategies)
    total.strategies[strategy].insert(seeds.begin(), seeds.end());
  llvm::append_range(total.kept, part.kept);
}

/// Runs the programs of one file, and finds those among them that fail.
class FileRun {
 public:
  FileRun(const Campaign& campaign, unsigned file)
      : campaign_(&campaign),
        file_(file),
        setup_(random_setup(file)),
        folder_(campaign.folder + "/work" + std::to_string(file)) {}

  Tally run() {
    Programs programs;
    for (unsigned seed = file_ * kProgramsInFile; seed < (file_ + 1) * kProgramsInFile; ++seed)
      if (seed - campaign_->first_seed < campaign_->count)
        drop_illegal_clauses(programs.emplace_back(generate(seed, setup_)), folder_);
    tally_.programs = programs.size();
    passes(programs);
    std::filesystem::remove_all(folder_);
    return tally_;
  }

 private:
  bool passes(const Programs& programs) {
    const Verdict verdict = run_trial(programs, setup_, campaign_->conditions, folder_);
    if (!verdict.failure) {
      for (const auto& [strategy, seeds] : verdict.distributed)
        add(tally_, {.distributed = seeds, .strategies = {{strategy, seeds}}});
      return true;
    }
    if (programs.size() == 1) {
      keep_shrunk({programs.front(), setup_}, *verdict.failure);
      return false;
    }
    std::array<Programs, 2> parts;
    for (const auto [at, program] : llvm::enumerate(programs))
      parts.at(verdict.failure->suspect ? at != verdict.failure->suspect : at % 2)
          .push_back(program);
    // A fault that needs several programs, or that comes and goes, counts too.
    if (const bool first_passes = passes(parts[0]); passes(parts[1]) && first_passes)
      keep(programs, setup_, *verdict.failure);
    return false;
  }

  void keep_shrunk(Case failing, Failure failure) {
    std::vector<Launch>& launches = failing.setup.launches;
    if (!failure.launch)
      launches.clear();
    else if (!campaign_->conditions.fuses)
      launches = {launches[*failure.launch]};
    Conditions conditions = campaign_->conditions;
    conditions.seconds = std::min(conditions.seconds, kSecondsAlone);
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + std::chrono::seconds(campaign_->shrinking_seconds);
    const Case small = shrink(failing, [&](const Case& simpler) {
      if (Clock::now() >= end) return false;
      const std::optional<Failure> found =
          run_trial({simpler.program}, simpler.setup, conditions, folder_).failure;
      const bool is_same = found && found->fault == failure.fault &&
                           found->launch.has_value() == failure.launch.has_value();
      if (is_same) failure = *found;
      return is_same;
    });
    keep({small.program}, small.setup, failure);
  }

  void keep(const Programs& programs, const Setup& setup, const Failure& failure) {
    constexpr std::array kNames{"differed", "crashed", "hung", "invalid"};
    const std::string path = campaign_->folder + "/" +
                             kNames.at(static_cast<std::size_t>(failure.fault)) +
                             std::to_string(programs.at(failure.suspect.value_or(0)).seed) +
                             extension_of(setup.language);
    std::string notes;
    for (const std::string all = describe(setup) + failure.detail.substr(0, 3000);
         const llvm::StringRef line : llvm::split(all, '\n'))
      notes += "// " + line.rtrim("\\ ").str() + "\n";
    create_file(path, print(programs).text + "\n" + notes);
    add(tally_, {.faults = {{failure.fault, 1}}, .kept = {path}});
  }

  const Campaign* campaign_;
  unsigned file_;
  Setup setup_;
  std::string folder_;
  Tally tally_;
};

}  // namespace

Tally run_campaign(const Campaign& campaign, const std::function<void(const Tally&)>& report) {
  Tally total;
  std::mutex mutex;
  std::atomic<unsigned> next = campaign.first_seed / kProgramsInFile;
  const auto work = [&] {
    for (unsigned file = next++; file * kProgramsInFile < campaign.first_seed + campaign.count;
         file = next++) {
      const Tally part = FileRun(campaign, file).run();
      const std::scoped_lock lock(mutex);
      add(total, part);
      report(total);
    }
  };
  std::vector<std::future<void>> jobs(campaign.jobs);
  for (std::future<void>& job : jobs) job = std::async(std::launch::async, work);
  for (std::future<void>& job : jobs) job.get();
  return total;
}

}  // namespace toroid::random

#pragma once

#include "random/trial.h"

namespace toroid::random {

/// So many consecutive seeds share a file, and with it a Setup and the cost of starting MPI.
constexpr unsigned kProgramsInFile = 25;

struct Campaign {
  unsigned first_seed = 0;
  unsigned count = 0;
  unsigned jobs = 1;
  Conditions conditions;
  /// For the work, and for the failing cases, which stay.
  std::string folder;
  /// For each failure. 0 keeps it as it is.
  unsigned shrinking_seconds = 0;
};

struct Tally {
  unsigned programs = 0;
  std::map<Fault, unsigned> faults;
  /// The seeds of the programs that passed, and moved data between ranks; and for each strategy.
  std::set<unsigned> distributed;
  std::map<std::string, std::set<unsigned>> strategies;
  /// The files with the failing cases.
  Words kept;
};

/// Calls `report` after each file, from one thread at a time.
Tally run_campaign(const Campaign& campaign, const std::function<void(const Tally&)>& report);

}  // namespace toroid::random

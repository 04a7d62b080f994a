#pragma once

#include <unistd.h>

#include "commands/process.h"

namespace toroid {

/// The start of a command that runs a program on `ranks` ranks of this host under Open MPI, with
/// `settings` (NAME=VALUE) in its environment. Naming the shared-memory transport skips the search
/// for a network, which is most of a short run.
inline Words local_mpirun(int ranks, const Words& settings) {
  // Two launchers race to make and remove their common session folder, so ours has its own.
  static const TemporaryFolder sessions;
  return Words{"env", "OMPI_MCA_orte_tmpdir_base=" + sessions.path()} + settings +
         Words{"mpirun",
               "--oversubscribe",
               "--mca",
               "pml",
               "ob1",
               "--mca",
               "btl",
               "self,vader",
               "--mca",
               "odls_base_sigkill_timeout",
               "0",
               "-np",
               std::to_string(ranks)} +
         (geteuid() == 0 ? Words{"--allow-run-as-root"} : Words{});
}

}  // namespace toroid

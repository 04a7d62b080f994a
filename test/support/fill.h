#pragma once

// A program of two small files, for tests of the ways to compile it.

#include <catch2/catch.hpp>

#include "commands/mpirun.h"
#include "support/harness.h"

namespace toroid::testing {

/// The region starts on line 2. FACTOR must be defined.
inline const std::string kFill =
    "void fill(int n, double *a) {\n#pragma scop\nfor (int i = 0; i < n; i++) a[i] = i * "
    "FACTOR;\n#pragma endscop\n}\n";
inline const std::string kMain =
    "#include <stdio.h>\nvoid fill(int, double *);\nint main(void) { double a[9]; fill(9, a); "
    "printf(\"%g\\n\", a[8]); return 0; }\n";

/// A folder with fill.c and main.c.
class FillFolder : public TemporaryFolder {
 public:
  FillFolder() {
    write("fill.c", kFill);
    write("main.c", kMain);
  }

  void write(const std::string& name, const std::string& text) const {
    write_file(*this / name, text);
  }

  /// Runs a command in the folder. It may start with NAME=VALUE words.
  [[nodiscard]] Outcome attempt(const Words& command, const std::string& input = "") const {
    return run(Words{"env", "-C", path()} + command, input);
  }

  Outcome require(const Words& command, const std::string& input = "") const {
    return require_success(Words{"env", "-C", path()} + command, input);
  }

  /// Runs ./program, which was built with a FACTOR of 3.
  void require_distributed_run() const {
    const Outcome outcome = require(
        local_mpirun(3, {"TOROID_DISTRIBUTE=always", "TOROID_STATS=stats"}) + Words{"./program"});
    CHECK(outcome.output == "24\n");
    CHECK(require_distributed(read_stats(*this / "stats")).total("exit_bytes") == 48);
  }

  [[nodiscard]] bool calls_runtime(const std::string& object) const {
    return require({"nm", object}).output.find("toroid_run") != std::string::npos;
  }
};

}  // namespace toroid::testing

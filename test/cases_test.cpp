// Programs of the kinds that break other tools. Line 1 of each says what must hold.

#include <llvm/ADT/StringRef.h>

#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

void check_cases(const std::string& folder, bool uses_clang) {
  for (const std::string& path : programs_in(folder)) {
    CAPTURE(path);
    const std::string text = read_file(path);
    const bool must_distribute =
        llvm::StringRef(text).split('\n').first.contains("expect: parallel");
    Subject subject(
        path,
        {{"-Wall", "-Wextra"}, must_distribute ? Words{"-ftoroid-strict"} : Words{}, uses_clang});
    CAPTURE(subject.messages());
    CHECK(llvm::StringRef(subject.messages()).count("[-W") <=
          llvm::StringRef(subject.plain_messages()).count("[-W"));
    for (const int ranks : {1, 2, 3, 4, 6, 7}) {
      const std::vector<RegionStats> regions =
          subject.check(ranks, {}, {"TOROID_PLAN=" + std::to_string(ranks % 3)});
      if (!must_distribute) continue;
      CHECK(regions.size() >= llvm::StringRef(text).count("#pragma scop"));
      for (const RegionStats& region : regions) CHECK(region.distributed_calls > 0);
    }
  }
}

}  // namespace

TEST_CASE("the cases do what their first line says, with gcc") { check_cases("test/cases", false); }

TEST_CASE("the cases do what their first line says, with clang") {
  check_cases("test/cases", true);
}

}  // namespace toroid::testing

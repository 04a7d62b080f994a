// Floyd-Warshall, Gauss-Jordan and their relatives, in tiles that span many pivots.

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

const std::string kPivots = source_path("test/programs/pivots.c");

/// Its regions, in order.
enum Region : std::uint8_t { Scramble, GuardedPaths, NamedPaths, Invert, CloseRelation };

}  // namespace

TEST_CASE("each quadrant around a pivot runs in register tiles") {
  const std::string code = require_success({tool("toroid"), kPivots, "-o", "-"}).output;
  llvm::SmallVector<llvm::StringRef> regions;
  llvm::StringRef(code).split(regions, "static toroid_region ");
  for (const Region region : {Scramble, GuardedPaths, NamedPaths, Invert})
    CHECK(regions[region].count(" pace=2") == 4);
  CHECK(regions[NamedPaths].contains("TOROID_VECTOR_PICK(vector_float, min"));
  CHECK(!regions[CloseRelation].contains("!= 0) &&"));
  // One copy for the rows and one for the columns; the factors of Gauss-Jordan need none.
  CHECK(regions[Scramble].count("\"array d_travelling") == 2);
  CHECK(regions[Invert].count("_travelling bytes") == 1);
}

TEST_CASE("quadrants are exact, and so is the plan that takes one pivot at a time") {
  Subject subject(kPivots, {.flags = {"-march=native"}});
  for (int region = Scramble; region <= CloseRelation; ++region)
    for (const std::string plan : {"TOROID_PLAN=0", "TOROID_PLAN=1"}) {
      CAPTURE(region, plan);
      for (const auto& [ranks, size] : {std::pair(3, "141"), std::pair(4, "5")})
        CHECK(called(subject.check(ranks, {size, std::to_string(region)}, {plan}))
                  .distributed_calls == 1);
      subject.check(0, {"301", std::to_string(region)}, {plan, "OMP_NUM_THREADS=3"});
    }

  // Each row goes once to the other rank, and many rows share a message.
  const RegionStats tiled = called(subject.check(2, {"400", std::to_string(Scramble)}));
  CHECK(tiled.total("bytes_sent") == 400 * 400 * sizeof(unsigned));
  CHECK(tiled.total("messages_sent") < 20);
}

TEST_CASE("tiles that compute a skipped sum do not overflow") {
  for (const bool uses_clang : {false, true}) {
    Subject subject(kPivots, {{"-O1", "-fsanitize=signed-integer-overflow",
                               "-fsanitize-undefined-trap-on-error"},
                              {},
                              uses_clang});
    CHECK(called(subject.check(2, {"300", std::to_string(GuardedPaths)})).total("messages_sent") <
          20);
  }
}

}  // namespace toroid::testing

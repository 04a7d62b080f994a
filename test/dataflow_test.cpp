// Dataflow, against isl's own analysis of all accesses at once.

#include "analysis/dataflow.h"

#include <catch2/catch.hpp>
#include <random>

#include "analysis/dependences.h"
#include "frontend/frontend.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

/// Many statements that write and read one array, in loops that go either way.
std::string random_block(std::mt19937& random, int depth) {
  const auto subscript = [&] {
    const std::string counter = depth == 0 ? "0" : "i" + std::to_string(random() % depth);
    return std::array<std::string, 6>{
        counter, counter, counter, counter + " + 1", "1", "(int)x"}[random() % 6];
  };
  const auto element = [&] {
    const std::string row = subscript();
    return "a[" + row + "][" + subscript() + "]";
  };
  const std::string i = "i" + std::to_string(depth);
  std::string text;
  for (auto count = 1 + random() % 3; count > 0; --count) {
    if (depth < 2 && random() % 3 > 0) {
      text += random() % 3 > 0 ? "for (int " + i + " = 0; " + i + " < n; " + i + "++) {\n"
                               : "for (int " + i + " = n - 1; " + i + " > 0; " + i + "--) {\n";
      text += random_block(random, depth + 1) + "}\n";
    } else {
      text += element();
      text += " = " + element() + " + 1;\n";
    }
  }
  return text;
}

isl::union_flow isl_flow(const isl::union_map& sinks, const isl::union_map& writes,
                         const isl::union_map& order) {
  return isl::union_access_info(sinks)
      .set_must_source(writes)
      .set_schedule_map(order)
      .compute_flow();
}

}  // namespace

TEST_CASE("each value has the source, and each access the next write, that isl finds") {
  std::mt19937 random(3);
  std::string text;
  for (int region = 0; region < 30; ++region)
    text += "void f" + std::to_string(region) +
            "(int n, float x, int a[99][99]) {\n#pragma scop\n" + random_block(random, 0) +
            "#pragma endscop\n}\n";
  const TemporaryFolder folder;
  write_file(folder / "in.c", text);
  const SourceFile source = read_source(folder / "in.c", {}).value_or(SourceFile{});
  REQUIRE(source.regions.size() == 30);
  for (const Region& region : source.regions) {
    CAPTURE(region.location.line);
    const poly::Context context;
    const Scop scop = build_scop(context.get(), std::get<Program>(region.readings.at(0).program));
    const int array = scop.statements.front().accesses.back().variable;
    const isl::union_map reads = accesses_of(scop, false, array);
    const isl::union_map writes = accesses_of(scop, true, array);
    const isl::union_map order = sequential_order(scop, writes.domain());
    const isl::union_flow expected = isl_flow(reads, writes, order);
    const Dataflow flow = find_dataflow(scop, array);
    CHECK(flow.values.is_equal(expected.full_must_dependence()));
    CHECK(flow.pairs.is_equal(expected.must_dependence()));
    CHECK(flow.live_in.is_equal(expected.may_no_source()));

    CHECK(is_written_once(scop, array) == writes.is_injective());
    CHECK(last_writes(scop, array)
              .apply_domain(order)
              .is_equal(writes.reverse().apply_range(order).lexmax().reverse()));

    const isl::map negated =
        poly::members(order.range()).at(0).space().identity_multi_aff_on_domain().neg().as_map();
    CHECK(find_overwrites(scop, array)
              .is_equal(isl_flow(reads.unite(writes), writes, order.apply_range(negated))
                            .must_dependence()
                            .reverse()));
  }
}

}  // namespace toroid::testing

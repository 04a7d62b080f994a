#include <llvm/Support/FormatVariadic.h>

#include <catch2/catch.hpp>

#include "driver/region.h"
#include "frontend/frontend.h"
#include "support/harness.h"

namespace toroid::testing {
namespace {

constexpr const char* kNest = "for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) ";

/// `pattern` for each number below `count`, which is {0}. The number after it is {1}.
std::string repeated(int count, const std::string& pattern) {
  std::string text;
  for (int at = 0; at < count; ++at) text += llvm::formatv(pattern.c_str(), at, at + 1).str();
  return text;
}

std::string marked(const std::string& region) {
  return "\n#pragma scop\n" + region + "\n#pragma endscop\n";
}

std::string function_of(int arrays, const std::string& body) {
  return "void f(int n" + repeated(arrays, ", double a{0}[n][n]") + ") {" + body + "}\n";
}

/// Throws if a region is refused.
long work_to_translate(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "f.c", text);
  const SourceFile source = read_source(folder / "f.c", {}).value_or(SourceFile{});
  const long before = poly::slices_spent();
  for (const Region& region : source.regions)
    translate_region(std::get<Program>(region.readings.at(0).program), {}, false);
  return poly::slices_spent() - before;
}

}  // namespace

TEST_CASE("the solver's work grows in step with the statements of a region") {
  const std::string nest = kNest;
  const std::string stencil = nest + "a{1}[i][j] = a{0}[i - 1][j] + a{0}[i][j + 1];";
  const auto [before, statement, after] =
      GENERATE_COPY(table<std::string, std::string, std::string>({
          {nest + "{", "a{1}[i][j] += a{0}[i][j];", "}"},
          {"for (int t = 0; t < n; t++) {", stencil, nest + "a0[i][j] += a1[i][j]; }"},
          // All but the last statement fuse.
          {nest + "a0[i][j] = a201[i - 1][j] + a201[i][j - 1] + a201[i][j];",
           nest + "a{1}[i][j] = a{0}[i][j] / 2;", nest + "a201[i][j] = a1[i][j];"},
      }));
  CAPTURE(statement);
  const long few =
      work_to_translate(function_of(202, marked(before + repeated(50, statement) + after)));
  const long many =
      work_to_translate(function_of(202, marked(before + repeated(200, statement) + after)));
  CHECK(few > 0);
  CHECK(many <= 6 * (few + 1));
}

TEST_CASE("each of a hundred regions in a file is translated") {
  const TemporaryFolder folder;
  write_file(
      folder / "f.c",
      function_of(2, repeated(100, marked(kNest + std::string("a1[i][j] = a0[i - 1][j] + {0};")))));
  const Outcome outcome = run({tool("toroid"), "--strict", folder / "f.c", "-o", "-"});
  CHECK(outcome.status == 0);
  CHECK(llvm::StringRef(outcome.output).count("static toroid_region ") == 100);
}

TEST_CASE("past a limit, a region stays sequential with a warning, in under 2 GiB") {
  const std::string loop = "for (int i = 0; i < n; i++) ";
  const std::string calls =
      "static double g40(double x) { return x * x; }" +
      repeated(40, "static double g{0}(double);") +
      repeated(40, "static double g{0}(double x) {{ return g{1}(x) + g{1}(x + 1); }");
  const auto [region, reason] = GENERATE_COPY(table<std::string, std::string>({
      {repeated(200, "for (int i{0} = 0; i{0} < n; i{0}++)") + "a[i0] += b[i199];",
       "more than 12 nested loops"},
      {repeated(5000, loop + "a[i] += 1;"), "more than 500 statements"},
      {loop + "{" + repeated(60'000, "a[i] += 1;") + "}", "over 50000 statements"},
      {loop + "a[i] = g20(b[i]);", "over 50000 statements"},
      {loop + "a[i] = g0(b[i]);", "calls are nested more than 32 deep"},
      {loop + "a[i] = x" + repeated(20'000, " + x") + ";", "more than 2000 nested operations"},
      {loop + "a[i] = 0" + repeated(70, " + b[i + p{0}]") + ";", "more than 64 sizes"},
      {loop + "cube" + repeated(9, "[i]") + " = 1;", "more than 8 subscripts"},
      {loop + "a[i] = 0" + repeated(20, " + b[i + p{0}]") + ";", "the solver reached its limit"},
      {loop + "a[i] = b[(i * 1103515245L + 12345) % 2147483647 / 65536 % 1000];",
       "the solver reached its limit"},
  }));
  const TemporaryFolder folder;
  write_file(folder / "f.c", calls + "char cube" + repeated(9, "[2]") +
                                 "; void f(long n, double x, double *a, double *b" +
                                 repeated(70, ", int p{0}") + ") {" + marked(region) + "}");
  const Outcome outcome = run({"prlimit", "--as=" + std::to_string(2L << 30), tool("toroid"),
                               folder / "f.c", "-o", folder / "out.c"});
  CAPTURE(region.substr(0, 100));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.errors.substr(0, 500),
             Catch::Contains("warning: the region stays sequential") && Catch::Contains(reason));
}

}  // namespace toroid::testing

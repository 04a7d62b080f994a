#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

constexpr const char* kDeclarations = R"(#include <cstdlib>
#include <vector>
struct Shape { virtual double area() const; int flag : 1; };
struct Owner { ~Owner(); };
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int next() { static int count; return ++count; }
static int changes(int* p) { *p = 1; return 2; }
void f(int n, double* a, double* b, int* index, volatile int* port, const Shape& shape, double (*g)(double),
       std::vector<bool>& bits, std::vector<std::vector<double>>& rows) {
#pragma scop
)";

/// The region is line 11.
Outcome translate(const std::string& region, const Words& options) {
  const TemporaryFolder folder;
  write_file(folder / "input.cpp", kDeclarations + region + "\n#pragma endscop\n}\n");
  return run(Words{tool("toroid"), folder / "input.cpp", "-o", "-"} + options);
}

}  // namespace

TEST_CASE("each kind of refusal names its place, its construct and a remedy") {
  const std::string loop = "for (int i = 0; i < n; ++i) ";
  std::string deep;
  for (char counter = 'A'; counter <= 'M'; ++counter)
    deep += std::string("for (int ") + counter + " = 0; " + counter + " < n; ++" + counter + ") ";
  const std::map<std::string, std::string> reasons{
      {loop + "a[i] = rand();", "the call to 'rand' may have side effects"},
      {loop + "a[i] = *port;", "a volatile or atomic object is accessed"},
      {loop + "if (a[i] < 0) break;", "'break' leaves a loop early"},
      {loop + "if (a[i] < 0) return;", "'return' leaves a loop or the region early"},
      {loop + "if (a[i] < 0) throw 1;", "an exception can leave the region early"},
      {loop + "again: a[i] = 0;", "a label lets control jump into the region"},
      {"while (n > 0) a[--n] = 0;", "a 'while' loop has no known trip count"},
      {loop + "switch (i) { default: a[i] = 0; }", "'switch' is not supported"},
      {"for (int i = 1; i < n; i *= 2) a[i] = 0;", "does not step one integer by a constant"},
      {loop + "{ a[i] = 0; i += index[i]; }", "the loop body changes the loop's counter"},
      {loop + "a[index[i]] = 0;", "a subscript of 'a' is not affine"},
      {loop + "{ a[0] = 1; a = b; }", "a pointer changes in the region"},
      {loop + "a[n++] = 0;", "an increment is part of a larger expression"},
      {loop + "a[i] = changes(index);", "is changed as a side effect of computing a value"},
      {loop + "a[i] = next();", "the static variable 'count' keeps state between calls"},
      {loop + "a[i] = factorial(i);", "'factorial' is recursive"},
      {loop + "a[i] = g(b[i]);", "a function is called through a pointer"},
      {loop + "a[i] = shape.area();", "'area' is a virtual function"},
      {loop + "a[i] = shape.flag;", "'flag' is a bit-field"},
      {loop + "{ Owner owner; a[i] = 0; }", "is created and destroyed"},
      {loop + "((long*)a)[i] = 0;", "memory is viewed as another type"},
      {loop + "(i % 2 ? a : b)[i] = 0;", "a condition chooses between two pointers"},
      {loop + "bits[i] = true;", "in the call to 'operator"},
      {loop + "a[i + 1] = a[i] * b[i] + 1;", "each iteration depends on earlier ones through 'a'"},
      {"a[0] = b[0];", "it has no loop with affine bounds"},
      {deep + "a[A] += b[M];", "more than 12 nested loops"},
  };
  for (const auto& [region, reason] : reasons) {
    const Outcome outcome = translate(region, {});
    CAPTURE(region);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.output, Catch::Contains(region) && !Catch::Contains("toroid_run"));
    CHECK_THAT(
        outcome.errors,
        Catch::Matches(
            R"(.*input.cpp:1[01]:\d+: warning: the region stays sequential: [\s\S]*: note: .+\n)") &&
            Catch::Contains(reason));
  }
}

TEST_CASE("the option --strict makes a refusal an error") {
  const Outcome outcome = translate("for (int i = 0; i < n; ++i) a[i] = rand();", {"--strict"});
  CHECK(outcome.status == 1);
  CHECK(outcome.output.empty());
  CHECK_THAT(outcome.errors, Catch::Contains("input.cpp:11:36: error: "));
}

TEST_CASE("an illegal strategy is an error that says why") {
  const std::string stencil =
      "for (int t = 0; t < n; ++t) for (int i = 1; i < n; ++i) a[i] += a[i - 1];";
  CHECK_THAT(translate(stencil, {"--strategy=partition"}).errors,
             Catch::Contains("error: strategy 'partition' is illegal here: dependences join"));
  CHECK_THAT(translate(stencil, {"--strategy=cannon"}).errors,
             Catch::Contains("the region has no product"));
  CHECK(translate(stencil, {"--strategy=pipeline"}).status == 0);
}

}  // namespace toroid::testing

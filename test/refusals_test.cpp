#include <catch2/catch.hpp>

#include "support/harness.h"

namespace toroid::testing {
namespace {

constexpr const char* kDeclarations = R"(#include <cstdlib>
#define DECLARE(name) struct name {};
struct Shape { virtual double area() const; int flag : 1; };
struct Owner { ~Owner(); }; struct Lazy { double* row; int moves; void operator++() { if (moves) ++row; } };
struct Pair { double x, y; } pair; Lazy side(int i, double* a, double* b) { if (i) return {a}; return {b}; }
struct Derived : virtual Pair {} derived;
struct __attribute__((packed)) { char tag; double value; } packed;
class Large { static double hidden; public: double all[99]; static double secret() { return hidden; } } large;
double fixed[9], cube[2][2][2][2][2][2][2][2][2];
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int next() { static int count; return ++count; }
static int changes(int* p) { *p = 1; return 2; }
static int sign(int n) { if (n > 0) return 1; }
static int twice(int n) { int sum = n; sum += n; return sum; }
template <int depth> void grow(double* a) { if constexpr (depth > 0) grow<depth - 1>(a), grow<depth - 1>(a); }
void f(int n, double* a, double* b, int* index, volatile int* port, const Shape& shape, double (*g)(double),
       double** rows, BITS& bits) {
#pragma scop
)";

/// The region is line 21 of the file. Parsing the standard library takes most of the time.
Outcome translate(const std::string& region, const Words& options) {
  const TemporaryFolder folder;
  const std::string bits = region.find("bits") == std::string::npos
                               ? "#define BITS int\n\n"
                               : "#include <vector>\n#define BITS std::vector<bool>\n";
  write_file(folder / "input.cpp", bits + kDeclarations + region + "\n#pragma endscop\nout:;\n}\n");
  return run(Words{tool("toroid"), folder / "input.cpp", "-o", "-"} + options);
}

}  // namespace

TEST_CASE("each kind of refusal names its place, its construct and a remedy") {
  const std::string loop = "for (int i = 0; i < n; ++i) ";
  std::string deep;
  for (char counter = 'A'; counter <= 'M'; ++counter)
    deep += std::string("for (int ") + counter + " = 0; " + counter + " < n; ++" + counter + ") ";
  std::string many;
  for (int statement = 0; statement <= 500; ++statement) many += "a[i] += 1;";
  std::string sizes;
  for (int size = 0; size <= 64; ++size) sizes += " + index[" + std::to_string(size) + "]";
  const std::map<std::string, std::string> reasons{
      {loop + "a[i] = rand();", "the call to 'rand' may have side effects"},
      {loop + "a[i] = *port;", "a volatile or atomic object is accessed"},
      {loop + "if (a[i] < 0) break;", "'break' leaves a loop early"},
      {loop + "while (a[i] > 1) for (int j = 0; j < n; ++j) a[i] /= 2;",
       "'return' leaves, has another loop inside"},
      {loop + "for (int j = 0; j < n; ++j) { if (b[j] < 0) break; a[i] += 1; }",
       "moves through 'b', whose size is not known"},
      {loop + "while (int left = index[i]) index[i] = left / 2;",
       "the loop's condition declares a variable"},
      {loop + "while (a[i] > 1) return;", "'return' leaves a loop or the region early"},
      {loop + "if (a[i] < 0) return;", "'return' leaves a loop or the region early"},
      {loop + "if (a[i] < 0) throw 1;", "an exception can leave the region early"},
      {loop + "again: a[i] = 0;", "a label lets control jump into the region"},
      {"while (n > 0) a[--n] = 0;", "a 'while' loop has no known trip count"},
      {loop + "switch (i) { case 1 ... 3: a[i] = 0; }", "a 'switch' has a range"},
      {loop + "switch (i) { case 1: break; if (n) case 2: a[i] = 0; }", "a nested label"},
      {loop + "switch (i) { case 1: int t; case 2: t = 1; a[i] = t; }", "a declaration outside"},
      {loop + "{ if (b[i] < 0) abort(); a[i] = 0; }", "the call to 'abort' can leave the region"},
      {"for (int i = 250; i != n; i = (unsigned char)(i + 1)) a[i] = 0;",
       "does not step an integer by a constant"},
      {loop + "a[i] = side(i, a, b).row[0];", "in the call to 'side', a pointer changes"},
      {"for (Lazy at{a, n}; at.row != b; ++at) *at.row = 0;", "a pointer changes in the region"},
      {"for (int i = 1; i < n; i *= 2) a[i] = 0;", "does not step an integer by a constant"},
      {loop + "{ a[i] = 0; i += index[i]; }", "the loop body changes the loop's counter"},
      {loop + "a[index[i]] = 0;", "'a' is written through the index array 'index'"},
      {loop + "fixed[index[i]] += b[i];", "'fixed' is written through the index array 'index'"},
      {loop + "a[i * i] = 0;", "'a' is written at a subscript that is not affine"},
      {loop + "{ index[i] /= 2; a[i] = b[index[i]]; }",
       "depends on 'index', which the region writes"},
      {loop + "a[i] = b[int(i * 0.3)];", "depends on floating-point arithmetic"},
      {loop + "for (int k = 0; k < index[index[k]]; ++k) a[i] += 1;", "the progress of the loop"},
      {loop + "a[i] = rows[index[i]][0];", "the array is not one block of the program's memory"},
      {loop + "a[i] = rows[i] - b;", "the distance between two pointers varies"},
      {loop + "a[i] = (b[i] = 1) + 1;", "an assignment or comma is part of a larger expression"},
      {loop + "if (a[i] < 0) goto out;", "'goto' jumps out"},
      {loop + "{ a[i] = 0; new int; }", "memory is allocated or freed"},
      {loop + "{ a[i] = 0; asm(\"\"); }", "inline assembly may have side effects"},
      {loop + "a[i] = \"text\"[i];", "a string literal is used as an array"},
      {loop + "a[i] = ({ b[i]; });", "a statement is used as a value"},
      {loop + "a[i] = b[i] ?: 1;", "this construct (BinaryConditionalOperator) is not supported"},
      {loop + "{ double t[index[i]++ + 1]; a[i] = t[0] = 1; }", "an increment is part of a larger"},
      {loop + "switch (i) { case 1: if (b[i]) break; a[i] = 0; }", "a nested label or 'break'"},
      {loop + "{ double t[n]; a[i] = sizeof t; }", "the size of a variable-length array is taken"},
      {"{ auto [x, y] = pair; " + loop + "a[i] = x; }", "a structured binding is declared outside"},
      {loop + "a[i] = sign(i);", "a function does not return a value on every path"},
      {loop + "a[i] = _BitInt(7)(i);", "a value of type '_BitInt(7)' is used as a number"},
      {loop + "a[i] = packed.value;", "'value' is a member of a packed struct"},
      {loop + "a[i] = derived.x;", "a virtual base class is used"},
      {loop + "a[i] = *(&pair.x + 1);",
       "arithmetic on a pointer that does not point into an array"},
      {loop + "{ double* p = 0; a[i] = *p; }", "a pointer is null or made from a number"},
      {loop + "{ double t[99] = {}; a[i] = t[0]; }", "a large array is initialised as a whole"},
      {loop + "{ Large copy = large; a[i] = copy.all[0]; }", "a large array is copied as a whole"},
      {loop + "{ __attribute__((cleanup(changes))) int t = 0; a[i] = t; }",
       "'t' has a cleanup function"},
      {loop + "a[i] = Large::secret();", "'hidden' is used, which cannot be named at the region"},
      {loop + "{ int t = 0; auto own = [t] { return t; }; t = i; a[i] = own(); }",
       "the lambda holds a copy of 't'"},
      {loop + "a[i] = [i]() mutable { return i; }();", "a mutable lambda keeps state"},
      {"for (int i = 0;; ++i) a[i] = 0;", "the loop has no plain condition"},
      {"for (int i = 0; i < n;) a[i] = 0;", "the loop has no increment"},
      {"for (double* p = a; p < a + 99; p += n) *p = 0;", "does not step a pointer by a constant"},
      {"for (double* p = a; p < a + n; p = b) *p = 0;", "does not step a pointer by a constant"},
      {"{ double* p = a; " + loop + "for (; p < a + 9 * i; ++p) *p += i; }",
       "a pointer changes in the region"},
      {"{ double* p = a; if (*b) for (; p < a + n; ++p) *p = 0; *p = 1; }",
       "a pointer changes in the region"},
      {"for (int i = 0, j = n; i < j; ++i, --j) j -= index[i];",
       "the loop body changes the loop's counter"},
      {"for (int i = 0; i < twice(i) - n; ++i) a[i] = 0;", "the loop's condition is too involved"},
      {"for (unsigned i = 0; i < 5; ++i) a[i - 7] = 0;", "which is never so"},
      {"a[0] = 1; DECLARE(late) " + loop + "a[i] = 0;", "a macro declares a name"},
      {loop + "cube[i][1][1][1][1][1][1][1][i] = 0;", "more than 8 subscripts on one array"},
      {loop + "{" + many + "}", "more than 500 statements"},
      {loop + "a[i" + sizes + "] = 0;", "more than 64 sizes"},
      {loop + "grow<16>(a);", "over 50000 statements after inlining"},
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
      {loop + "bits[i] = true;", "in the call to 'operator"},
      {loop + "a[i + 1] = a[i] * b[i] + 1;", "each iteration depends on earlier ones through 'a'"},
      {"a[0] = b[0];", "it has no loop with affine bounds"},
      {deep + "a[A] += b[M];", "more than 12 nested loops"},
  };
  for (const auto& [region, reason] : reasons) {
    const Outcome outcome = translate(region, {});
    CAPTURE(region);
    CHECK(outcome.status == 0);
    CHECK(outcome.output.find(region) != std::string::npos);
    CHECK(outcome.output.find("toroid_run") == std::string::npos);
    CHECK_THAT(
        outcome.errors,
        Catch::Matches(
            R"(.*input.cpp:2[01]:\d+: warning: the region stays sequential: [\s\S]*: note: .+\n)") &&
            Catch::Contains(reason));
  }
}

TEST_CASE("refusals that come from a region's surroundings say so") {
  const std::string region =
      "\n#pragma scop\nfor (int i = 0; i < n; ++i) a[i] = BODY;\n#pragma endscop\n";
  const auto [name, text, flag, reason] =
      GENERATE_COPY(table<std::string, std::string, std::string, std::string>({
          {"f.cpp", "constexpr void f(int n, double* a) {" + region + "}", "-DBODY=0",
           "the region is in a constexpr function"},
          {"f.c", "#define BODY 0\nvoid f(int n, double* a) {" + region + "}", "-m32",
           "'long' does not have 64 bits"},
          {"f.c", "void f(int n, double* a) { register struct { int x; } s = {1};" + region + "}",
           "-DBODY=s.x", "'s' is a register variable"},
          {"f.cpp", "void f(int n, double* a, const int* ld) { int step = 1;" + region + "}",
           "-DBODY=a[i * ld[n]]", "the row length of 'a' is not known before the region"},
          {"f.cpp",
           "void f(int n, double* a) { for (;;) {\n#pragma scop\nif (n) continue;\na[0] = "
           "1;\n#pragma endscop\n}}",
           "-DBODY", "'continue' leaves the region early"},
          {"f.cpp",
           "struct S { double x; void f(int n, double* a) { auto own = [*this] { return x; };" +
               region + "}};",
           "-DBODY=own()", "the lambda captures another object"},
          {"f.cpp",
           "template <typename T> void f(int n, double* a) {" + region +
               "}\nvoid g() { struct A { int x; }; struct B { char x; }; f<A>(1, 0); f<B>(1, 0); }",
           "-DBODY=sizeof(T)", "its instantiations differ in types that cannot be named here"},
      }));
  const TemporaryFolder folder;
  write_file(folder / name, text);
  const Outcome outcome = run({tool("toroid"), folder / name, "-o", "-", "--", flag});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.errors,
             Catch::Contains("warning: the region stays sequential") && Catch::Contains(reason));
}

TEST_CASE("the option --strict makes a refusal an error") {
  const Outcome outcome = translate("for (int i = 0; i < n; ++i) a[i] = rand();", {"--strict"});
  CHECK(outcome.status == 1);
  CHECK(outcome.output.empty());
  CHECK_THAT(outcome.errors, Catch::Contains("input.cpp:21:36: error: "));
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

#include "random/printer.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "random/arithmetic.h"
#include "random/spellings.h"
#include "random/statement_printer.h"

namespace toroid::random {
namespace {

using Names = std::set<std::string>;

// The bits of a NaN are exempt from the promise. Flags are compared only where the compiler keeps
// them itself: Clang does not, and gcc drops dead code, which raises some if there are infinities.
constexpr const char* kPrologue = R"(
#ifdef KEEPS_FLAGS
#include <fenv.h>
#define CLEAR_FLAGS() feclearexcept(FE_ALL_EXCEPT)
#define FLAGS() fetestexcept(FE_DIVBYZERO | FE_INVALID)
#else
#define CLEAR_FLAGS()
#define FLAGS() 0
#endif
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static unsigned long state, hash;
static int is_finite;
static inline double soften(double x) { return x / (1 + fabs(x)); }

__attribute__((noinline)) static unsigned long next(void) {
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state ^ state >> 29;
}

__attribute__((noinline)) static void mix(long double number) {
  unsigned long bits[2] = {0, 0};
  if (number == number) memcpy(bits, &number, __LDBL_MANT_DIG__ == 64 ? 10 : sizeof number);
  if (!__builtin_isfinite(number)) is_finite = 0;
  hash = ((hash ^ hash >> 31) + bits[0] + (bits[0] >> 32)) * 1099511628211UL + bits[1];
}

__attribute__((noinline)) static long double odd(long double usual) {
  const unsigned long kind = next() % 400;
  is_finite = 0;
  if (kind < 2) return kind ? NAN : usual * INFINITY;
  return kind < 80 ? usual * 0 : fabsl(usual);
}

static void start(void) {
  state = hash = is_finite = 1;
  CLEAR_FLAGS();
}

static void finish(void) { printf(" %lx/%d", hash, is_finite ? FLAGS() : -1); }
)";

constexpr const char* kComplexInC = R"(
#include <complex.h>
#define REAL creal
#define IMAGINARY cimag
#define CONJUGATE conj
#define COMPLEX(type, real, imaginary) ((real) + (imaginary) * I)
)";

constexpr const char* kComplexInCxx = R"(
#include <complex>
#define REAL std::real
#define IMAGINARY std::imag
#define CONJUGATE std::conj
#define COMPLEX(type, real, imaginary) type(real, imaginary)
)";

constexpr const char* kMatrix = R"(
#include <cassert>
template <typename T>
class Matrix {
  long columns_;
  std::vector<T> elements_;
public:
  Matrix(long rows, long columns) : columns_(columns), elements_(rows * columns) {}
  T &operator()(long row, long column) {
    assert(row >= 0 && column < columns_);
    return elements_[row * columns_ + column];
  }
};
)";

Names variables_in(Block block) {
  Names names;
  for_each_value(block, [&](const Value& value) {
    if (value.op == Value::Op::Load) names.insert(value.variable);
  });
  for_each_index(block, [&](const Index& index) {
    if (index.op == Index::Op::Lookup) names.insert(index.name);
  });
  return names;
}

Names counters_in(Block block) {
  Names names;
  for_each_statement(block, [&](const Statement& statement) {
    if (statement.kind == Statement::Kind::Loop) names.insert(statement.name);
  });
  return names;
}

class ProgramPrinter {
 public:
  ProgramPrinter(Code& code, const Program& program)
      : code_(&code), program_(&program), measures_(measure(program).value()) {
    for (const Variable& variable : program.variables)
      if (variable.spelling != nullptr && measures_.usages.contains(variable.name))
        variables_.push_back(&variable);
  }

  void run() {
    for (const Variable* variable : variables_) add(variable->spelling->at_file_scope, *variable);
    for (const Step& step : program_->steps)
      if (!step.region.calls.empty()) add_function(step);
    open_function(prefix() + "_once", {});
    code_->add("start();");
    for (const Variable* variable : variables_) add_declaration(*variable);
    for (const Variable* variable : variables_) add_filling(*variable);
    const std::string rounds = std::to_string(program_->rounds);
    code_->add("for (int turn = 0; turn < " + rounds + "; turn++) {");
    for (const Step& step : program_->steps) add_step(step);
    code_->add("}");
    for (const Variable* variable : variables_)
      if (variable->is_shown) add_showing(*variable);
    for (const Variable* variable : variables_) add(variable->spelling->release, *variable);
    code_->add("finish();\n}");

    code_->add("static void $p(void) {\nprintf(\"$p\");", {{"p", prefix()}});
    for (const Sizes& sizes : program_->sizes)
      code_->add(prefix() + "_once(" + (program_->has_constant_sizes ? "" : join(texts(sizes))) +
                 ");");
    code_->add("puts(\"\");\nfflush(stdout);\n}");
  }

 private:
  [[nodiscard]] std::string prefix() const { return "p" + std::to_string(program_->seed); }

  static std::vector<std::string> texts(const Sizes& sizes) {
    return {std::to_string(sizes[0]), std::to_string(sizes[1]), std::to_string(sizes[2])};
  }

  void add(const std::string& text, const Variable& variable,
           const std::vector<std::string>& subscripts = {}) {
    if (!text.empty()) code_->add(statements_.spell(text, variable, subscripts));
  }

  void open_function(const std::string& name, std::vector<std::string> parameters) {
    if (!program_->has_constant_sizes)
      parameters.insert(parameters.begin(), {"int n", "int m", "int q"});
    code_->add("static void " + name + "(" + (parameters.empty() ? "void" : join(parameters)) +
               ") {");
    if (const std::vector<std::string> sizes = texts(program_->sizes[0]);
        program_->has_constant_sizes)
      code_->add("const int n = " + sizes[0] + ", m = " + sizes[1] + ", q = " + sizes[2] + ";");
  }

  static std::vector<std::string> strides_of(const Variable& variable) {
    std::vector<std::string> names;
    for (int at = 0; at < variable.rank && variable.rank > 1 && variable.spelling->has_strides();
         ++at)
      names.push_back(variable.name + "_" + std::to_string(at));
    return names;
  }

  void add_declaration(const Variable& variable) {
    for (const auto [at, stride] : llvm::enumerate(strides_of(variable)))
      add("int " + stride + " = $e" + std::to_string(at) + ";", variable);
    add(variable.spelling->declaration, variable);
  }

  void add_for_each_element(const Variable& variable, const std::string& statements) {
    std::string loops;
    std::vector<std::string> subscripts;
    for (int at = 0; at < variable.rank; ++at) {
      subscripts.push_back("x" + std::to_string(at));
      loops += filled("for (int $x = 0; $x < $extent; $x++) ",
                      {{"x", subscripts.back()}, {"extent", "$e" + std::to_string(at)}});
    }
    add(loops + statements + ";", variable, subscripts);
  }

  void add_filling(const Variable& variable) {
    const Spelling& spelling = *variable.spelling;
    std::string value = variable.is_table ? "next() % " + std::to_string(kTableValues)
                                          : first_value(*variable.type);
    if (variable.has_odd_values) value = "odd(" + value + ")";
    add_for_each_element(
        variable, spelling.element + " = " + value +
                      (spelling.neighbour.empty() ? "" : ", " + spelling.neighbour + " = next()"));
  }

  static std::string mixing(const Variable& variable) {
    const Spelling& spelling = *variable.spelling;
    return (variable.type->family == Family::Complex
                ? "mix(REAL(" + spelling.element + ")), mix(IMAGINARY(" + spelling.element + "))"
                : "mix(" + spelling.element + ")") +
           (spelling.neighbour.empty() ? "" : ", mix(" + spelling.neighbour + ")");
  }

  void add_showing(const Variable& variable) { add_for_each_element(variable, mixing(variable)); }

  [[nodiscard]] std::vector<const Variable*> parameters_of(const Region& region) const {
    const Names used = variables_in(region.body);
    std::vector<const Variable*> parameters;
    for (const Variable* variable : variables_)
      if (used.contains(variable->name) && !variable->spelling->is_global())
        parameters.push_back(variable);
    return parameters;
  }

  void add_region(const Region& region) {
    const Names counters = counters_in(region.body);
    if (region.counters != Region::Counters::InLoops)
      for (const std::string& counter : counters)
        code_->add(program_->counter_type + " " + counter + " = 77;");
    if (!region.clauses.empty()) code_->add("#pragma toroid " + region.clauses);
    code_->add("#pragma scop");
    statements_.add_block(*code_, region.body, region.counters == Region::Counters::InLoops);
    code_->add("#pragma endscop");
    if (region.counters == Region::Counters::UsedAfter)
      for (const std::string& counter : counters) code_->add("hash = hash * 3 + " + counter + ";");
  }

  [[nodiscard]] std::string function_of(const Step& step) const {
    return prefix() + "_region" + std::to_string(&step - program_->steps.data());
  }

  void add_function(const Step& step) {
    std::vector<std::string> parameters;
    for (const Variable* variable : parameters_of(step.region)) {
      for (const std::string& stride : strides_of(*variable)) parameters.push_back("int " + stride);
      parameters.push_back(statements_.spell(variable->spelling->parameter, *variable));
    }
    open_function(function_of(step), parameters);
    add_region(step.region);
    for (const Variable* variable : parameters_of(step.region))
      if (variable->spelling->is_passed_by_value() && variable->is_shown) add_showing(*variable);
    code_->add("}");
  }

  void add_call(const Step& step, const Call& call) {
    std::vector<std::string> arguments;
    if (!program_->has_constant_sizes) arguments = {call.swaps_sizes ? "m, n, q" : "n, m, q"};
    for (const Variable* variable : parameters_of(step.region)) {
      llvm::append_range(arguments, strides_of(*variable));
      arguments.push_back(variable->name != call.replaced
                              ? variable->name
                              : call.replacement + (call.is_shifted ? " + 1" : ""));
    }
    code_->add(function_of(step) + "(" + join(arguments) + ");");
  }

  void add_step(const Step& step) {
    using enum Step::Kind;
    if (step.kind == Region) {
      for (const Call& call : step.region.calls) add_call(step, call);
      if (!step.region.calls.empty()) return;
      code_->add("{");
      add_region(step.region);
      code_->add("}");
      return;
    }
    const Variable& variable = program_->variable(step.variables.front());
    std::vector<std::string> middle;
    for (const long extent : measures_.usages.at(variable.name).extents)
      middle.push_back("(" + std::to_string(extent / 2) + " + turn) % " + std::to_string(extent));
    if (step.kind == Swap)
      code_->add(program_->language == Language::C ? "{ void *old = $a; $a = $b; $b = old; }"
                                                   : "std::swap($a, $b);",
                 {{"a", variable.name}, {"b", step.variables.back()}});
    if (step.kind == ReadElement) add(mixing(variable) + ";", variable, middle);
    if (step.kind == WriteElement) add(variable.spelling->element + " = turn;", variable, middle);
    if (step.kind == ReadAllOnce) {
      code_->add("if (turn == 1) {");
      add_showing(variable);
      code_->add("}");
    }
  }

  Code* code_;
  const Program* program_;
  Measures measures_;
  StatementPrinter statements_{*program_, measures_};
  std::vector<const Variable*> variables_;
};

void add_prologue(Code& code, const std::vector<Program>& programs) {
  const bool is_c = programs.front().language == Language::C;
  Names headers{"math.h", "stdio.h", "stdlib.h", "string.h", is_c ? "stdbool.h" : "utility"};
  bool has_complex = false;
  for (const Program& program : programs)
    for (const Measures measures = measure(program).value();
         const std::string& name : llvm::make_first_range(measures.usages)) {
      const Variable& variable = program.variable(name);
      has_complex = has_complex || variable.type->family == Family::Complex;
      if (variable.spelling != nullptr) headers.insert(variable.spelling->header);
    }
  headers.erase("");
  for (const std::string& header : headers) code.add("#include <" + header + ">");
  if (has_complex) code.add(is_c ? kComplexInC : kComplexInCxx);
  if (headers.contains("vector")) code.add(kMatrix);
  code.add(kPrologue);
}

}  // namespace

std::size_t Source::program_at(long line) const {
  return std::ranges::upper_bound(first_lines, line) - first_lines.begin() - 1;
}

Source print(const std::vector<Program>& programs) {
  Code code;
  Source source;
  add_prologue(code, programs);
  for (const Program& program : programs) {
    code.add("");
    source.first_lines.push_back(std::ranges::count(code.text(), '\n') + 1);
    ProgramPrinter(code, program).run();
  }
  code.add("int main(void) {");
  for (const Program& program : programs) code.add("p" + std::to_string(program.seed) + "();");
  code.add("}");
  source.text = code.text();
  return source;
}

std::string name_in_source(const Program& program, const Variable& variable) {
  const bool is_global = variable.spelling != nullptr && variable.spelling->is_global();
  return is_global ? variable.name + std::to_string(program.seed) : variable.name;
}

}  // namespace toroid::random

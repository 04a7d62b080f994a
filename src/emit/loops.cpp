#include "emit/loops.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "local/schedule_tree.h"

namespace toroid {
namespace {

struct Printed {
  std::string text;
  int precedence;
};

constexpr int kChoice = 0;
constexpr int kLogical = 1;
constexpr int kComparison = 2;
constexpr int kSum = 3;
constexpr int kProduct = 4;
constexpr int kPrimary = 5;

Printed print(const isl::ast_expr& expr);

std::string at_least(const isl::ast_expr& expr, int precedence) {
  const Printed printed = print(expr);
  return printed.precedence >= precedence ? printed.text : "(" + printed.text + ")";
}

Printed print(const isl::ast_expr& expr) {
  if (expr.isa<isl::ast_expr_id>()) return {expr.as<isl::ast_expr_id>().id().name(), kPrimary};
  if (expr.isa<isl::ast_expr_int>()) {
    const std::int64_t value = poly::to_integer(expr.as<isl::ast_expr_int>().val());
    return {std::to_string(value), value < 0 ? kProduct : kPrimary};
  }
  const auto operation = expr.as<isl::ast_expr_op>();
  const auto binary = [&](const std::string& symbol, int precedence) {
    const bool continues =
        operation.arg(0).isa<isl::ast_expr_op>() &&
        isl_ast_expr_op_get_type(operation.arg(0).get()) == isl_ast_expr_op_get_type(expr.get());
    const int left =
        precedence >= kSum || (precedence == kLogical && continues) ? precedence : precedence + 1;
    return Printed{at_least(operation.arg(0), left) + " " + symbol + " " +
                       at_least(operation.arg(1), precedence + 1),
                   precedence};
  };
  // Functions, not macros: nested macros grow exponentially.
  const auto nested_calls = [&](const std::string& function) {
    std::string text = print(operation.arg(0)).text;
    for (int at = 1; at < static_cast<int>(operation.n_arg()); ++at)
      text = function + "(" + join({text, print(operation.arg(at)).text}) + ")";
    return Printed{text, kPrimary};
  };
  switch (isl_ast_expr_op_get_type(expr.get())) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then: return binary("&&", kLogical);
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else: return binary("||", kLogical);
    case isl_ast_expr_op_max: return nested_calls("toroid_max");
    case isl_ast_expr_op_min: return nested_calls("toroid_min");
    case isl_ast_expr_op_fdiv_q: return nested_calls("toroid_floor_div");
    case isl_ast_expr_op_minus: return {"-" + at_least(operation.arg(0), kPrimary), kProduct};
    case isl_ast_expr_op_add: return binary("+", kSum);
    case isl_ast_expr_op_sub: return binary("-", kSum);
    case isl_ast_expr_op_mul: return binary("*", kProduct);
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q: return binary("/", kProduct);
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r: return binary("%", kProduct);
    case isl_ast_expr_op_eq: return binary("==", kComparison);
    case isl_ast_expr_op_le: return binary("<=", kComparison);
    case isl_ast_expr_op_lt: return binary("<", kComparison);
    case isl_ast_expr_op_ge: return binary(">=", kComparison);
    case isl_ast_expr_op_gt: return binary(">", kComparison);
    default:
      return {at_least(operation.arg(0), kLogical) + " ? " + at_least(operation.arg(1), kLogical) +
                  " : " + print(operation.arg(2)).text,
              kChoice};
  }
}

bool mentions(const isl::ast_expr& expr, const std::string& name) {
  if (!expr.isa<isl::ast_expr_op>()) return print(expr).text == name;
  const auto operation = expr.as<isl::ast_expr_op>();
  return llvm::any_of(llvm::seq(static_cast<int>(operation.n_arg())),
                      [&](int at) { return mentions(operation.arg(at), name); });
}

bool has_strict_test(const isl::ast_node_for& loop) {
  return loop.cond().as<isl::ast_expr_op>().isa<isl::ast_expr_op_lt>();
}

/// The bound of a loop whose test is `counter < bound` or `counter <= bound`.
std::optional<isl::ast_expr> bound_of(const isl::ast_node_for& loop) {
  const auto test = loop.cond().as<isl::ast_expr_op>();
  if ((!has_strict_test(loop) && !test.isa<isl::ast_expr_op_le>()) ||
      print(test.arg(0)).text != print(loop.iterator()).text)
    return {};
  return test.arg(1);
}

/// When `loop` has exactly `count` iterations; nothing if that needs no test, or has no simple one.
std::optional<std::string> test_for_count(const isl::ast_node_for& loop, int count) {
  if (count == 0 || loop.is_degenerate() || print(loop.inc()).text != "1") return {};
  const std::optional<isl::ast_expr> bound = bound_of(loop);
  if (!bound || (bound->isa<isl::ast_expr_int>() && loop.init().isa<isl::ast_expr_int>()))
    return {};
  return at_least(*bound, kSum) + " - " + at_least(loop.init(), kPrimary) +
         " == " + std::to_string(has_strict_test(loop) ? count : count - 1);
}

/// The same for the only loop inside `outer`, if the answer does not change with `outer`. A test
/// that stands outside lets the inner loop's sums stay in registers.
std::optional<std::string> test_for_inner_count(const isl::ast_node_for& outer) {
  if (!outer.body().isa<isl::ast_node_mark>()) return {};
  const auto mark = outer.body().as<isl::ast_node_mark>();
  const std::optional<LoopHint> hint = mark.id().try_user<LoopHint>();
  if (!hint || !mark.node().isa<isl::ast_node_for>()) return {};
  const auto inner = mark.node().as<isl::ast_node_for>();
  const std::string counter = print(outer.iterator()).text;
  if (inner.is_degenerate() || mentions(inner.init(), counter) || mentions(inner.cond(), counter))
    return {};
  return test_for_count(inner, hint->usual_count);
}

class Printer {
 public:
  Printer(Code& code, const isl::set& context, const LeafPrinter& print_leaf)
      : code_(&code), context_(&context), print_leaf_(&print_leaf) {}

  void print_node(const isl::ast_node& node, const std::optional<LoopHint>& hint) {
    if (node.isa<isl::ast_node_block>()) {
      node.as<isl::ast_node_block>().children().foreach (
          [&](const isl::ast_node& child) { print_node(child, hint); });
    } else if (node.isa<isl::ast_node_mark>()) {
      print_mark(node.as<isl::ast_node_mark>());
    } else if (node.isa<isl::ast_node_for>()) {
      print_copies(node.as<isl::ast_node_for>(), hint);
    } else if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      code_->add("if (" + print(branch.cond()).text + ") {");
      print_node(branch.then_node(), hint);
      if (branch.has_else_node()) {
        code_->add("} else {");
        print_node(branch.else_node(), hint);
      }
      code_->add("}");
    } else {
      const auto call = node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>();
      std::vector<std::string> coordinates;
      for (int at = 1; at < static_cast<int>(call.n_arg()); ++at)
        coordinates.push_back(print(call.arg(at)).text);
      (*print_leaf_)(print(call.arg(0)).text, coordinates);
    }
  }

 private:
  void print_mark(const isl::ast_node_mark& mark) {
    const std::optional<isl::set> excepted = mark.id().try_user<isl::set>();
    if (excepted) code_->add("if (!(" + print_condition(*excepted, *context_) + ")) {");
    print_node(mark.node(), mark.id().try_user<LoopHint>());
    if (excepted) code_->add("}");
  }

  /// A loop with a usual count, or the loop around it, gets one copy for that count and one for
  /// any.
  void print_copies(const isl::ast_node_for& loop, const std::optional<LoopHint>& hint) {
    const std::optional<std::string> test =
        hint ? test_for_count(loop, hint->usual_count) : test_for_inner_count(loop);
    if (!test || has_usual_count_) {
      print_for(loop, hint);
      return;
    }
    for (const bool is_usual : {true, false}) {
      has_usual_count_ = is_usual;
      code_->add(is_usual ? "if (" + *test + ") {" : "} else {");
      print_for(loop, hint);
    }
    has_usual_count_.reset();
    code_->add("}");
  }

  void print_for(const isl::ast_node_for& loop, const std::optional<LoopHint>& hint) {
    const std::string counter = print(loop.iterator()).text;
    std::string start = counter + " = " + print(loop.init()).text;
    if (loop.is_degenerate()) {
      code_->add("{\nconst long " + start + ";");
    } else {
      const int count = hint && has_usual_count_.value_or(false) ? hint->usual_count : 0;
      std::string condition = print(loop.cond()).text;
      // A bound with branches goes into a variable: gcc ignores loop pragmas otherwise.
      if (const auto bound = bound_of(loop);
          count > 0 || (bound && bound->isa<isl::ast_expr_op>())) {
        start += ", " + counter + "_end = " +
                 (count > 0 ? counter + " + " + std::to_string(count) : print(*bound).text);
        condition =
            counter + (count > 0 || has_strict_test(loop) ? " < " : " <= ") + counter + "_end";
      }
      if (hint && hint->is_independent)
        code_->add("TOROID_INDEPENDENT");
      else if (hint && count == hint->usual_count)
        code_->add("TOROID_UNROLL");
      code_->add("for (long " + start + "; " + condition + "; " + counter +
                 " += " + print(loop.inc()).text + ") {");
    }
    print_node(loop.body(), {});
    code_->add("}");
  }

  Code* code_;
  const isl::set* context_;
  const LeafPrinter* print_leaf_;
  /// Set inside the two copies.
  std::optional<bool> has_usual_count_;
};

}  // namespace

void print_loops(Code& code, const isl::schedule& schedule, const isl::set& context,
                 const LeafPrinter& print_leaf) {
  Printer(code, context, print_leaf)
      .print_node(isl::ast_build::from_context(context).node_from(schedule), {});
}

std::string print_value(const isl::pw_aff& function, const isl::set& context) {
  const isl::set known = context.intersect(function.domain().params());
  if (known.is_empty()) return "0";
  const isl::pw_aff simple = function.gist_params(known).coalesce();
  const bool needs_context = !poly::linear_part(simple);
  return print(
             isl::ast_build::from_context(needs_context ? known : isl::set::universe(known.space()))
                 .expr_from(simple))
      .text;
}

std::string print_condition(const isl::set& parameters, const isl::set& context) {
  const isl::set known = context.intersect(isl::set::universe(parameters.space()));
  return print(isl::ast_build::from_context(known).expr_from(parameters.gist(known))).text;
}

}  // namespace toroid

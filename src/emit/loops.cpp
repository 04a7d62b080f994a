#include "emit/loops.h"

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

class Printer {
 public:
  Printer(Code& code, const LeafPrinter& print_leaf) : code_(&code), print_leaf_(&print_leaf) {}

  void print_node(const isl::ast_node& node, bool is_independent) {
    if (node.isa<isl::ast_node_block>()) {
      node.as<isl::ast_node_block>().children().foreach (
          [&](const isl::ast_node& child) { print_node(child, is_independent); });
    } else if (node.isa<isl::ast_node_mark>()) {
      print_node(node.as<isl::ast_node_mark>().node(), true);
    } else if (node.isa<isl::ast_node_for>()) {
      print_for(node.as<isl::ast_node_for>(), is_independent);
    } else if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      code_->add("if (" + print(branch.cond()).text + ") {");
      print_node(branch.then_node(), is_independent);
      if (branch.has_else_node()) {
        code_->add("} else {");
        print_node(branch.else_node(), is_independent);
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
  void print_for(const isl::ast_node_for& loop, bool is_independent) {
    const std::string counter = print(loop.iterator()).text;
    std::string start = counter + " = " + print(loop.init()).text;
    if (loop.is_degenerate()) {
      code_->add("{\nconst long " + start + ";");
    } else {
      // A bound with branches goes into a variable: gcc ignores loop pragmas otherwise.
      const auto test = loop.cond().as<isl::ast_expr_op>();
      const bool is_strict = test.isa<isl::ast_expr_op_lt>();
      std::string condition = print(test).text;
      if ((is_strict || test.isa<isl::ast_expr_op_le>()) && print(test.arg(0)).text == counter &&
          test.arg(1).isa<isl::ast_expr_op>()) {
        start += ", " + counter + "_end = " + print(test.arg(1)).text;
        condition = counter + (is_strict ? " < " : " <= ") + counter + "_end";
      }
      if (is_independent) code_->add("TOROID_INDEPENDENT");
      code_->add("for (long " + start + "; " + condition + "; " + counter +
                 " += " + print(loop.inc()).text + ") {");
    }
    print_node(loop.body(), false);
    code_->add("}");
  }

  Code* code_;
  const LeafPrinter* print_leaf_;
};

}  // namespace

void print_loops(Code& code, const isl::schedule& schedule, const isl::set& context,
                 const LeafPrinter& print_leaf) {
  Printer(code, print_leaf)
      .print_node(isl::ast_build::from_context(context).node_from(schedule), false);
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

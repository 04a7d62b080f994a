#include "emit/statements.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "emit/arrays.h"
#include "emit/blocks.h"
#include "emit/loops.h"
#include "local/calls.h"

namespace toroid {
namespace {

isl::set context_of(const Statement& statement, const Task& task) {
  // The instances of a box are only its corner.
  const isl::set instances =
      !task.box.empty() ? statement.domain
                        : poly::project_out(task.instances, statement.depth(), task.strip ? 1 : 0);
  return poly::as_parameters(instances, statement.counters()).params();
}

/// `sum(subscripts[at] * stride(at))` over [first, end).
std::string offset(const Variable& variable, const std::vector<std::string>& subscripts,
                   const std::vector<std::int64_t>& fixed, std::size_t first, std::size_t end) {
  std::vector<std::string> terms;
  for (std::size_t at = first; at < end; ++at) {
    const std::string stride =
        fixed[at] != 0 ? std::to_string(fixed[at]) : variable.name + "_stride" + std::to_string(at);
    const std::string index = fixed[at] == 1 && subscripts[at].find('?') == std::string::npos
                                  ? subscripts[at]
                                  : parenthesised(subscripts[at]);
    terms.push_back(fixed[at] == 1 ? index : join({index, stride}, " * "));
  }
  return "[" + (terms.empty() ? "0" : join(terms, " + ")) + "]";
}

bool is_square_root(const Expr& expr) {
  return expr.op == Op::Call && (expr.text == "sqrt" || expr.text == "sqrtf");
}

}  // namespace

StatementPrinter::StatementPrinter(const Scop& scop, const Kernel& kernel, const Task& task)
    : scop_(&scop),
      kernel_(&kernel),
      task_(&task),
      statement_(&scop.statements[task.statement]),
      counters_(statement_->counters()),
      context_(context_of(*statement_, task)) {}

std::string StatementPrinter::print(const isl::pw_aff& function) const {
  // A box's own counters exist only in some of its loops, so isl must not bring them in.
  isl::set known = context_;
  for (const int level : llvm::make_first_range(task_->box))
    if (!poly::depends_on(function, level)) known = known.project_out_param(counters_[level]);
  return print_value(poly::as_parameters(function, counters_), known);
}

std::string StatementPrinter::print(const ExprPtr& expr) const {
  return print_expression(expr, [this](const Expr& node) { return spell(node); });
}

std::string StatementPrinter::spell(const Expr& expr) const {
  if (expr.op == Op::Load) return element(expr);
  if (expr.op == Op::Local) return scop_->variables[expr.id].name;
  const auto is_in_vectors = [&] { return kernel_->paces.at(task_->statement) == Pace::Vector; };
  if (is_extreme_call(expr) && is_in_vectors() && can_inline_extremes(*statement_))
    return "TOROID_EXTREME(" +
           join({std::string(spelling(expr.type)), expr.text, print(expr.operands[0]),
                 comparison_of(expr), print(expr.operands[1]),
                 has_only_literals(expr.operands[0]) ? "1" : "0"}) +
           ")";
  if (is_square_root(expr) && is_in_vectors())
    return "TOROID_" + llvm::StringRef(expr.text).upper() + "(" + print(expr.operands.front()) +
           ")";
  if (expr.op != Op::Affine) return "";
  const std::string value = print(statement_->affine[expr.id]);
  return std::ranges::count(counters_, value) > 0 ? value : "(long)" + parenthesised(value);
}

std::string StatementPrinter::element(const Expr& load) const {
  const int position = statement_->accesses[load.id].variable;
  const Variable& variable = scop_->variables[position];
  std::vector<std::string> subscripts;
  subscripts.reserve(load.operands.size());
  for (const ExprPtr& subscript : load.operands)
    subscripts.push_back(subscript->op == Op::Affine ? print(statement_->affine[subscript->id])
                                                     : "(" + print(subscript) + ")");

  if (const auto scratch = kernel_->scratch.find(position); scratch != kernel_->scratch.end())
    return scratch_element(variable, scratch->second, subscripts);
  if (const Parameter* parameter = parameter_for(*scop_, position))
    return "(" + std::string(spelling(variable.type)) + ")" + parameter->name;
  if (is_passed_by_value(*scop_, position)) return variable.name;
  const std::vector<std::int64_t> fixed = fixed_strides(variable);
  const std::size_t table = table_rank(variable);
  return variable.name + (table > 0 ? offset(variable, subscripts, fixed, 0, table) : "") +
         offset(variable, subscripts, fixed, table, subscripts.size());
}

std::string StatementPrinter::scratch_element(const Variable& variable, const Scratch& scratch,
                                              std::vector<std::string> subscripts) const {
  for (const int level : llvm::reverse(scratch.levels))
    subscripts.insert(subscripts.begin(), counters_[level]);
  for (std::size_t at = 0; at < subscripts.size(); ++at)
    subscripts[at] =
        parenthesised(subscripts[at]) + " - " + variable.name + "_first" + std::to_string(at);
  if (const std::optional<Strip> strip = strip_across(variable, scratch, *task_); scratch.lanes > 0)
    subscripts.push_back(strip ? counters_[strip->level] + " - " + std::string(kStripStart) : "0");
  if (subscripts.empty()) return variable.name;
  std::vector<std::int64_t> fixed(subscripts.size());
  fixed.back() = 1;
  return variable.name + offset(variable, subscripts, fixed, 0, subscripts.size());
}

void StatementPrinter::print_block(Code& code, const Block& block) const {
  print_nodes(code, block, [&](const ExprPtr& expr) { return print(expr); });
}

void StatementPrinter::print_body(Code& code) const {
  std::set<std::int64_t> locals;
  for_each_statement(statement_->body, [&](const Node& node) {
    if (node.target && node.target->op == Op::Local && locals.insert(node.target->id).second)
      code.add(std::string(spelling(node.target->type)) + " " + print(node.target) + ";");
  });
  print_block(code, statement_->body);
}

}  // namespace toroid

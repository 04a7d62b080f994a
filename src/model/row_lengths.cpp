#include "model/row_lengths.h"

#include <algorithm>

namespace toroid {
namespace {

/// The Load that stands for `expr` if it is a length: itself, or the first pointer of a distance.
const Expr* measure_of(const Program& program, const Expr& expr) {
  if (expr.op == Op::Load) return program.variables[expr.id].is_pointer ? nullptr : &expr;
  if (expr.op != Op::Divide || expr.operands[0]->op != Op::Subtract) return nullptr;
  const Expr& end = *expr.operands[0]->operands[0];
  return end.op == Op::Load && program.variables[end.id].is_pointer ? &end : nullptr;
}

/// Whether each element of `length` lies in the same struct as the pointer to a row of `rows`.
bool lies_beside_rows(const Variable& length, const Variable& rows) {
  return length.rank() > 0 && length.rank() < rows.rank() && length.address == rows.address &&
         rows.dimensions[length.rank() - 1].pointer_offset &&
         std::equal(
             length.dimensions.begin(), length.dimensions.end(), rows.dimensions.begin(),
             [](const Dimension& left, const Dimension& right) {
               return same(left.stride, right.stride);
             });
}

/// Whether `load` reads the same element throughout the region, as `size[level]` does.
bool is_fixed(const Expr& load, const std::set<std::int64_t>& changing) {
  return std::ranges::none_of(load.operands,
                              [&](const ExprPtr& index) { return loads_any(index, changing); });
}

/// No guard sees what an inspector has measured, so no write may have the type of a plain size.
bool may_write_integers(const Program& program, const std::set<std::int64_t>& changing) {
  return std::ranges::any_of(changing, [&](std::int64_t id) {
    const Variable& variable = program.variables[id];
    return is_integer(variable.type) && !variable.is_temporary() && variable.by_name.empty();
  });
}

struct Measure {
  std::string rows;
  /// It belongs to no row, and counts only where its element is fixed.
  bool is_plain = false;
};

/// For each variable that measures the rows that a loop runs along or a check tests, the name of
/// those rows.
std::map<std::int64_t, Measure> find_measures(const Program& program,
                                              const std::set<std::int64_t>& changing) {
  std::map<std::int64_t, Measure> measures;
  for_each_statement(program.body, [&](const Node& loop) {
    if (loop.kind != Node::Kind::For && !as_check(program.variables, loop)) return;
    std::set<std::int64_t> used = assigned_in(loop.body);
    used.merge(loaded_in(loop.body));
    const auto consider = [&](const Expr& node) {
      const Expr* measure = measure_of(program, node);
      if (measure == nullptr || changing.contains(measure->id) ||
          std::ranges::all_of(measure->operands,
                              [](const ExprPtr& index) { return index->op == Op::Integer; }))
        return;
      const Variable& length = program.variables[measure->id];
      const auto rows = std::ranges::find_if(
          used, [&](std::int64_t id) { return lies_beside_rows(length, program.variables[id]); });
      if (rows != used.end() && is_integer(length.type))
        measures[measure->id] = {program.variables[*rows].name};
      else if (length.is_pointer)
        measures.try_emplace(measure->id, Measure{length.name});
      else if (is_integer(length.type) && !length.is_temporary() && is_fixed(*measure, changing) &&
               !may_write_integers(program, changing))
        measures.try_emplace(measure->id, Measure{length.name, true});
    };
    for_each_input(loop, [&](const ExprPtr& input) { for_each_node(input, consider); });
  });
  return measures;
}

}  // namespace

EvenRows even_out_rows(Program& program) {
  const std::set<std::int64_t> changing = assigned_in(program.body);
  const std::map<std::int64_t, Measure> measures = find_measures(program, changing);
  if (measures.empty()) return {};

  Inspection inspection("length");
  std::map<std::string, RowLength> lengths;
  // Each fixed element has a length of its own.
  std::vector<ExprPtr> fixed;
  const Rewrite even_out = [&](const ExprPtr& node) {
    const Expr* load = measure_of(program, *node);
    const auto measure = load != nullptr ? measures.find(load->id) : measures.end();
    if (measure == measures.end() || (measure->second.is_plain && !is_fixed(*load, changing)))
      return map_operands(node, even_out);
    std::string subject = "the length '" + program.variables[load->id].name + "'";
    if (is_fixed(*load, changing)) {
      const auto known =
          std::ranges::find_if(fixed, [&](const ExprPtr& other) { return same(other, node); });
      subject += " (number " + std::to_string(known - fixed.begin() + 1) + ")";
      if (known == fixed.end()) fixed.push_back(node);
    }
    const Extremes extremes = inspection.observe(*node, cast(Type::Int64, node), subject);
    lengths.try_emplace(subject, program.location, measure->second.rows, extremes);
    return cast(node->type, extremes.least);
  };
  const Program uneven = program;
  map_expressions(program.body, even_out);

  EvenRows even{.inspector = inspection.inspector(uneven)};
  for (const auto& [measure, length] : lengths) even.lengths.push_back(length);
  return even;
}

}  // namespace toroid

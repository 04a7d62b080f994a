#include "random/statement_printer.h"

#include <llvm/ADT/STLExtras.h>

#include "random/arithmetic.h"
#include "random/printer.h"
#include "random/spellings.h"

namespace toroid::random {
namespace {

/// `(i * a_1 + j) * a_2 + k`, with the dimensions in the given order.
std::string flattened(const std::string& name, const std::vector<std::string>& subscripts,
                      bool is_reversed) {
  std::string offset;
  for (std::size_t count = 0; count < subscripts.size(); ++count) {
    const std::size_t at = is_reversed ? subscripts.size() - 1 - count : count;
    offset = count == 0 ? subscripts[at]
                        : "(" + offset + ") * " + name + "_" + std::to_string(at) + " + (" +
                              subscripts[at] + ")";
  }
  return offset;
}

}  // namespace

std::string StatementPrinter::spell(const std::string& text, const Variable& variable,
                                    const std::vector<std::string>& subscripts) const {
  const std::string name = name_in_source(*program_, variable);
  std::map<std::string, std::string> words{
      {"a", name},
      {"T", variable.type->text(program_->language)},
      {"R", variable.type->name},
      {"S", "p" + std::to_string(program_->seed) + "_type_of_" + variable.name},
      {"rowwise", flattened(name, subscripts, false)},
      {"columnwise", flattened(name, subscripts, true)},
      {"all", ""},
      {"inner", ""},
      {"strides", ""},
      {"at", ""}};
  long count = 1;
  for (const auto [at, extent] : llvm::enumerate(measures_->usages.at(variable.name).extents)) {
    count *= extent;
    words["e" + std::to_string(at)] = std::to_string(extent);
    words["all"] += "[" + std::to_string(extent) + "]";
    if (at == 0) continue;
    words["inner"] += "[" + std::to_string(extent) + "]";
    words["strides"] += "[" + name + "_" + std::to_string(at) + "]";
  }
  words["count"] = std::to_string(count);
  for (const auto [at, subscript] : llvm::enumerate(subscripts)) {
    words["i" + std::to_string(at)] = subscript;
    words["at"] += "[" + subscript + "]";
  }
  return filled(text, words);
}

std::string StatementPrinter::index(const Index& index, bool is_operand) const {
  using enum Index::Op;
  if (index.op == Number) return std::to_string(index.number);
  if (index.op == Name) return index.name;
  if (index.op == Lookup) return element(index.name, index.operands);
  const std::string left = this->index(index.operands[0], true);
  const std::string right = this->index(index.operands[1], true);
  if (index.op >= Least) return (index.op == Least ? "MIN(" : "MAX(") + left + ", " + right + ")";
  const char sign = "+-*/%"[static_cast<int>(index.op) - static_cast<int>(Add)];
  const std::string text = left + " " + sign + " " + right;
  return is_operand ? "(" + text + ")" : text;
}

std::string StatementPrinter::element(const std::string& name,
                                      const std::vector<Index>& subscripts) const {
  const Variable& variable = program_->variable(name);
  if (variable.spelling == nullptr) return name;
  std::vector<std::string> texts;
  for (const auto [subscript, shift] :
       llvm::zip_equal(subscripts, measures_->usages.at(name).shifts))
    texts.push_back(index(subscript + shift));
  return spell(variable.spelling->element, variable, texts);
}

std::string StatementPrinter::in_type(const std::string& pattern, const ElementType& type,
                                      const std::vector<std::string>& operands) const {
  std::map<std::string, std::string> words{{"T", type.text(program_->language)}, {"R", type.name}};
  for (const auto [at, operand] : llvm::enumerate(operands)) words[std::to_string(at)] = operand;
  return filled(pattern, words);
}

std::string StatementPrinter::value(const Value& value, const ElementType& type) const {
  if (value.op == Value::Op::Load) {
    const ElementType& own = *program_->variable(value.variable).type;
    const Usage& usage = measures_->usages.at(value.variable);
    const bool is_small = own.name.ends_with("char") || own.is_bool() || !usage.is_written ||
                          (!usage.grows && !own.is_unsigned());
    return in_type(conversion(own, type, is_small), type, {element(value.variable, value.indices)});
  }
  std::vector<std::string> operands;
  operands.reserve(value.indices.size() + value.operands.size());
  for (const Index& operand : value.indices) operands.push_back(index(operand));
  for (const Value& operand : value.operands) operands.push_back(this->value(operand, type));
  return in_type(pattern_of(value.op, type.family), type, operands);
}

std::string StatementPrinter::update(const Statement& statement) const {
  const Value& target = statement.values.front();
  const ElementType& type = *program_->variable(target.variable).type;
  return in_type(pattern_of(statement.update, type.family), type,
                 {element(target.variable, target.indices), value(statement.values.at(1), type),
                  value(statement.values.back(), type)});
}

std::string StatementPrinter::condition(const Statement& statement) const {
  std::vector<std::string> tests;
  if (!statement.indices.empty())
    tests.push_back(
        join({index(statement.indices[0]), statement.relation, index(statement.indices[1])}, " "));
  if (!statement.values.empty()) {
    const Value& left = statement.values[0];
    const ElementType* type =
        left.op == Value::Op::Load ? program_->variable(left.variable).type : nullptr;
    if (type == nullptr || type->family == Family::Complex) type = &element_types().front();
    tests.push_back(value(left, *type) + " > " + value(statement.values[1], *type));
  }
  return join(tests, " && ");
}

std::string StatementPrinter::loop_head(const Statement& loop, bool declares_counter) const {
  const std::map<long, std::string> heads{
      {1, "for ($type$i = $first; $i < $end; $i++) {"},
      {-1, program_->has_unsigned_counters() ? "for ($type$i = $end; $i-- > $first;) {"
                                             : "for ($type$i = $last; $i >= $first; --$i) {"}};
  const std::string strided = loop.step > 0 ? "for ($type$i = $first; $end > $i; $i += $step) {"
                                            : "for ($type$i = $last; $i >= $first; $i -= $step) {";
  return filled(heads.contains(loop.step) ? heads.at(loop.step) : strided,
                {{"type", declares_counter ? program_->counter_type + " " : ""},
                 {"i", loop.name},
                 {"first", index(loop.indices[0])},
                 {"end", index(loop.indices[1])},
                 {"last", index(loop.indices[1] - 1)},
                 {"step", std::to_string(std::abs(loop.step))}});
}

void StatementPrinter::add_block(Code& code, const Block& block, bool declares_counters) const {
  using enum Statement::Kind;
  for (const Statement& statement : block) {
    if (statement.kind == Update || statement.kind == Skip) {
      code.add(statement.kind == Update ? update(statement)
                                        : "if (" + condition(statement) + ") continue;");
      continue;
    }
    if (statement.kind == Loop) code.add(loop_head(statement, declares_counters));
    if (statement.kind == If) code.add("if (" + condition(statement) + ") {");
    if (statement.kind == Alias)
      code.add("{\nconst " + program_->counter_type + " " + statement.name + " = " +
               index(statement.indices[0]) + ";");
    if (statement.kind == Let) {
      const ElementType& type = *program_->variable(statement.name).type;
      code.add(in_type("{\n$T $0 = $1;", type, {statement.name, value(statement.values[0], type)}));
    }
    add_block(code, statement.body, declares_counters);
    if (!statement.otherwise.empty()) code.add("} else {");
    add_block(code, statement.otherwise, declares_counters);
    code.add("}");
  }
}

}  // namespace toroid::random

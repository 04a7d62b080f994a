#include "random/program.h"

#include <algorithm>

#include "random/spellings.h"

namespace toroid::random {
namespace {

template <typename Tree>
void for_each_node(std::vector<Tree>& roots, const std::function<void(Tree&)>& visit) {
  for (Tree& root : roots) {
    visit(root);
    for_each_node(root.operands, visit);
  }
}

}  // namespace

Index number(long value) { return {.number = value}; }

Index named(const std::string& name) { return {.op = Index::Op::Name, .name = name}; }

Index combine(Index::Op op, const Index& left, const Index& right) {
  return {.op = op, .operands = {left, right}};
}

Index operator+(const Index& left, const Index& right) {
  return combine(Index::Op::Add, left, right);
}

Index operator-(const Index& left, const Index& right) {
  return combine(Index::Op::Subtract, left, right);
}

Index operator+(const Index& left, long right) {
  if (left.op == Index::Op::Number) return number(left.number + right);
  if (right == 0) return left;
  return right > 0 ? left + number(right) : left - number(-right);
}

Index operator-(const Index& left, long right) { return left + -right; }

const Variable& Program::variable(const std::string& name) const {
  return *std::ranges::find(variables, name, &Variable::name);
}

bool Program::has_unsigned_counters() const {
  return counter_type == "unsigned" || counter_type == "size_t";
}

bool are_alike(const Variable& left, const Variable& right) {
  return left.type == right.type && left.rank == right.rank && left.rank > 0 &&
         left.spelling == right.spelling && left.spelling->handle != Spelling::Handle::Fixed &&
         !left.is_table && !right.is_table;
}

void for_each_statement(Block& block, const std::function<void(Statement&)>& visit) {
  for (Statement& statement : block) {
    visit(statement);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.otherwise, visit);
  }
}

void for_each_value(Block& block, const std::function<void(Value&)>& visit) {
  for_each_statement(block, [&](Statement& statement) { for_each_node(statement.values, visit); });
}

void for_each_index(Block& block, const std::function<void(Index&)>& visit) {
  for_each_statement(block, [&](Statement& statement) { for_each_node(statement.indices, visit); });
  for_each_value(block, [&](Value& value) { for_each_node(value.indices, visit); });
}

}  // namespace toroid::random

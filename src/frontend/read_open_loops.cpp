// A `while`, or a loop that `break` or `return` leaves, inside a counted loop. It becomes
//
//   goes_on = test; for (k = 0; goes_on; ++k) { body; if (goes_on) { step; goes_on = test; } }
//
// which the model takes for a single statement. So the loops around it can be distributed.

#include <clang/AST/StmtCXX.h>

#include "frontend/reader.h"
#include "frontend/syntax.h"

namespace toroid::frontend {
namespace {

constexpr const char* kOpenLoop = "a 'while' loop, or one that 'break' or 'return' leaves, ";

/// Any but `body` may be null.
struct LoopParts {
  const clang::Stmt* init;
  const clang::Stmt* test_variable;
  const clang::Expr* test;
  const clang::Expr* step;
  const clang::Stmt* body;
};

LoopParts parts_of(const clang::Stmt& loop) {
  if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(&loop))
    return {counted->getInit(), counted->getConditionVariableDeclStmt(), counted->getCond(),
            counted->getInc(), counted->getBody()};
  if (const auto* first = llvm::dyn_cast<clang::WhileStmt>(&loop))
    return {nullptr, first->getConditionVariableDeclStmt(), first->getCond(), nullptr,
            first->getBody()};
  const auto& last = llvm::cast<clang::DoStmt>(loop);
  return {nullptr, nullptr, last.getCond(), nullptr, last.getBody()};
}

}  // namespace

/// Runs `rest` unless the loop has returned.
std::optional<Place> Reader::run_open_loop(const clang::Stmt& loop, Statements rest) {
  const LoopParts parts = parts_of(loop);
  if (parts.test_variable != nullptr)
    refuse("the loop's condition declares a variable", "declare it before the loop");
  if (parts.init != nullptr) run(parts.init);

  const OpenLoop own{new_local("goes_on"), new_local("has_returned"), new_local("result"),
                     frames_.size()};
  const clang::QualType type = frames_.back().function->getReturnType();
  const bool returns = may_leave(&loop);
  const bool has_result = returns && type->isArithmeticType();
  const auto test = [&](const clang::Expr* expr) {
    store(own.goes_on, expr != nullptr ? condition(expr) : integer(1, Type::Bool));
  };
  if (returns) store(own.has_returned, integer(0, Type::Bool));
  if (has_result) store(own.result, cast(type_of(type), integer(0, Type::Int32)));
  test(llvm::isa<clang::DoStmt>(loop) ? nullptr : parts.test);

  Node counted = loop_of_steps();
  counted.condition = table_.load(own.goes_on, Type::Bool);
  counted.body = recorded([&] {
    const Setting deeper(loop_depth_, loop_depth_ + 1);
    const Setting inside(open_loop_, &own);
    run(parts.body);
    run_either(
        counted.condition,
        [&] {
          if (parts.step != nullptr) run_effect(parts.step);
          test(parts.test);
        },
        [] {});
  });
  check_open_loop(counted.body);
  output_->push_back(std::move(counted));
  if (!returns) return {};
  return choose(
      table_.load(own.has_returned, Type::Bool),
      [&] { return has_result ? std::optional(own.result) : std::nullopt; },
      [&] { return run(rest); }, type);
}

void Reader::leave_open_loop(const OpenLoop& loop, const clang::Stmt& exit) {
  if (const auto* statement = llvm::dyn_cast<clang::ReturnStmt>(&exit)) {
    const clang::QualType type = frames_.back().function->getReturnType();
    const clang::Expr* value = statement->getRetValue();
    if (frames_.size() == 1 || (value != nullptr && !type->isArithmeticType()))
      refuse_construct(exit);
    if (value != nullptr) store(loop.result, number(value));
    store(loop.has_returned, integer(1, Type::Bool));
  }
  store(loop.goes_on, integer(0, Type::Bool));
}

/// Loops inside it are better distributed on their own. And only a run of the whole loop could tell
/// which part of an array of unknown size it reaches.
void Reader::check_open_loop(const Block& body) {
  if (llvm::any_of(body, has_loop))
    refuse(std::string(kOpenLoop) + "has another loop inside", "mark only the loops inside it");
  const std::set<std::int64_t> changing = assigned_in(body);
  const auto check = [&](const Expr& node) {
    if (node.op != Op::Load) return;
    const Variable& array = program_.variables[node.id];
    for (const auto [subscript, dimension] : llvm::zip(node.operands, array.dimensions))
      if (!dimension.extent && loads_any(subscript, changing))
        refuse(
            std::string(kOpenLoop) + "moves through '" + array.name + "', whose size is not known",
            "write it as a counted 'for' loop with an 'if', or give the array a constant size");
  };
  for_each_statement(body, [&](const Node& node) {
    for (const ExprPtr& part : {node.target, node.value, node.condition})
      if (part) for_each_node(part, check);
  });
}

}  // namespace toroid::frontend

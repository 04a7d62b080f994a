#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <deque>
#include <set>

#include "frontend/effects.h"
#include "frontend/knowledge.h"

namespace toroid::frontend {

/// The abstract interpreter behind find_effects. It goes through each loop body once, knowing
/// nothing, and through both sides of a branch that it cannot decide. Whatever it does not know to
/// be harmless makes it throw Unseen.
///
/// The member functions are in host_*.cpp, one file for each group below.
class HostCode {
 public:
  struct Unseen {};

  /// Without `may_load`, a step names only lvalues whose address needs no value from memory.
  HostCode(clang::ASTContext& context, CalleeKinds kinds, bool may_load)
      : context_(&context), kinds_(kinds), may_load_(may_load) {}

  /// Nothing if the statements may change a value that one of the steps loads.
  std::optional<Effects> analyse(llvm::ArrayRef<const clang::Stmt*> statements);

 private:
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    /// The address of each variable; for a reference, that of its target.
    std::map<const clang::ValueDecl*, Value> names;
    Value self;
    /// Where a returned object is built.
    Value result;
    std::vector<std::pair<Value, clang::QualType>> to_destroy;
    /// Over all `return` statements so far.
    std::optional<Value> returned;
    std::optional<Knowledge> at_exit;
  };

  // Statements.
  void run(const clang::Stmt* stmt);
  void run_scope(llvm::function_ref<void()> body);
  void run_loop(const clang::Expr* condition, llvm::ArrayRef<const clang::Stmt*> body);
  void run_return(const clang::Expr* value);
  void declare(const clang::VarDecl& variable, const clang::Expr* init, Frame& frame);
  Value choose(const Value& condition, llvm::function_ref<Value()> yes,
               llvm::function_ref<Value()> no);

  // Expressions. An lvalue gives its address, and so does an object, which is built at `place`.
  Value evaluate(const clang::Expr* expr, const Value& place = {});
  Value compute(const clang::Expr* expr, const Value& place);
  Value named(const clang::ValueDecl& decl, bool is_captured);
  Value field(const Value& object, const clang::FieldDecl& decl);
  Value converted(const clang::CastExpr& conversion, const Value& place);
  Value unary(const clang::UnaryOperator& expr);
  Value binary(const clang::BinaryOperator& expr, const Value& place);
  Value assign(const clang::BinaryOperator& expr);

  // Memory.
  Value new_object(Object::Kind kind, clang::QualType type, bool may_be_away = false);
  [[nodiscard]] std::int64_t size_of(clang::QualType type) const;
  void touch(const Value& address, clang::QualType type, bool writes);
  Value load(const Value& address, clang::QualType type);
  void store(const Value& address, clang::QualType type, const Value& value);
  void copy(const Value& to, const Value& from, clang::QualType type);
  [[nodiscard]] std::optional<std::string> text_of(const clang::Expr& expr) const;

  // Objects and calls.
  void initialise(const Value& place, clang::QualType type, const clang::Expr* init);
  void initialise_list(const Value& place, const clang::InitListExpr& list);
  void construct(const Value& place, const clang::CXXConstructExpr& expr);
  void destroy(const Value& place, clang::QualType type);
  void check_temporary(clang::QualType type);
  Value call(const clang::CallExpr& expr, const Value& place);
  std::optional<Value> library_call(const clang::CallExpr& expr);
  void pass_to_library(const clang::Expr* argument, bool only_reads);
  Value run_inline(Frame frame, llvm::ArrayRef<const clang::Expr*> arguments);
  [[nodiscard]] static std::int64_t base_offset(const clang::CXXRecordDecl& derived,
                                                clang::QualType base, bool is_virtual);

  clang::ASTContext* context_;
  CalleeKinds kinds_;
  bool may_load_;
  llvm::ArrayRef<const clang::Stmt*> statements_;
  std::deque<Object> objects_;
  std::map<const clang::Decl*, Value> outer_;
  std::deque<Frame> frames_;
  /// Nothing where the code cannot be reached.
  std::optional<Knowledge> known_ = Knowledge{};
  int steps_taken_ = 0;

  Effects effects_;
  /// The assignment or increment that is the whole statement, and so comes after all its reads.
  const clang::Expr* last_write_ = nullptr;
  /// Each read and write of an object from outside, in order.
  std::vector<Cell> reads_;
  std::vector<Cell> writes_;
  /// Counts the things that must not be evaluated a second time, or unconditionally.
  int hazards_ = 0;
  int open_conditions_ = 0;
  /// For each spelling, the cells that its evaluation reads; and those for the steps so far.
  std::map<const clang::Expr*, std::vector<Cell>> inputs_;
  std::set<Cell> step_inputs_;
  /// The steps that come before the only call of a function with regions.
  std::size_t steps_before_call_ = 0;
};

}  // namespace toroid::frontend

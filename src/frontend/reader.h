#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/SaveAndRestore.h>

#include <deque>

#include "frontend/directives.h"
#include "frontend/place.h"
#include "frontend/sites.h"
#include "frontend/syntax.h"
#include "frontend/uses.h"

namespace toroid::frontend {

inline constexpr const char* kIndexInstead = "index a fixed array or pointer instead";
inline constexpr const char* kThrows = "an exception can leave the region early";

/// Runs a region symbolically and records what it does to numbers.
///
/// Calls are inlined, and objects are split into their numbers, so a std::vector or a matrix class
/// needs no special case. Pointers and references exist only here, as Places: one that the region
/// changes is refused. Throws Refusal.
///
/// The member functions are defined in read_*.cpp, one file for each group below.
class Reader {
 public:
  Reader(clang::ASTContext& context, const Directives& directives, const Site& site);
  Program read();

 private:
  using Statements = llvm::ArrayRef<const clang::Stmt*>;

  /// The region, or one inlined call.
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    const clang::Expr* call = nullptr;
    std::map<const clang::ValueDecl*, Place> names;
    std::optional<Place> self;
    /// Where a returned object is built.
    std::optional<Place> result;
    int loop_depth = 0;
  };

  /// A pointer or reference inside a local object: that object's number, and its offset there.
  using HeldPointer = std::pair<int, std::int64_t>;

  /// The constants that a loop's increment adds to integers and to pointers.
  struct Steps {
    std::vector<std::pair<ExprPtr, std::int64_t>> integers;
    std::vector<std::pair<HeldPointer, std::int64_t>> pointers;
  };

  /// Sets a member for the length of a scope.
  template <typename T>
  using Setting = llvm::SaveAndRestore<T>;

  // Statements.
  std::optional<Place> run(Statements statements);
  std::optional<Place> run_return(const clang::ReturnStmt& statement);
  void run_declarations(const clang::DeclStmt& declarations);
  void run_effect(const clang::Expr* expr);
  void check_declarations_stay_inside();
  void check_directives(clang::SourceRange range);
  Block recorded(llvm::function_ref<void()> action);

  // Choices.
  using Alternative = llvm::function_ref<std::optional<Place>()>;
  std::optional<Place> run_branches(const clang::IfStmt& branch, Statements rest);
  std::optional<Place> run_switch(const clang::SwitchStmt& whole, Statements rest);
  void run_either(const ExprPtr& condition, llvm::function_ref<void()> yes,
                  llvm::function_ref<void()> no);
  bool run_failure(const clang::Stmt& stmt);
  std::optional<Place> choose(const ExprPtr& condition, Alternative yes, Alternative no,
                              clang::QualType type);
  ExprPtr chosen(const ExprPtr& condition, llvm::function_ref<ExprPtr()> yes,
                 llvm::function_ref<ExprPtr()> no, clang::QualType type);
  Place chosen_place(const clang::ConditionalOperator& choice,
                     Place (Reader::*read)(const clang::Expr*));
  Place stable_choice(const Choice& choice);

  // Loops.
  void run_for(const clang::ForStmt& loop);
  void run_countdown(const clang::ForStmt& loop);
  void run_range_for(const clang::CXXForRangeStmt& loop);
  void run_stepped_loop(const clang::Expr* test, const clang::Expr* increment, Statements body);
  Steps steps_of(const clang::Expr* increment);
  void run_in_step(const Steps& steps, const clang::Expr* test, Statements body);
  Node loop_of_steps();
  void finish_loop(Node loop, const clang::Expr* test, Statements body);

  // Open loops, which have no trip count.
  /// The innermost one's variables.
  struct OpenLoop {
    Place goes_on;
    /// For a `return` that leaves it.
    Place has_returned;
    Place result;
    std::size_t frames = 0;
  };
  std::optional<Place> run_open_loop(const clang::Stmt& loop, Statements rest);
  void leave_open_loop(const OpenLoop& loop, const clang::Stmt& exit);
  void check_open_loop(const Block& body);

  // Numbers.
  ExprPtr number(const clang::Expr* expr);
  ExprPtr condition(const clang::Expr* expr);
  ExprPtr folded(const clang::Expr* expr);
  void check_macros(const clang::Stmt* stmt);
  ExprPtr constant(const clang::APValue& value, Type type);
  ExprPtr converted(const clang::CastExpr& conversion);
  ExprPtr unary(const clang::UnaryOperator& expr);
  ExprPtr binary(const clang::BinaryOperator& expr);
  ExprPtr pointer_difference(const Place& left, const Place& right);
  Place assign(const clang::BinaryOperator& expr, bool is_read_again = false);
  Place step(const clang::UnaryOperator& expr);
  Type type_of(clang::QualType type);

  // Places.
  Place lvalue(const clang::Expr* expr);
  Place pointer(const clang::Expr* expr);
  Place field(const Place& object, const clang::FieldDecl& decl);
  Place base_class(Place object, const clang::CastExpr& conversion);
  Place decayed(const Place& array, clang::QualType type);
  Place moved(const Place& pointer, const ExprPtr& count);
  ExprPtr stride_of(clang::QualType element, const Place& container);
  ExprPtr load(const Place& place, clang::QualType type);
  void store(const Place& place, const ExprPtr& value);
  Place load_pointer(const Place& place, clang::QualType type);
  void store_pointer(const Place& place, const Place& target);
  Place new_local(const std::string& name);
  Place stable(Place place);
  ExprPtr snapshot(const ExprPtr& value);

  // Names.
  Place named(const clang::DeclRefExpr& reference);
  Place outer_variable(const clang::VarDecl& variable);
  Place outer_binding(const clang::BindingDecl& binding);
  std::string call_site_name(const clang::VarDecl& variable);
  Place self();
  const Uses& uses(const clang::VarDecl& variable);

  // Calls.
  std::optional<Place> call(const clang::CallExpr& expr, std::optional<Place> result,
                            bool is_operand);
  std::optional<Place> library_call(const clang::CallExpr& expr);
  std::optional<Place> run_inline(Frame frame, llvm::ArrayRef<const clang::Expr*> arguments,
                                  bool is_operand);

  // Objects.
  void initialise(const Place& place, clang::QualType type, const clang::Expr* init);
  void initialise_pointer(const Place& place, const Place& target);
  void initialise_list(const Place& place, clang::QualType type, const clang::InitListExpr& list);
  void construct(const Place& place, const clang::CXXConstructExpr& expr);
  void copy(const Place& to, const std::optional<Place>& from, clang::QualType type);
  Place bind(const clang::VarDecl& variable, const clang::Expr* init, bool may_be_lazy);
  Place temporary(const clang::Expr* init);
  ExprPtr extreme_of_list(const clang::CallExpr& expr);
  void require_trivial_destructor(clang::QualType type);

  // Refusals.
  [[nodiscard]] Refusal refusal(std::string reason, std::string remedy) const;
  [[noreturn]] void refuse(std::string reason, std::string remedy) const;
  [[noreturn]] void refuse_construct(const clang::Stmt& construct) const;
  [[noreturn]] void refuse_moving_pointer() const;
  [[noreturn]] void refuse_nested(const std::string& effect) const;
  [[nodiscard]] Location here() const;

  clang::ASTContext* context_;
  const Directives* directives_;
  const Site* site_;
  Program program_;
  VariableTable table_{program_.variables};
  std::deque<Frame> frames_;
  std::map<const clang::VarDecl*, Place> outer_places_;
  std::map<HeldPointer, Place> held_pointers_;
  /// Those that loops have moved since the innermost branch began.
  std::vector<HeldPointer> stepped_pointers_;
  /// The variables that keep their value from here on: snapshots, and the counters of the loops
  /// around.
  std::set<std::int64_t> settled_;
  const OpenLoop* open_loop_ = nullptr;
  Block* output_ = &program_.body;
  clang::SourceLocation position_;
  int loop_depth_ = 0;
  int operand_depth_ = 0;
  int steps_taken_ = 0;
  /// Within an operand, only local objects from this one on may be written. So no value that the
  /// enclosing expression has already read can change.
  std::optional<int> first_writable_;
  bool pointers_may_move_ = false;
};

inline Place constant_place(ExprPtr value) { return {.constant = std::move(value)}; }

}  // namespace toroid::frontend

#include "frontend/reader.h"

namespace toroid::frontend {
namespace {

std::pair<std::string, std::string> describe(const clang::Stmt& construct) {
  using clang::Stmt;
  const std::string move_out = "move it out of the region";
  const std::string use_if = "guard the remaining work with an 'if' instead";
  switch (construct.getStmtClass()) {
    case Stmt::BreakStmtClass: return {"'break' leaves a loop early", use_if};
    case Stmt::ReturnStmtClass: return {"'return' leaves a loop or the region early", use_if};
    case Stmt::ContinueStmtClass: return {"'continue' leaves the region early", use_if};
    case Stmt::GotoStmtClass: return {"'goto' jumps out of the loop structure", use_if};
    case Stmt::LabelStmtClass:
    case Stmt::CaseStmtClass:
    case Stmt::DefaultStmtClass: return {"a label lets control jump into the region", move_out};
    case Stmt::WhileStmtClass:
    case Stmt::DoStmtClass:
      return {"a 'while' loop has no known trip count",
              "write it as a counted 'for' loop, or mark only the loops inside it"};
    case Stmt::SwitchStmtClass:
      return {"a 'switch' has a range, a nested label or 'break', or a declaration outside braces",
              "use 'if' and 'else'"};
    case Stmt::UnaryExprOrTypeTraitExprClass:
      return {"the size of a variable-length array is taken",
              "compute it from the array's extents"};
    case Stmt::StmtExprClass:
      return {"a statement is used as a value", "make it an inline function"};
    case Stmt::CXXStdInitializerListExprClass:
      return {"a std::initializer_list is made", "pass the values two at a time"};
    case Stmt::CXXThrowExprClass:
    case Stmt::CXXTryStmtClass: return {kThrows, move_out};
    case Stmt::CXXNewExprClass:
    case Stmt::CXXDeleteExprClass: return {"memory is allocated or freed", move_out};
    case Stmt::GCCAsmStmtClass: return {"inline assembly may have side effects", move_out};
    case Stmt::StringLiteralClass:
      return {"a string literal is used as an array", "store it in a variable before the region"};
    default:
      return {std::string("this construct (") + construct.getStmtClassName() + ") is not supported",
              move_out};
  }
}

}  // namespace

Refusal Reader::refusal(std::string reason, std::string remedy) const {
  if (frames_.size() > 1)
    reason = "in the call to '" + frames_[1].function->getNameAsString() + "', " + reason;
  return {here(), std::move(reason), std::move(remedy)};
}

void Reader::refuse(std::string reason, std::string remedy) const {
  throw refusal(std::move(reason), std::move(remedy));
}

void Reader::refuse_construct(const clang::Stmt& construct) const {
  auto [reason, remedy] = describe(construct);
  refuse(std::move(reason), std::move(remedy));
}

void Reader::refuse_moving_pointer() const {
  refuse("a pointer changes in the region", kIndexInstead);
}

void Reader::refuse_nested(const std::string& effect) const {
  refuse(effect + " is part of a larger expression", "make it a statement of its own");
}

/// The innermost place in the region's own text, even while a callee is read.
Location Reader::here() const {
  return locate(context_->getSourceManager(),
                frames_.size() > 1 ? frames_[1].call->getExprLoc() : position_);
}

}  // namespace toroid::frontend

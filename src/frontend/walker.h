#pragma once

#include <set>

#include "frontend/effects.h"
#include "frontend/sites.h"
#include "frontend/texts.h"

namespace toroid::frontend {

/// A region that could be read, in one instantiation. It may still turn out to stay sequential.
struct Candidate {
  Site site;
  Span statements;
};

/// What it takes to keep arrays on the ranks during some statements.
struct Walk {
  /// Those of the function itself.
  std::vector<Stop> stops;
  std::vector<const Candidate*> regions;
  /// The functions with regions that they call.
  std::vector<const clang::FunctionDecl*> callees;
  /// How often they reach a region: 0, 1, or more.
  int visits = 0;
  /// Why they cannot be in a scope.
  std::optional<Refusal> obstacle;

  void add(const Walk& next);
};

/// Places the steps that the code around regions needs, as far inside its branches as it can.
class Walker {
 public:
  Walker(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas,
         const std::vector<const clang::FunctionDecl*>& functions,
         const std::vector<Candidate>& candidates);

  /// One statement's place in its parent.
  struct Position {
    bool is_in_block = false;
    /// Where the text that belongs to the statement starts, with the pragmas in front of it.
    clang::SourceLocation after;
    /// It may not run each time that the scope's regions do.
    bool is_conditional = false;
    /// The user promises that what cannot be seen leaves the arrays alone.
    bool is_trusted = false;
  };

  Walk walk(const clang::Stmt& stmt, Position position);

  /// The body of a function with regions, if the arrays can stay on the ranks all through it.
  const std::optional<Walk>& walk_callee(const clang::FunctionDecl& function);

  /// The instantiations that share the text of `function`.
  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& siblings(
      const clang::FunctionDecl& function) const;

  /// The region that `stmt` is one of the statements of.
  [[nodiscard]] const Candidate* region_of(const clang::Stmt& stmt) const {
    return regions_.lookup(&stmt);
  }

  /// Whether it has a region, or calls a function that has.
  bool reaches_region(const clang::Stmt* stmt);

  /// Whether a pragma that is not ours stands in `range`, outside regions.
  [[nodiscard]] bool has_directive(clang::SourceRange range) const;

  [[nodiscard]] const DataPragma* data_pragma(const clang::Stmt& stmt,
                                              clang::SourceLocation after) const;

 private:
  Walk walk_block(const clang::CompoundStmt& block, Position position);
  Walk walk_branch(const clang::IfStmt& branch, const Position& position);
  Walk walk_loop(const clang::Stmt& loop, const Position& position);
  Walk walk_whole(const clang::Stmt& stmt, llvm::ArrayRef<const clang::Stmt*> parts,
                  const Position& position, std::optional<Stop::Form> form = {});
  Walk blocked(const clang::Stmt& stmt, const std::string& reason, const std::string& remedy) const;
  Callee kind_of(const clang::FunctionDecl& function);
  std::optional<Walk> walk_body(const clang::FunctionDecl& function);

  clang::ASTContext* context_;
  const clang::SourceManager* sources_;
  const TextLog* texts_;
  const PragmaLog* pragmas_;
  std::vector<clang::SourceLocation> directives_;
  llvm::DenseMap<const clang::Stmt*, const Candidate*> regions_;
  std::map<clang::SourceLocation, std::vector<const clang::FunctionDecl*>> instantiations_;
  std::set<const clang::FunctionDecl*> with_regions_;
  std::map<const clang::FunctionDecl*, std::optional<Walk>> callees_;
};

/// The children of `parent`, each with where the text before it starts.
std::vector<std::pair<const clang::Stmt*, clang::SourceLocation>> children_of(
    const clang::SourceManager& sources, const clang::Stmt& parent);

/// Whether a jump from outside can land in `stmt`.
bool has_label(const clang::Stmt* stmt);

}  // namespace toroid::frontend

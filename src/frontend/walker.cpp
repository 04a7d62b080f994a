#include "frontend/walker.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace toroid::frontend {
namespace {

bool any_statement(const clang::Stmt* stmt, llvm::function_ref<bool(const clang::Stmt&)> matches) {
  return stmt != nullptr &&
         (matches(*stmt) || llvm::any_of(stmt->children(), [&](const clang::Stmt* child) {
            return any_statement(child, matches);
          }));
}

const clang::VarDecl* first_mortal(const clang::ASTContext& context, const clang::Stmt* stmt) {
  if (const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(stmt))
    for (const clang::Decl* decl : declarations->decls())
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
          variable != nullptr && dies_with_arrays(context, *variable))
        return variable;
  return nullptr;
}

/// Such as `exit`, after which the program's handlers may read any array.
bool never_returns(const clang::Stmt& stmt) {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&stmt);
  return call != nullptr && call->getDirectCallee() != nullptr &&
         call->getDirectCallee()->isNoReturn();
}

bool has_step(const std::vector<HostStep>& steps, HostStep::Kind kind) {
  return llvm::is_contained(steps, HostStep{kind});
}

}  // namespace

void Walk::add(const Walk& next) {
  llvm::append_range(stops, next.stops);
  llvm::append_range(regions, next.regions);
  llvm::append_range(callees, next.callees);
  visits += next.visits;
  if (!obstacle) obstacle = next.obstacle;
}

std::vector<std::pair<const clang::Stmt*, clang::SourceLocation>> children_of(
    const clang::SourceManager& sources, const clang::Stmt& parent) {
  std::vector<std::pair<const clang::Stmt*, clang::SourceLocation>> children;
  clang::SourceLocation after = sources.getExpansionLoc(parent.getBeginLoc());
  for (const clang::Stmt* child : parent.children()) {
    if (child == nullptr || child->getSourceRange().isInvalid()) continue;
    children.emplace_back(child, after);
    after = sources.getExpansionRange(child->getEndLoc()).getEnd();
  }
  return children;
}

bool has_label(const clang::Stmt* stmt) {
  if (llvm::isa_and_nonnull<clang::SwitchStmt>(stmt))
    return any_statement(stmt, llvm::IsaPred<clang::LabelStmt>);
  return stmt != nullptr &&
         (llvm::isa<clang::LabelStmt, clang::SwitchCase, clang::IndirectGotoStmt>(stmt) ||
          llvm::any_of(stmt->children(), has_label));
}

Walker::Walker(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas,
               const std::vector<const clang::FunctionDecl*>& functions,
               const std::vector<Candidate>& candidates)
    : context_(&context),
      sources_(&context.getSourceManager()),
      texts_(&texts),
      pragmas_(&pragmas) {
  // A region comes before its parts, which count only if it could not be read.
  for (const Candidate& candidate : candidates)
    for (const clang::Stmt* stmt : candidate.site.statements)
      regions_.try_emplace(stmt, &candidate);
  for (const ForeignPragma& pragma : pragmas.foreign)
    if (llvm::none_of(candidates, [&](const Candidate& region) {
          return lies_in(*sources_, pragma.where, region.site.range);
        }))
      directives_.push_back(pragma.where);
  for (const clang::FunctionDecl* function : functions)
    if (!function->isDependentContext())
      instantiations_[function->getBody()->getBeginLoc()].push_back(function);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const clang::FunctionDecl* function : functions)
      if (!with_regions_.contains(function) && reaches_region(function->getBody()))
        has_grown = with_regions_.insert(function).second;
  }
}

bool Walker::reaches_region(const clang::Stmt* stmt) {
  if (stmt == nullptr || llvm::isa<clang::LambdaExpr>(stmt)) return false;
  const auto* call = llvm::dyn_cast<clang::CallExpr>(stmt);
  return regions_.contains(stmt) ||
         (call != nullptr && call->getDirectCallee() != nullptr &&
          with_regions_.contains(call->getDirectCallee()->getDefinition())) ||
         llvm::any_of(stmt->children(),
                      [&](const clang::Stmt* child) { return reaches_region(child); });
}

bool Walker::has_directive(clang::SourceRange range) const {
  range = sources_->getExpansionRange(range).getAsRange();
  return range.isValid() && llvm::any_of(directives_, [&](clang::SourceLocation where) {
           return lies_in(*sources_, where, range);
         });
}

const DataPragma* Walker::data_pragma(const clang::Stmt& stmt, clang::SourceLocation after) const {
  const auto found = llvm::find_if(pragmas_->data, [&](const DataPragma& pragma) {
    return lies_in(*sources_, pragma.where, {after, sources_->getExpansionLoc(stmt.getBeginLoc())});
  });
  return found != pragmas_->data.end() ? &*found : nullptr;
}

const std::vector<const clang::FunctionDecl*>& Walker::siblings(
    const clang::FunctionDecl& function) const {
  return instantiations_.at(function.getBody()->getBeginLoc());
}

Walk Walker::blocked(const clang::Stmt& stmt, const std::string& reason,
                     const std::string& remedy) const {
  return {.obstacle = Refusal{locate(*sources_, stmt.getBeginLoc()), reason, remedy}};
}

Walk Walker::walk(const clang::Stmt& stmt, Position position) {
  // Threads may meet at a directive, which the syntax tree does not show.
  if (has_directive({position.after, stmt.getEndLoc()}))
    return blocked(stmt, "this statement has another pragma", "move it out of the scope");
  if (const Candidate* region = region_of(stmt)) {
    if (&stmt != region->site.statements.front()) return {};
    return {{{region->statements, Stop::Form::Alone, {{HostStep::Kind::Keep}}}}, {region}, {}, 1};
  }
  if (has_label(&stmt))
    return blocked(stmt, "a label lets control jump into the scope", "move it out of the scope");
  if (const clang::VarDecl* variable = first_mortal(*context_, &stmt))
    return blocked(
        stmt, "'" + variable->getNameAsString() + "' may take an array with it when its life ends",
        "declare it before the scope");
  position.is_trusted = position.is_trusted || data_pragma(stmt, position.after) != nullptr;

  // Without regions, the parts matter only if they can narrow down what the whole needs.
  const auto is_for_host = [&](clang::SourceLocation from, clang::SourceLocation to) {
    return llvm::any_of(pragmas_->host, [&](clang::SourceLocation where) {
      return lies_in(*sources_, where, sources_->getExpansionRange({from, to}).getAsRange());
    });
  };
  const bool has_regions = reaches_region(&stmt);
  const bool has_parts =
      stmt.getBeginLoc().isFileID() && !is_for_host(position.after, stmt.getBeginLoc());
  std::optional<Walk> parts;
  if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(&stmt); block != nullptr && has_parts)
    parts = walk_block(*block, position);
  else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(&stmt);
           branch != nullptr && has_parts)
    parts = walk_branch(*branch, position);
  else if (has_regions && has_parts &&
           llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(stmt))
    parts = walk_loop(stmt, position);
  if (parts && (has_regions || !parts->obstacle)) return *parts;
  if (any_statement(&stmt, [&](const clang::Stmt& inner) { return regions_.contains(&inner); }) &&
      has_regions)
    return blocked(stmt, "a region lies in a 'switch', a 'try' or a macro",
                   "start the scope inside it");
  position.is_trusted = position.is_trusted && !is_for_host(position.after, stmt.getEndLoc());
  return walk_whole(stmt, &stmt, position);
}

Walk Walker::walk_block(const clang::CompoundStmt& block, Position position) {
  Walk all;
  position.is_in_block = true;
  for (const auto& [child, after] : children_of(*sources_, block)) {
    position.after = after;
    all.add(walk(*child, position));
  }
  return all;
}

Walk Walker::walk_branch(const clang::IfStmt& branch, const Position& position) {
  if (branch.isConsteval())
    return blocked(branch, "'if consteval' is not supported", "move it out of the scope");
  Walk all = walk_whole(branch,
                        {branch.getInit(), branch.getConditionVariableDeclStmt(), branch.getCond()},
                        position);
  for (const auto& [child, after] : children_of(*sources_, branch))
    if (child == branch.getThen() || child == branch.getElse())
      all.add(walk(*child, {false, after, position.is_conditional || !reaches_region(child),
                            position.is_trusted}));
  return all;
}

Walk Walker::walk_loop(const clang::Stmt& loop, const Position& position) {
  // What runs once before it, and what runs in each round beside the body.
  std::vector<const clang::Stmt*> start;
  std::vector<const clang::Stmt*> tests;
  const clang::Stmt* body = nullptr;
  if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(&loop)) {
    start = {counted->getInit()};
    tests = {counted->getConditionVariableDeclStmt(), counted->getCond(), counted->getInc()};
    body = counted->getBody();
  } else if (const auto* range = llvm::dyn_cast<clang::CXXForRangeStmt>(&loop)) {
    start = {range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()};
    tests = {range->getCond(), range->getLoopVarStmt(), range->getInc()};
    body = range->getBody();
  } else if (const auto* open = llvm::dyn_cast<clang::WhileStmt>(&loop)) {
    tests = {open->getConditionVariableDeclStmt(), open->getCond()};
    body = open->getBody();
  } else {
    tests = {llvm::cast<clang::DoStmt>(loop).getCond()};
    body = llvm::cast<clang::DoStmt>(loop).getBody();
  }

  Walk all = start.empty() ? Walk{} : walk_whole(loop, start, position);
  Walk round;
  for (const clang::Stmt* test : tests) {
    if (test == nullptr) continue;
    round.add(walk_whole(*test, test, position, Stop::Form::Expression));
    if (!round.stops.empty() &&
        (!llvm::isa<clang::Expr>(test) || llvm::isa<clang::CXXForRangeStmt>(loop)))
      return blocked(loop, "the head of this loop reads memory where no call can go",
                     "write it as a counted loop");
  }
  const clang::SourceLocation head = sources_->getExpansionLoc(loop.getBeginLoc());
  round.add(walk(*body, {false, head, position.is_conditional, position.is_trusted}));
  round.visits *= 2;
  all.add(round);
  return all;
}

/// One stop in front of `stmt`, for all of `parts`.
Walk Walker::walk_whole(const clang::Stmt& stmt, llvm::ArrayRef<const clang::Stmt*> parts,
                        const Position& position, std::optional<Stop::Form> form) {
  for (const clang::Stmt* part : parts)
    if (first_mortal(*context_, part) != nullptr)
      return blocked(stmt, "this statement declares a variable that may hold an array",
                     "declare it before the scope");
  Effects effects = find_effects(
      *context_, parts, [&](const clang::FunctionDecl& function) { return kind_of(function); });
  const bool stays_sound = llvm::any_of(parts, [&](const clang::Stmt* part) {
    return any_statement(part, never_returns) || reaches_region(part);
  });
  if (position.is_trusted && !stays_sound)
    std::erase_if(effects.steps, [](const HostStep& step) { return step.operand.empty(); });
  const bool releases = has_step(effects.steps, HostStep::Kind::Release);
  if (releases && !position.is_conditional && !position.is_trusted &&
      !any_statement(&stmt, never_returns))
    return blocked(stmt, "this statement may touch any array",
                   "put '#pragma toroid data' before the loop if it does not");

  Walk whole{.callees = effects.calls};
  for (const clang::FunctionDecl* callee : effects.calls)
    whole.visits += walk_callee(*callee)->visits;
  if (!effects.calls.empty()) effects.steps.insert(effects.steps.begin(), {HostStep::Kind::Keep});
  if (effects.steps.empty()) return whole;

  const clang::SourceLocation begin = stmt.getBeginLoc();
  std::optional<Span> span;
  if (!form && !position.is_in_block)
    span = texts_->span(stmt, context_->getLangOpts());
  else if (begin.isFileID() ||
           clang::Lexer::isAtStartOfMacroExpansion(begin, *sources_, context_->getLangOpts()))
    span = texts_->span(begin, begin);
  if (!span)
    return blocked(stmt, "a macro holds this statement along with others", "write them out");
  whole.stops = {{*span,
                  form.value_or(position.is_in_block ? Stop::Form::InBlock : Stop::Form::Alone),
                  effects.steps}};
  return whole;
}

Callee Walker::kind_of(const clang::FunctionDecl& function) {
  if (with_regions_.contains(&function))
    return walk_callee(function) ? Callee::WithRegions : Callee::Opaque;
  return !sources_->isInSystemHeader(function.getLocation()) &&
                 has_directive(function.getBody()->getSourceRange())
             ? Callee::Opaque
             : Callee::Plain;
}

std::optional<Walk> Walker::walk_body(const clang::FunctionDecl& function) {
  const clang::Stmt& body = *function.getBody();
  // The linker may take the copy of another file, which need not even have been translated.
  const clang::GVALinkage linkage = context_->GetGVALinkageForFunction(&function);
  const bool may_have_copies = linkage != clang::GVA_Internal &&
                               linkage != clang::GVA_StrongExternal &&
                               !sources_->isInMainFile(body.getBeginLoc());
  if (may_have_copies || function.isWeak() || is_marked_constexpr(function) ||
      !llvm::isa<clang::CompoundStmt>(body) ||
      llvm::any_of(function.parameters(), [&](const clang::ParmVarDecl* parameter) {
        return dies_with_arrays(*context_, *parameter);
      }))
    return {};
  Walk all = walk(body, {.after = body.getBeginLoc()});
  // Only a scope may say that arrays can stay. Its callers may be in none.
  for (Stop& stop : all.stops) std::erase(stop.steps, HostStep{HostStep::Kind::Keep});
  std::erase_if(all.stops, [](const Stop& stop) { return stop.steps.empty(); });
  return all.obstacle ? std::nullopt : std::optional(all);
}

const std::optional<Walk>& Walker::walk_callee(const clang::FunctionDecl& function) {
  // A recursive call finds nothing here yet, and so counts as one that cannot be seen into.
  const auto [entry, is_new] = callees_.try_emplace(&function);
  if (!is_new) return entry->second;
  const std::optional<Walk> own = walk_body(function);
  const bool all_agree =
      own && llvm::all_of(siblings(function), [&](const clang::FunctionDecl* other) {
        const std::optional<Walk> theirs = other == &function ? own : walk_body(*other);
        return theirs && theirs->stops == own->stops;
      });
  if (all_agree) entry->second = own;
  return entry->second;
}

}  // namespace toroid::frontend

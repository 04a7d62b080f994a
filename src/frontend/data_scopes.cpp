#include "frontend/data_scopes.h"

#include <clang/AST/StmtCXX.h>

#include "frontend/dead_arrays.h"

namespace toroid::frontend {
namespace {

/// A scope in one instantiation.
struct Run {
  DataScope scope;
  Walk walk;
};

/// A statement of a block, or all those of a region.
struct Item {
  const clang::Stmt* stmt = nullptr;
  std::optional<Span> span;
  Walk walk;
  const DataPragma* pragma = nullptr;
  bool follows_directive = false;
};

bool needs_all_arrays(const Walk& walk) {
  return walk.obstacle || llvm::any_of(walk.stops, [](const Stop& stop) {
           return llvm::any_of(stop.steps, [](const HostStep& step) {
             return step.kind >= HostStep::Kind::ReadAll;
           });
         });
}

/// A directive such as `omp for collapse(2)` needs its nest of loops to stay perfect.
const clang::Stmt& innermost_loop(const clang::Stmt& stmt) {
  const auto* loop = llvm::dyn_cast<clang::ForStmt>(&stmt);
  const clang::Stmt* body = loop != nullptr ? loop->getBody()->IgnoreContainers() : nullptr;
  return llvm::isa_and_nonnull<clang::ForStmt>(body) ? innermost_loop(*body) : stmt;
}

class ScopeFinder {
 public:
  ScopeFinder(clang::ASTContext& context, const TextLog& texts, Walker& walker,
              const clang::FunctionDecl& function)
      : context_(&context), texts_(&texts), walker_(&walker), function_(&function) {
    search(*function.getBody());
  }

  std::vector<Run> runs;
  /// What became of the data pragmas whose statements have regions.
  std::map<const DataPragma*, std::optional<Refusal>> outcomes;

 private:
  /// Looks for scopes among the children of `parent`, and inside those that are in none.
  void search(const clang::Stmt& parent) {
    if (llvm::isa<clang::Expr>(parent) || walker_->region_of(parent) != nullptr ||
        !walker_->reaches_region(&parent))
      return;
    const bool is_block = llvm::isa<clang::CompoundStmt>(parent);
    std::vector<Item> items;
    for (const auto& [child, after] : children_of(context_->getSourceManager(), parent)) {
      const Candidate* region = walker_->region_of(*child);
      if (region != nullptr && child != region->site.statements.front()) continue;
      if (!is_block && llvm::isa<clang::Expr, clang::DeclStmt>(child)) continue;
      Item item{
          child,
          region != nullptr ? region->statements : texts_->span(*child, context_->getLangOpts()),
          walker_->walk(*child, {is_block, after}), walker_->data_pragma(*child, after),
          walker_->has_directive({after, child->getBeginLoc()})};
      if (item.pragma != nullptr && (item.walk.obstacle || item.walk.visits > 0))
        outcomes[item.pragma] = item.walk.obstacle;
      // The body of a function or of a `try` has no room for braces around it.
      if (!is_block && llvm::isa<clang::CompoundStmt, clang::CXXCatchStmt>(child) &&
          item.pragma == nullptr)
        search(*child);
      else if (is_block)
        items.push_back(item);
      else
        cut(parent, item);
    }
    cut(parent, items);
  }

  void cut(const clang::Stmt& parent, llvm::ArrayRef<Item> items) {
    const auto has_regions = [](const Item& item) { return item.walk.visits > 0; };
    while (!items.empty()) {
      const Item& first = items.front();
      if (first.walk.obstacle || !has_regions(first) || !first.span) {
        search(first.follows_directive ? innermost_loop(*first.stmt) : *first.stmt);
        items = items.drop_front();
        continue;
      }
      // The statement of a pragma with its own discards must be the last.
      llvm::ArrayRef<Item> run =
          items.take_until([](const Item& item) { return item.walk.obstacle.has_value(); });
      const auto* discarding = llvm::find_if(run, [](const Item& item) {
        return item.pragma != nullptr && !item.pragma->discarded.empty();
      });
      if (discarding != run.end()) run = run.take_front(discarding - run.begin() + 1);
      while (!has_regions(run.back()) || !run.back().span) run = run.drop_back();
      items = items.drop_front(add_run(parent, run, items.drop_front(run.size())));
    }
  }

  /// Returns the number of items that it has dealt with.
  std::size_t add_run(const clang::Stmt& parent, llvm::ArrayRef<Item> run,
                      llvm::ArrayRef<Item> later) {
    std::vector<std::string> discarded;
    if (const DataPragma* pragma = run.back().pragma) discarded = pragma->discarded;
    // The scope goes on up to calls of `free` if it can, so that it need not fetch what they free.
    const llvm::ArrayRef<Item> bridge = later.take_until([](const Item& item) {
      return needs_all_arrays(item.walk) || item.walk.visits > 0 || !item.span;
    });
    std::vector<std::string> freed;
    for (const Item& item : later.drop_front(bridge.size())) {
      const std::optional<std::string> pointer = freed_pointer(*item.stmt);
      if (!pointer) break;
      freed.push_back(*pointer);
    }
    if (discarded.empty() && !freed.empty()) {
      discarded = freed;
      run = {run.begin(), run.size() + bridge.size()};
    }

    Run found{{{run.front().span->text, run.front().span->begin, run.back().span->end},
               llvm::none_of(run, [&](const Item& item) {
                 return walker_->region_of(*item.stmt) == nullptr &&
                        llvm::isa<clang::DeclStmt>(item.stmt);
               })}};
    for (const Item& item : run) found.walk.add(item.walk);
    std::vector<const Site*> sites;
    sites.reserve(found.walk.regions.size());
    for (const Candidate* region : found.walk.regions) sites.push_back(&region->site);
    // No jump may pass the declaration that opens the scope.
    const bool can_open = run.back().span->text == run.front().span->text &&
                          (found.scope.takes_braces || !has_label(&parent));
    if (can_open && llvm::isa<clang::CompoundStmt>(parent) && !has_label(function_->getBody()))
      llvm::append_range(discarded, find_dead_arrays(*context_, *function_, parent, sites));
    found.scope.discarded = discarded;
    if (can_open && (found.walk.visits > 1 || !discarded.empty())) {
      runs.push_back(found);
      return run.size();
    }
    search(*run.front().stmt);
    return 1;
  }

  clang::ASTContext* context_;
  const TextLog* texts_;
  Walker* walker_;
  const clang::FunctionDecl* function_;
};

bool have_same_text(const std::vector<Run>& left, const std::vector<Run>& right) {
  return std::ranges::equal(left, right, [](const Run& first, const Run& second) {
    return first.scope.statements == second.scope.statements &&
           first.scope.discarded == second.scope.discarded && first.walk.stops == second.walk.stops;
  });
}

/// Adds to `scope` all that `walk` and the functions that it calls need.
void absorb(DataScope& scope, const Walk& walk, Walker& walker,
            std::set<const clang::FunctionDecl*>& seen) {
  llvm::append_range(scope.stops, walk.stops);
  for (const Candidate* region : walk.regions) scope.regions.push_back(region->statements);
  for (const clang::FunctionDecl* callee : walk.callees)
    if (seen.insert(callee).second) absorb(scope, *walker.walk_callee(*callee), walker, seen);
}

}  // namespace

void find_data_scopes(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas,
                      const std::vector<const clang::FunctionDecl*>& functions,
                      const std::vector<Candidate>& candidates, SourceFile& file) {
  Walker walker(context, texts, pragmas, functions, candidates);
  std::map<const DataPragma*, std::optional<Refusal>> outcomes;
  std::set<const clang::FunctionDecl*> called;
  std::vector<const clang::FunctionDecl*> homes;
  for (const clang::FunctionDecl* function : functions) {
    if (function->isDependentContext() || is_marked_constexpr(*function) ||
        walker.siblings(*function).front() != function)
      continue;
    std::vector<ScopeFinder> finders;
    for (const clang::FunctionDecl* sibling : walker.siblings(*function))
      outcomes.merge(finders.emplace_back(context, texts, walker, *sibling).outcomes);
    // The instantiations of a template share their text, and so must need the same.
    if (!llvm::all_of(finders, [&](const ScopeFinder& other) {
          return have_same_text(other.runs, finders.front().runs);
        }))
      continue;
    for (std::size_t at = 0; at < finders.front().runs.size(); ++at) {
      DataScope& scope = file.scopes.emplace_back(finders.front().runs[at].scope);
      homes.push_back(function);
      std::set<const clang::FunctionDecl*> callees;
      for (const ScopeFinder& finder : finders)
        absorb(scope, finder.runs[at].walk, walker, callees);
      for (const clang::FunctionDecl* callee : callees)
        called.insert(walker.siblings(*callee).front());
    }
  }
  for (const auto [scope, home] : llvm::zip(file.scopes, homes))
    scope.may_be_nested = called.contains(home);

  for (const DataPragma& pragma : pragmas.data) {
    const Span place = texts.span(pragma.where, pragma.where).value_or(Span{});
    const bool is_inside = llvm::any_of(file.scopes,
                                        [&](const DataScope& scope) {
                                          return scope.statements.text == place.text &&
                                                 scope.statements.begin <= place.begin &&
                                                 place.begin < scope.statements.end;
                                        }) ||
                           llvm::any_of(called, [&](const clang::FunctionDecl* callee) {
                             return lies_in(context.getSourceManager(), pragma.where,
                                            callee->getBody()->getSourceRange());
                           });
    const auto outcome = outcomes.find(&pragma);
    if (outcome != outcomes.end() && outcome->second)
      file.failed_scopes.push_back(*outcome->second);
    else if (outcome == outcomes.end() && !is_inside)
      file.failed_scopes.push_back({locate(context.getSourceManager(), pragma.where),
                                    "the next statement reaches no region that toroid can see",
                                    "put the pragma before a loop with regions, or with calls of "
                                    "functions of this file that have them"});
  }
}

}  // namespace toroid::frontend

#include "frontend/regions.h"

#include "frontend/data_scopes.h"
#include "frontend/instantiations.h"
#include "frontend/pieces.h"
#include "frontend/reader.h"
#include "frontend/routines.h"

namespace toroid::frontend {
namespace {

bool is_for_loop(const clang::Stmt& stmt) {
  return llvm::isa<clang::ForStmt, clang::CXXForRangeStmt>(stmt);
}

bool is_straight_line(const Region& region) {
  return llvm::all_of(region.readings, [](const Reading& reading) {
    const auto* program = std::get_if<Program>(&reading.program);
    return program != nullptr && llvm::none_of(program->body, has_loop);
  });
}

class RegionReader {
 public:
  RegionReader(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas)
      : context_(&context),
        sources_(&context.getSourceManager()),
        texts_(&texts),
        directives_(context, pragmas) {}

  /// A translation is a block of its own, so a declaration that outlives it must stay outside. Such
  /// declarations cut the marked statements into several regions.
  std::vector<Region> read_marked(const Marks& marks, const Sites& sites) {
    if (!texts_->span(marks.opening, marks.closing)) {
      report_error(context_->getDiagnostics(), marks.closing,
                   "'#pragma endscop' is not in the same file as its '#pragma scop'");
      return {};
    }
    std::vector<Piece> pieces = cut_at_declarations(*sources_, sites);
    if (sites.empty()) pieces.push_back({{marks.opening, marks.closing}});
    std::vector<Region> regions;
    for (const Piece& piece : pieces) {
      const clang::SourceLocation place =
          &piece == pieces.data() ? marks.opening
                                  : piece.sites.front().statements.front()->getBeginLoc();
      regions.push_back(
          {locate(*sources_, place),
           texts_->span(piece.range.getBegin(), piece.range.getEnd()).value_or(Span{}), true,
           marks.clauses});
      fill(regions.back(), piece.sites);
    }
    // A few statements beside a declaration are no cause for a warning.
    if (!llvm::all_of(regions, is_straight_line)) std::erase_if(regions, is_straight_line);
    return regions;
  }

  /// The outermost loops in `sites`, apart from those that `skips` and those that are a whole site.
  std::vector<Region> read_loops(const Sites& sites,
                                 llvm::function_ref<bool(const clang::Stmt&)> skips) {
    std::map<clang::SourceLocation, Sites> loops;
    for (const Site& site : sites) {
      const std::function<void(const clang::Stmt*)> search = [&](const clang::Stmt* stmt) {
        if (stmt == nullptr || llvm::isa<clang::Expr, clang::AttributedStmt>(stmt)) return;
        // A directive such as `#pragma omp for` needs its loops to stay as they are.
        if (is_for_loop(*stmt) && directives_.precede(*stmt)) return;
        const bool is_whole_site = site.statements.size() == 1 && stmt == site.statements.front();
        if (is_for_loop(*stmt) && !is_whole_site && !skips(*stmt) &&
            stmt->getBeginLoc().isFileID() && texts_->span(*stmt, context_->getLangOpts()))
          loops[stmt->getBeginLoc()].push_back(
              {site.function,
               sources_->getExpansionRange(stmt->getSourceRange()).getAsRange(),
               {stmt},
               site.uses});
        else
          llvm::for_each(stmt->children(), search);
      };
      llvm::for_each(site.statements, search);
    }
    std::vector<Region> regions;
    for (const auto& [start, instances] : loops) {
      regions.push_back(
          {locate(*sources_, start),
           texts_->span(*instances.front().statements.front(), context_->getLangOpts())
               .value_or(Span{})});
      fill(regions.back(), instances);
    }
    return regions;
  }

  [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }

 private:
  void fill(Region& region, const Sites& sites) {
    for (const Site& site : sites) {
      Reading& reading = region.readings.emplace_back(
          Reading{.selector = instantiation_selector(*context_, site)});
      try {
        reading.program = Reader(*context_, directives_, site).read();
      } catch (const Refusal& refusal) {
        reading.program = refusal;
      }
    }
    if (llvm::any_of(region.readings, [](const Reading& reading) {
          const auto* program = std::get_if<Program>(&reading.program);
          return program != nullptr && llvm::any_of(program->body, has_loop);
        }))
      for (const Site& site : sites) candidates_.push_back({site, region.statements});
    region.parts = read_loops(sites, [](const clang::Stmt&) { return false; });
  }

  clang::ASTContext* context_;
  const clang::SourceManager* sources_;
  const TextLog* texts_;
  Directives directives_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void read_regions(clang::ASTContext& context, const TextLog& texts, const PragmaLog& pragmas,
                  bool finds_loops, SourceFile& file) {
  const std::vector<Marks>& marks = pragmas.marks;
  if (marks.empty() && pragmas.data.empty() && !finds_loops) return;
  const clang::SourceManager& sources = context.getSourceManager();
  const std::vector<const clang::FunctionDecl*> functions = find_functions(context, marks);
  RegionReader reader(context, texts, pragmas);
  std::vector<Region>& regions = file.regions;
  std::map<const clang::FunctionDecl*, std::variant<Refusal, Routine>> routines;
  for (const Marks& pair : marks) {
    const Sites sites = find_sites(context, functions, pair);
    for (Region& region : reader.read_marked(pair, sites)) {
      if (!sites.empty()) {
        const auto [routine, is_new] = routines.try_emplace(sites.front().function);
        if (is_new) routine->second = read_routine(context, texts, marks, sites.front());
        region.routine = routine->second;
      }
      regions.push_back(std::move(region));
    }
  }

  Sites bodies;
  for (const clang::FunctionDecl* function : functions)
    if (finds_loops && !function->isDependentContext() &&
        sources.isInMainFile(function->getLocation()))
      bodies.push_back({function, {}, {function->getBody()}});
  llvm::append_range(regions, reader.read_loops(bodies, [&](const clang::Stmt& loop) {
    return llvm::any_of(marks, [&](const Marks& pair) {
      return lies_in(sources, loop.getBeginLoc(), {pair.opening, pair.closing}) ||
             lies_in(sources, pair.opening,
                     sources.getExpansionRange(loop.getSourceRange()).getAsRange());
    });
  }));
  find_data_scopes(context, texts, pragmas, functions, reader.candidates(), file);
}

}  // namespace toroid::frontend

#include "frontend/directives.h"

#include <clang/AST/Stmt.h>
#include <clang/Basic/CharInfo.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace toroid::frontend {
namespace {

std::vector<llvm::StringRef> identifiers_in(llvm::StringRef text) {
  const auto is_letter = [](char letter) { return clang::isAsciiIdentifierContinue(letter); };
  std::vector<llvm::StringRef> words;
  for (text = text.drop_until(is_letter); !text.empty();
       text = text.drop_while(is_letter).drop_until(is_letter))
    words.push_back(text.take_while(is_letter));
  return words;
}

}  // namespace

bool Directives::Directive::has_any(std::initializer_list<llvm::StringRef> wanted) const {
  return llvm::any_of(wanted,
                      [&](llvm::StringRef word) { return llvm::is_contained(words, word); });
}

Directives::Directives(clang::ASTContext& context, const PragmaLog& pragmas)
    : sources_(&context.getSourceManager()) {
  const bool has_openmp = context.Idents.get("_OPENMP").hasMacroDefinition();
  for (const auto& [where, text] : pragmas.foreign) {
    const std::vector<llvm::StringRef> words = identifiers_in(text);
    all_.push_back({where, words, has_openmp && words.size() > 1 && words.front() == "omp"});
  }
}

bool Directives::mention(const Site& site, llvm::StringRef name) const {
  return llvm::any_of(all_, [&](const Directive& one) {
    return one.is_openmp && one.has_any({name}) && !lies_in(*sources_, one.where, site.range) &&
           lies_in(*sources_, one.where,
                   sources_->getExpansionRange(site.function->getSourceRange()).getAsRange());
  });
}

std::optional<std::string> Directives::find_orphan(const Site& site,
                                                   clang::SourceRange range) const {
  const auto first_in = [&](clang::SourceRange part) -> const Directive* {
    const auto found = llvm::find_if(all_, [&](const Directive& one) {
      return one.is_openmp &&
             !llvm::is_contained({"simd", "declare", "unroll", "tile"}, one.words[1]) &&
             lies_in(*sources_, one.where, sources_->getExpansionRange(part).getAsRange());
    });
    return found != all_.end() ? &*found : nullptr;
  };
  const auto starts_threads = [](const Directive* one) {
    return one != nullptr && one->has_any({"parallel", "target", "teams"});
  };
  const Directive* first = first_in(range);
  if (first == nullptr || starts_threads(first) || starts_threads(first_in(site.range))) return {};
  return "omp " + first->words[1].str();
}

bool Directives::is_just_before(const Directive& directive, clang::SourceLocation place) const {
  const auto [file, begin] = sources_->getDecomposedLoc(directive.where);
  const auto [other_file, end] = sources_->getDecomposedExpansionLoc(place);
  return file == other_file && begin <= end &&
         sources_->getBufferData(file).slice(begin, end).find_first_of(";{}") ==
             llvm::StringRef::npos;
}

bool Directives::precede(const clang::Stmt& stmt) const {
  return llvm::any_of(
      all_, [&](const Directive& one) { return is_just_before(one, stmt.getBeginLoc()); });
}

bool Directives::claim_first_statement(const Site& site) const {
  return llvm::any_of(all_, [&](const Directive& one) {
    if (!is_just_before(one, site.range.getBegin())) return false;
    if (!one.is_openmp) return one.has_any({"ivdep", "unroll", "nounroll", "loop"});
    return one.has_any({"for", "simd", "loop", "taskloop", "distribute"}) ||
           (site.statements.size() > 1 && !one.has_any({"barrier", "flush", "taskwait"}));
  });
}

bool depends_on_compiler(const clang::SourceManager& sources, clang::SourceRange range) {
  static const llvm::Regex names_compiler("__clang|__llvm__|__GNUC_(MINOR|_ *[<>=!*])");
  range = sources.getExpansionRange(range).getAsRange();
  if (range.isInvalid() || sources.isInSystemHeader(range.getBegin())) return false;
  const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
  // For each open `#if`, whether it is such a one.
  std::vector<bool> open;
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SplitString(sources.getBufferData(file).slice(begin, sources.getFileOffset(range.getEnd())),
                    lines, "\r\n");
  for (llvm::StringRef line : lines) {
    line = line.trim();
    if (!line.consume_front("#")) {
      if (!line.empty() && llvm::is_contained(open, true)) return true;
      continue;
    }
    line = line.ltrim();
    if (line.starts_with("if")) open.push_back(false);
    if (open.empty()) continue;
    if (line.starts_with("endif"))
      open.pop_back();
    else if ((line.starts_with("if") || line.starts_with("elif")) && names_compiler.match(line))
      open.back() = true;
  }
  return false;
}

}  // namespace toroid::frontend

// A module for clang-tidy that keeps all its checks out of system headers. It reports nothing from
// them anyway, but walking through them takes most of its time.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

using clang::ast_matchers::MatchFinder;

class SkipSystemHeaders : public clang::tidy::ClangTidyCheck {
 public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(MatchFinder* finder) override {
    finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  /// The translation unit is matched before the walk enters it.
  void check(const MatchFinder::MatchResult& result) override {
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : result.Context->getTranslationUnitDecl()->decls())
      if (!result.SourceManager->isInSystemHeader(declaration->getLocation()))
        own.push_back(declaration);
    result.Context->setTraversalScope(own);
  }
};

struct Module : clang::tidy::ClangTidyModule {
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<SkipSystemHeaders>("toroid-skip-system-headers");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("toroid", "");

}  // namespace

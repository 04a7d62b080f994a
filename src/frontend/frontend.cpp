#include "frontend/frontend.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "frontend/invocation.h"
#include "frontend/regions.h"

namespace toroid {
namespace {

using namespace frontend;

/// What one parse is asked for, and what it finds.
struct Parse {
  bool finds_loops = false;
  PragmaLog pragmas;
  const TextLog* texts = nullptr;
  SourceFile file;
};

class Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(Parse& parse) : parse_(&parse) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    finish_pragmas(context.getDiagnostics(), parse_->pragmas);
    if (context.getDiagnostics().hasErrorOccurred()) return;
    SourceFile& file = parse_->file;
    file.reassociates = context.getLangOpts().AllowFPReassoc != 0;
    for (const clang::SourceRange line : parse_->pragmas.lines)
      if (const auto span = parse_->texts->span(line.getBegin(), line.getEnd()))
        file.pragmas.push_back(*span);
    read_regions(context, *parse_->texts, parse_->pragmas, parse_->finds_loops, file);
  }

 private:
  Parse* parse_;
};

class Action : public clang::ASTFrontendAction {
 public:
  explicit Action(Parse& parse) : parse_(&parse) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*path*/) override {
    auto texts = std::make_unique<TextLog>(compiler.getSourceManager(), parse_->file.texts);
    parse_->texts = texts.get();
    compiler.getPreprocessor().addPPCallbacks(std::move(texts));
    for (const auto& [definition, is_undefined] : compiler.getPreprocessorOpts().Macros)
      if (!is_undefined)
        parse_->file.given_macros.push_back(definition.substr(0, definition.find_first_of("=(")));
    watch_pragmas(compiler.getPreprocessor(), parse_->pragmas);
    return std::make_unique<Consumer>(*parse_);
  }

 private:
  Parse* parse_;
};

}  // namespace

std::optional<SourceFile> read_source(const std::string& path,
                                      const std::vector<std::string>& flags, bool finds_loops,
                                      const MessageSink& sink) {
  Parse parse{finds_loops};
  if (!run_clang(path, flags, std::make_unique<Action>(parse), sink)) return {};
  return std::move(parse.file);
}

}  // namespace toroid

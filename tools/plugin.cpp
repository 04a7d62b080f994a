// The Clang plugin. It runs the translator as a child process, which keeps isl away from LLVM's own
// copy, and has Clang compile the translation in place of the main file.

#include <clang/Basic/DiagnosticFrontend.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <dlfcn.h>
#include <llvm/ADT/StringExtras.h>

#include "commands/installation.h"
#include "commands/message.h"
#include "commands/prescan.h"
#include "commands/process.h"

namespace toroid {
namespace {

/// What preprocessing the file reveals.
struct Scan {
  bool has_pragmas = false;
  /// The names of the user's headers.
  Words headers;
};

class PragmaSpotter : public clang::PragmaHandler {
 public:
  PragmaSpotter(llvm::StringRef name, Scan& scan) : PragmaHandler(name), scan_(&scan) {}

  void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer /*introducer*/,
                    clang::Token& /*token*/) override {
    scan_->has_pragmas = true;
  }

 private:
  Scan* scan_;
};

class HeaderSpotter : public clang::PPCallbacks {
 public:
  explicit HeaderSpotter(Scan& scan) : scan_(&scan) {}

  void InclusionDirective(clang::SourceLocation /*hash*/, const clang::Token& /*keyword*/,
                          llvm::StringRef /*name*/, bool /*is_angled*/,
                          clang::CharSourceRange /*name_range*/, clang::OptionalFileEntryRef file,
                          llvm::StringRef /*search_path*/, llvm::StringRef /*relative_path*/,
                          const clang::Module* /*module*/, bool /*imports_module*/,
                          clang::SrcMgr::CharacteristicKind kind) override {
    if (file && kind == clang::SrcMgr::C_User) scan_->headers.push_back(file->getName().str());
  }

 private:
  Scan* scan_;
};

class ScanAction : public clang::PreprocessorFrontendAction {
 public:
  Scan scan;

 protected:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<HeaderSpotter>(scan));
    for (const llvm::StringRef name : kPragmas)
      preprocessor.AddPragmaHandler(std::make_unique<PragmaSpotter>(name, scan).release());
    preprocessor.EnterMainSourceFile();
    preprocessor.LexTokensUntilEOF();
  }
};

/// The compiler's own settings, for a second reading of its file that has no effects.
std::shared_ptr<clang::CompilerInvocation> reading_invocation(clang::CompilerInstance& compiler) {
  auto invocation = std::make_shared<clang::CompilerInvocation>(compiler.getInvocation());
  clang::FrontendOptions& frontend = invocation->getFrontendOpts();
  frontend.ProgramAction = clang::frontend::ParseSyntaxOnly;
  frontend.Inputs.clear();
  frontend.OutputFile.clear();
  frontend.Plugins.clear();
  frontend.PluginArgs.clear();
  frontend.DisableFree = false;
  invocation->getDependencyOutputOpts() = {};
  invocation->getHeaderSearchOpts().Verbose = false;
  invocation->getPreprocessorOpts().ImplicitPCHInclude.clear();
  return invocation;
}

Scan scan_input(clang::CompilerInstance& compiler, const clang::FrontendInputFile& input) {
  clang::CompilerInstance scanner;
  scanner.setInvocation(reading_invocation(compiler));
  scanner.getFrontendOpts().Inputs = {input};
  scanner.setDiagnostics(clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions,
                                                                    new clang::IgnoringDiagConsumer)
                             .get());
  ScanAction action;
  scanner.ExecuteAction(action);
  return action.scan;
}

Words translator_flags(clang::CompilerInstance& compiler) {
  const auto invocation = reading_invocation(compiler);
  // The loops under the user's own directives are read as plain loops.
  if (clang::LangOptions& language = invocation->getLangOpts(); language.OpenMP != 0) {
    if (language.OpenMPSimd == 0) invocation->getPreprocessorOpts().addMacroDef("_OPENMP=202011");
    language.OpenMP = language.OpenMPSimd = 0;
  }
  return Words{"-cc1"} + invocation->getCC1CommandLine();
}

Installation own_installation() {
  Dl_info module{};
  dladdr(reinterpret_cast<void*>(&own_installation), &module);
  return installation_around(module.dli_fname);
}

struct Outcome {
  /// Nothing after an error.
  std::optional<std::string> text;
  std::vector<Message> messages;
};

/// `text` is that of `path`, which may be "-". Throws std::runtime_error.
Outcome run_translator(const std::string& path, llvm::StringRef text, const Words& options,
                       const Words& flags) {
  const DeferredInterrupts interrupts;
  const TemporaryFolder folder;
  create_file(folder / "input", path == "-" ? text.str() : "");
  const int status = run_process(Words{own_installation().bin + "/toroid", path, "-o",
                                       folder / "output", "--diagnostics=json"} +
                                     options + Words{"--"} + flags,
                                 {.input = folder / "input", .error = folder / "messages"});
  Outcome outcome;
  const std::string messages = read_file(folder / "messages");
  for (const llvm::StringRef line : llvm::split(messages, '\n'))
    if (!line.empty())
      outcome.messages.push_back(from_json_line(line).value_or(
          Message{status == 0 ? llvm::SourceMgr::DK_Remark : llvm::SourceMgr::DK_Error,
                  {},
                  llvm::join(llvm::split(line, "error: "), "")}));
  if (status == 0)
    outcome.text = read_file(folder / "output");
  else if (outcome.messages.empty())
    throw std::runtime_error("the translator failed with status " + std::to_string(status));
  return outcome;
}

/// Has a multiply-add fused in every copy of a statement or in none; see begin_kernels.h.
void settle_contraction(clang::CompilerInstance& compiler) {
  clang::LangOptions& language = compiler.getLangOpts();
  if (language.getDefaultFPContractMode() != clang::LangOptions::FPM_Off)
    compiler.getPreprocessor().setPredefines(compiler.getPreprocessor().getPredefines() +
                                             "#define TOROID_FUSE 1\n");
  if (language.getDefaultFPContractMode() == clang::LangOptions::FPM_Fast)
    language.setDefaultFPContractMode(clang::LangOptions::FPM_FastHonorPragmas);
}

/// Gives the main file a new text. Its name stays, so quoted includes are still found beside it.
void substitute(clang::CompilerInstance& compiler, const std::string& text) {
  clang::SourceManager& sources = compiler.getSourceManager();
  clang::FileManager& files = compiler.getFileManager();
  const clang::FileEntryRef original = *sources.getFileEntryRefForID(sources.getMainFileID());
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(text, original.getName());
  // A second entry for the file keeps the original text at hand for messages.
  if (const clang::OptionalFileEntryRef twin = files.getBypassFile(original)) {
    sources.overrideFileContents(*twin, std::move(buffer));
    sources.setMainFileID(sources.createFileID(*twin, {}, clang::SrcMgr::C_User));
  } else {
    sources.setMainFileID(sources.createFileID(std::move(buffer)));
  }
}

void add_own_headers(clang::CompilerInstance& compiler) {
  if (const auto folder =
          compiler.getFileManager().getOptionalDirectoryRef(own_installation().include))
    compiler.getPreprocessor().getHeaderSearchInfo().AddSearchPath(
        clang::DirectoryLookup(*folder, clang::SrcMgr::C_System, false), /*isAngled=*/true);
}

/// Does what is left once Clang has parsed the file, before it generates code.
class Reporter : public clang::ASTConsumer {
 public:
  Reporter(clang::CompilerInstance& compiler, Outcome outcome, Words headers)
      : compiler_(&compiler), outcome_(std::move(outcome)), headers_(std::move(headers)) {}

  void HandleTranslationUnit(clang::ASTContext& /*context*/) override {
    // A header with a region was copied into the translation, but is still a dependency.
    if (clang::PPCallbacks* callbacks = compiler_->getPreprocessor().getPPCallbacks())
      for (const std::string& header : headers_)
        callbacks->HasInclude({}, header, false,
                              compiler_->getFileManager().getOptionalFileRef(header),
                              clang::SrcMgr::C_User);
    // If the file does not parse, Clang has just said so itself.
    if (!outcome_.text && compiler_->getDiagnostics().hasUncompilableErrorOccurred()) return;
    const Message* previous = nullptr;
    for (const Message& message : outcome_.messages) {
      compiler_->getDiagnostics().Report(place_of(message.location), id_of(message, previous))
          << message.text;
      previous = &message;
    }
  }

 private:
  /// Clang drops a note that follows nothing, so such a one becomes a remark.
  unsigned id_of(const Message& message, const Message* previous) const {
    if (message.kind == llvm::SourceMgr::DK_Error) return clang::diag::err_fe_backend_plugin;
    if (message.kind == llvm::SourceMgr::DK_Warning) return clang::diag::warn_fe_backend_plugin;
    if (previous != nullptr && previous->kind <= llvm::SourceMgr::DK_Warning)
      return clang::diag::note_fe_backend_plugin;
    return compiler_->getDiagnostics().getCustomDiagID(clang::DiagnosticsEngine::Remark, "%0");
  }

  [[nodiscard]] clang::SourceLocation place_of(const Location& location) const {
    if (location.line <= 0 || location.column <= 0) return {};
    clang::FileManager& files = compiler_->getFileManager();
    const clang::OptionalFileEntryRef file = location.file == "<stdin>"
                                                 ? llvm::expectedToOptional(files.getSTDIN())
                                                 : files.getOptionalFileRef(location.file);
    if (!file) return {};
    clang::SourceManager& sources = compiler_->getSourceManager();
    return sources.translateLineCol(sources.getOrCreateFileID(*file, clang::SrcMgr::C_User),
                                    location.line, location.column);
  }

  clang::CompilerInstance* compiler_;
  Outcome outcome_;
  Words headers_;
};

class Plugin : public clang::PluginASTAction {
 protected:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const Words& arguments) override {
    for (const llvm::StringRef argument : arguments)
      options_.push_back("--" + argument.ltrim('-').str());
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*name*/) override {
    Outcome outcome;
    Scan scan;
    // No exception may reach Clang.
    try {
      const clang::FrontendInputFile& input = compiler.getFrontendOpts().Inputs.front();
      const clang::Language language = input.getKind().getLanguage();
      if (input.isFile() && input.getKind().getFormat() == clang::InputKind::Source &&
          (language == clang::Language::C || language == clang::Language::CXX))
        outcome = translate(compiler, input, scan);
    } catch (const std::exception& problem) {
      outcome.messages = {
          {llvm::SourceMgr::DK_Error, {}, std::string("toroid: ") + problem.what()}};
    }
    for (const llvm::StringRef name : kPragmas)
      compiler.getPreprocessor().AddPragmaHandler(
          std::make_unique<clang::EmptyPragmaHandler>(name).release());
    return std::make_unique<Reporter>(compiler, std::move(outcome), std::move(scan.headers));
  }

 private:
  Outcome translate(clang::CompilerInstance& compiler, const clang::FrontendInputFile& input,
                    Scan& scan) const {
    add_own_headers(compiler);
    const clang::SourceManager& sources = compiler.getSourceManager();
    const llvm::MemoryBufferRef original = sources.getBufferOrFake(sources.getMainFileID());
    const bool is_piped = !llvm::sys::fs::is_regular_file(input.getFile());
    scan = scan_input(compiler,
                      is_piped ? clang::FrontendInputFile(original, input.getKind()) : input);
    if (compiler.getFrontendOpts().ProgramAction == clang::frontend::GeneratePCH) {
      if (!scan.has_pragmas) return {};
      return {"", {{llvm::SourceMgr::DK_Warning, {}, precompiled_regions(input.getFile().str())}}};
    }
    if (read_prescan(original.getBuffer()).is_translated) {
      settle_contraction(compiler);
      return {};
    }
    if (!scan.has_pragmas && !llvm::is_contained(options_, "--auto")) {
      check_translator_options(own_installation(), options_);
      return {};
    }

    Outcome outcome = run_translator(is_piped ? "-" : input.getFile().str(), original.getBuffer(),
                                     options_, translator_flags(compiler));
    if (outcome.text && *outcome.text != original.getBuffer()) {
      settle_contraction(compiler);
      substitute(compiler, *outcome.text);
    }
    return outcome;
  }

  Words options_;
};

const clang::FrontendPluginRegistry::Add<Plugin> kRegistration(
    "toroid", "distributes the loops between '#pragma scop' and '#pragma endscop'");

}  // namespace
}  // namespace toroid

#include "frontend/invocation.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Driver/Options.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/thread.h>

#include <future>

#include "commands/process.h"
#include "frontend/pragmas.h"

namespace toroid::frontend {
namespace {

namespace options = clang::driver::options;
using Invocation = std::shared_ptr<clang::CompilerInvocation>;
using Engine = llvm::IntrusiveRefCntPtr<clang::DiagnosticsEngine>;

class Forwarder : public clang::DiagnosticConsumer {
 public:
  explicit Forwarder(MessageSink sink) : sink_(std::move(sink)) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    sink_({level >= clang::DiagnosticsEngine::Error ? llvm::SourceMgr::DK_Error
                                                    : llvm::SourceMgr::DK_Note,
           diagnostic.hasSourceManager()
               ? locate(diagnostic.getSourceManager(), diagnostic.getLocation())
               : Location{},
           text.str().str()});
  }

 private:
  MessageSink sink_;
};

/// Warnings are the real compiler's job, also those that Clang makes errors and gcc does not.
Engine make_engine(clang::DiagnosticConsumer& consumer) {
  Engine engine =
      clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions, &consumer, false);
  engine->setSeverityForAll(clang::diag::Flavor::WarningOrError, clang::diag::Severity::Ignored);
  engine->setIgnoreAllWarnings(true);
  return engine;
}

std::vector<const char*> pointers_to(const Words& words) {
  std::vector<const char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) pointers.push_back(word.c_str());
  return pointers;
}

struct Flag {
  Words words;
  /// Without it, the file would mean something else.
  bool is_essential = false;
};

/// Drops inputs, outputs and the flags that only gcc knows. OpenMP stays off, so that the loops
/// under the user's own directives are read as plain loops.
std::vector<Flag> parsing_flags(const Words& words) {
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList list =
      clang::driver::getDriverOptTable().ParseArgs(pointers_to(words), missing_index, missing_count,
                                                   llvm::opt::Visibility(options::ClangOption));

  std::vector<Flag> kept;
  for (const llvm::opt::Arg* argument : list) {
    const auto is_one_of = [&](std::initializer_list<options::ID> ids) {
      return llvm::any_of(ids, [&](options::ID id) { return argument->getOption().matches(id); });
    };
    if (is_one_of({options::OPT_fopenmp, options::OPT_fopenmp_EQ})) {
      kept.push_back({{"-D_OPENMP=201511"}});
    } else if (is_one_of({options::OPT_Xclang}) && !kept.empty() &&
               kept.back().words.front() == "-Xclang") {
      // One of these may be the value of the one before.
      kept.back().words = kept.back().words + Words{"-Xclang", argument->getValue()};
    } else if (!argument->getOption().hasFlag(options::Unsupported) &&
               !is_one_of({options::OPT_INPUT, options::OPT_UNKNOWN, options::OPT_o,
                           options::OPT_M_Group, options::OPT_Action_Group, options::OPT_flto_EQ,
                           options::OPT_save_temps_EQ, options::OPT_v, options::OPT_mtune_EQ,
                           options::OPT_W_Group, options::OPT_H})) {
      llvm::opt::ArgStringList rendered;
      argument->render(list, rendered);
      kept.push_back({{rendered.begin(), rendered.end()},
                      is_one_of({options::OPT_std_EQ, options::OPT_x, options::OPT_target,
                                 options::OPT_working_directory, options::OPT_working_directory_EQ,
                                 options::OPT_fexec_charset_EQ})});
    }
  }
  return kept;
}

/// Returns null if Clang's driver reports an error.
Invocation drive(const std::string& path, const std::vector<Flag>& flags,
                 clang::DiagnosticConsumer& consumer) {
  Words command{TOROID_CLANG_PATH, "-resource-dir=" TOROID_CLANG_RESOURCE_DIR};
  for (const Flag& flag : flags) llvm::append_range(command, flag.words);
  command = command + Words{"--", path};
  const Engine engine = make_engine(consumer);
  // This file system has a working directory of its own, so the process keeps its.
  Invocation invocation = clang::createInvocation(
      pointers_to(command),
      {.Diags = engine, .VFS = llvm::vfs::createPhysicalFileSystem().release()});
  if (!invocation) return nullptr;
  // Only the target checks the values of flags such as -march.
  const llvm::IntrusiveRefCntPtr<clang::TargetInfo> target = clang::TargetInfo::CreateTargetInfo(
      *engine, std::make_shared<clang::TargetOptions>(invocation->getTargetOpts()));
  return engine->hasErrorOccurred() ? nullptr : invocation;
}

/// Clang shares some flags with gcc, but not all their values, such as -fsanitize=bounds-strict.
/// Each flag that it rejects is left out.
Invocation from_driver_flags(const std::string& path, const Words& words,
                             clang::DiagnosticConsumer& consumer) {
  clang::IgnoringDiagConsumer silence;
  const std::vector<Flag> flags = parsing_flags(words);
  if (Invocation invocation = drive(path, flags, silence)) return invocation;

  std::vector<Flag> accepted;
  llvm::copy_if(flags, std::back_inserter(accepted), std::mem_fn(&Flag::is_essential));
  if (!drive(path, accepted, consumer)) return nullptr;
  // Halving finds a few bad flags among hundreds in a few dozen trials.
  const auto accept = [&](const auto& self, llvm::ArrayRef<Flag> some) -> void {
    std::vector<Flag> trial = accepted;
    llvm::append_range(trial, some);
    if (drive(path, trial, silence)) {
      accepted = std::move(trial);
    } else if (some.size() > 1) {
      self(self, some.take_front(some.size() / 2));
      self(self, some.drop_front(some.size() / 2));
    }
  };
  accept(accept, flags);
  return drive(path, accepted, consumer);
}

Invocation from_frontend_flags(const std::string& path, const Words& words,
                               clang::DiagnosticConsumer& consumer) {
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  return clang::CompilerInvocation::CreateFromArgs(*invocation, pointers_to(words + Words{path}),
                                                   *make_engine(consumer))
             ? invocation
             : nullptr;
}

}  // namespace

bool run_clang(const std::string& path, const std::vector<std::string>& flags,
               std::unique_ptr<clang::FrontendAction> action, const MessageSink& sink) {
  const auto style = llvm::makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  style->ShowColors = llvm::errs().colors_enabled();
  clang::TextDiagnosticPrinter printer(llvm::errs(), style.get());
  Forwarder forwarder(sink);
  clang::DiagnosticConsumer& consumer =
      sink ? static_cast<clang::DiagnosticConsumer&>(forwarder) : printer;

  const Invocation invocation = llvm::is_contained(flags, "-cc1")
                                    ? from_frontend_flags(path, flags, consumer)
                                    : from_driver_flags(path, flags, consumer);
  if (!invocation) return false;
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getDependencyOutputOpts() = {};
  // A precompiled header may be another compiler's, and would hide the regions in it.
  invocation->getPreprocessorOpts().ImplicitPCHInclude.clear();

  clang::CompilerInstance compiler;
  compiler.setInvocation(invocation);
  compiler.setDiagnostics(make_engine(consumer).get());
  compiler.getDiagnostics().setErrorLimit(invocation->getDiagnosticOpts().ErrorLimit);
  if (sink) compiler.setVerboseOutputStream(llvm::nulls());
  // The action must end before the compiler does.
  const std::unique_ptr<clang::FrontendAction> running = std::move(action);
  // A generated sum of many terms is a tree as deep as it is long.
  constexpr unsigned kStackBytes = 256U << 20;
  std::packaged_task parse([&] { return compiler.ExecuteAction(*running); });
  llvm::thread(std::optional(kStackBytes), [&] { parse(); }).join();
  return parse.get_future().get();
}

}  // namespace toroid::frontend

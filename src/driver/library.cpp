#include "driver/library.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "driver/region.h"
#include "driver/rewrite.h"
#include "emit/call_site.h"
#include "emit/code.h"
#include "emit/routines.h"

namespace toroid {
namespace {

/// A function with its marked regions.
struct Function {
  Routine routine;
  std::vector<const Region*> regions;
};

const Program& program_of(const Region& region) {
  const Reading& reading = region.readings.front();
  if (const auto* refusal = std::get_if<Refusal>(&reading.program)) throw Refusal(*refusal);
  return std::get<Program>(reading.program);
}

/// A parameter is distributed if a region runs through it, and also if a header could not declare
/// it.
Signature signature_of(const Function& function) {
  Signature signature{function.routine};
  for (const Routine::Parameter& parameter : function.routine.parameters) {
    bool is_array = parameter.declaration.empty();
    for (const Region* region : function.regions)
      is_array = is_array || runs_through(program_of(*region), parameter.name);
    if (!is_array) continue;
    if (parameter.use_outside)
      throw Refusal{*parameter.use_outside,
                    "'" + parameter.name + "' is distributed, but is used outside the regions",
                    "move this into a region, and pass sizes as parameters of their own"};
    signature.arrays[parameter.name] = {};
  }
  return signature;
}

class LibraryTranslator {
 public:
  LibraryTranslator(const SourceFile& source, Options options, Diagnostics& diagnostics)
      : source_(&source), options_(std::move(options)), diagnostics_(&diagnostics) {
    options_.reassociate = options_.reassociate || source.reassociates;
    for (const Span& pragma : source.pragmas) edits_.push_back({pragma, ""});
  }

  TranslatedLibrary run() {
    for (const Function& function : find_functions()) try {
        add_function(function);
      } catch (const Refusal& refusal) {
        refuse(refusal);
      } catch (const IllegalStrategy& illegal) {
        diagnostics_->report(true, illegal.headline(), illegal.refusal);
      }
    const std::string body = apply_edits(source_->texts, edits_);
    return {
        {with_definitions(std::string(kLibraryMarker) + definitions_, body, source_->given_macros),
         reports_},
        routine_header(signatures_)};
  }

 private:
  void refuse(const Refusal& refusal) {
    diagnostics_->report(true, "the function cannot become a library routine", refusal);
  }

  std::vector<Function> find_functions() {
    std::vector<Function> functions;
    for (const Region& region : source_->regions) {
      if (!region.is_marked || region.readings.empty()) continue;
      if (const auto* refusal = std::get_if<Refusal>(&region.routine)) {
        refuse(*refusal);
        continue;
      }
      const auto& routine = std::get<Routine>(region.routine);
      const auto known = llvm::find_if(
          functions, [&](const Function& other) { return other.routine.name == routine.name; });
      if (known == functions.end())
        functions.push_back({routine, {&region}});
      else if (known->routine.body.text == routine.body.text &&
               known->routine.body.begin == routine.body.begin)
        known->regions.push_back(&region);
      else
        refuse({routine.location,
                "another function with a region is also called '" + routine.name + "'",
                "rename one"});
    }
    if (functions.empty() && !diagnostics_->has_errors())
      diagnostics_->report(llvm::SourceMgr::DK_Error, {source_->texts.front().name, 1, 1},
                           "--library needs a function with '#pragma scop'");
    return functions;
  }

  /// The code that stands for the region in the collective function.
  std::string translate(const Region& region, Signature& signature) {
    Options options = options_;
    for (const Clauses& clauses : region.clauses) try {
        apply_clauses(options, clauses.text);
      } catch (const std::invalid_argument& problem) {
        throw Refusal{clauses.location, problem.what(), "correct the pragma"};
      }
    Program program = program_of(region);
    if (program.body.empty()) return "";
    program.location = region.location;
    const Translation translation = translate_region(program, options, false, &signature);
    const std::string name = "toroid_region" + std::to_string(++translated_);
    definitions_ += source_macro(region.location) + with_name(translation.definitions, name) + "\n";
    reports_.push_back(translation.report);
    return collective_call(signature, with_name(translation.call, name), region.location);
  }

  void add_function(const Function& function) {
    Signature signature = signature_of(function);
    // The body is rewritten as a text of its own, which starts on the same line.
    const Span body = function.routine.body;
    const Text& file = source_->texts[body.text];
    Text copy{file.name, file.path, file.contents.substr(body.begin, body.end - body.begin)};
    copy.marks = {line_at(file, body.begin)};
    llvm::copy_if(file.marks, std::back_inserter(copy.marks),
                  [&](const LineMark& mark) { return mark.offset > body.begin; });
    for (LineMark& mark : copy.marks) mark.offset -= body.begin;
    std::vector<Edit> edits;
    const auto edit = [&](const Span& span, const std::string& text) {
      if (span.text == body.text && body.begin <= span.begin && span.end <= body.end)
        edits.push_back({{0, span.begin - body.begin, span.end - body.begin}, text});
    };
    for (const Region* region : function.regions) {
      if (region->statements.text != body.text)
        throw Refusal{region->location, "the region is in another file than its function",
                      "move it there"};
      edit(region->statements, translate(*region, signature));
    }
    for (const Span& pragma : source_->pragmas)
      if (llvm::none_of(function.regions, [&](const Region* region) {
            return region->statements.begin <= pragma.begin && pragma.end <= region->statements.end;
          }))
        edit(pragma, "");
    edits_.push_back({{body.text, body.end, body.end},
                      routine_definition(signature, apply_edits({copy}, edits))});
    signatures_.push_back(std::move(signature));
  }

  const SourceFile* source_;
  Options options_;
  Diagnostics* diagnostics_;
  std::string definitions_;
  std::vector<Edit> edits_;
  std::vector<RegionReport> reports_;
  std::vector<Signature> signatures_;
  int translated_ = 0;
};

}  // namespace

std::string header_path(const std::string& given, const std::string& output) {
  if (!given.empty() || output.empty()) return given;
  llvm::SmallString<128> path(output);
  llvm::sys::path::replace_extension(path, ".h");
  if (output == "-" || path == output)
    throw std::runtime_error("--library needs --header=FILE with this output");
  if (const auto old = llvm::MemoryBuffer::getFile(path);
      old && !(*old)->getBuffer().starts_with(kHeaderStart))
    throw std::runtime_error("the header would replace '" + std::string(path) +
                             "', which toroid did not write; name it with --header=FILE");
  return std::string(path);
}

TranslatedLibrary translate_library(const SourceFile& source, const Options& options,
                                    Diagnostics& diagnostics) {
  return LibraryTranslator(source, options, diagnostics).run();
}

}  // namespace toroid

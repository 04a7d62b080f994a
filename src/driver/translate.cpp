#include "driver/translate.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "driver/region.h"
#include "driver/scopes.h"
#include "emit/call_site.h"
#include "emit/code.h"

namespace toroid {
namespace {

/// The instantiations of a region that one selector picks out. No translation: they stay
/// sequential.
struct Variant {
  std::string selector;
  std::optional<Translation> translation;
  /// They are too large or too hard, so the loops inside them may be as well.
  bool is_past_limit = false;
};

class FileTranslator {
 public:
  FileTranslator(const SourceFile& source, Options options, Diagnostics& diagnostics)
      : source_(&source),
        options_(std::move(options)),
        diagnostics_(&diagnostics),
        scopes_(source) {
    options_.reassociate = options_.reassociate || source.reassociates;
  }

  TranslatedFile run() {
    for (const Region& region : source_->regions) add_region(region, options_);
    for (const Refusal& failure : source_->failed_scopes)
      diagnostics_->report(options_.strict, "the data scope has no effect", failure);
    const std::set<Span> translated(llvm::make_first_range(report_of_).begin(),
                                    llvm::make_first_range(report_of_).end());
    for (const auto& [region, text] : scopes_.explanations(translated))
      if (std::string& own = reports_[report_of_.at(region)].explanation; !own.empty()) own += text;

    std::vector<Wrap> wraps = scopes_.wraps(translated);
    llvm::append_range(wraps, call_sites_);
    std::vector<Edit> edits = as_edits(wraps);
    for (const Span& pragma : source_->pragmas) edits.push_back({pragma, ""});
    if (edits.empty()) return {source_->texts.front().contents, reports_};
    const std::string body = apply_edits(source_->texts, edits);
    return {
        definitions_.empty() ? body : with_definitions(definitions_, body, source_->given_macros),
        reports_};
  }

 private:
  /// Nobody asked for a loop that a search found, so passing over it is no cause for a warning.
  void refuse(const Refusal& refusal, const Options& options, const Region& region) {
    const std::string place = region.location.file + ":" + std::to_string(region.location.line);
    if (!reported_.emplace(place, refusal.reason).second) return;
    if (region.is_marked)
      diagnostics_->report(
          options.strict,
          options.strict ? "the region cannot be distributed" : "the region stays sequential",
          refusal);
    else if (options.finds_loops)
      diagnostics_->report(llvm::SourceMgr::DK_Note, region.location,
                           "passed over this loop: " + refusal.reason);
    reports_.push_back(report_refusal(region.location, region.is_marked, refusal, options.explain));
  }

  Variant translate(const Region& region, const Reading& reading, const Options& options) {
    Variant variant{reading.selector};
    try {
      if (const auto* refusal = std::get_if<Refusal>(&reading.program)) throw Refusal(*refusal);
      Program program = std::get<Program>(reading.program);
      if (program.body.empty()) return variant;
      // In a template, a size that holds in one instantiation need not hold in the next.
      if (region.readings.size() > 1) program.layout_checks.clear();
      program.location = region.location;
      program.residency = scopes_.residency(region.statements);
      if (!is_in_output(source_->texts, region.statements.text))
        throw Refusal{region.location, "it is in a header that the command line includes",
                      "include the header in the source file instead"};
      variant.translation = translate_region(program, options, !region.is_marked);
    } catch (const Refusal& refusal) {
      variant.is_past_limit = refusal.is_past_limit;
      refuse(refusal, options, region);
    } catch (const IllegalStrategy& illegal) {
      if (region.is_marked)
        diagnostics_->report(true, illegal.headline(), illegal.refusal);
      else
        refuse(illegal.refusal, options, region);
    }
    return variant;
  }

  std::vector<Variant> variants_of(const Region& region, const Options& options) {
    std::vector<Variant> variants;
    for (const Reading& reading : region.readings) {
      const Variant variant = translate(region, reading, options);
      const auto twin = std::ranges::find(variants, reading.selector, &Variant::selector);
      if (twin == variants.end()) {
        variants.push_back(variant);
        continue;
      }
      twin->is_past_limit = twin->is_past_limit || variant.is_past_limit;
      if (const auto& known = twin->translation;
          known &&
          (!variant.translation || known->definitions != variant.translation->definitions ||
           known->call != variant.translation->call)) {
        twin->translation.reset();
        refuse({region.location, "its instantiations differ in types that cannot be named here",
                "declare those types before the template"},
               options, region);
      }
    }
    // A selector with more tests is the more specific one.
    std::ranges::stable_sort(variants, std::greater{}, [](const Variant& variant) {
      return variant.selector.empty() ? 0 : 1 + llvm::StringRef(variant.selector).count("&&");
    });
    return variants;
  }

  std::string dispatch(const std::vector<Variant>& variants, const Region& region) {
    definitions_ += source_macro(region.location);
    Code code;
    for (const Variant& variant : variants) {
      if (variants.size() > 1)
        code.add((&variant == variants.data() ? "" : "else ") +
                 ("TOROID_IF_INSTANCE (" + (variant.selector.empty() ? "true" : variant.selector) +
                  ")"));
      if (!variant.translation) {
        code.add(scopes_.residency(region.statements).may_stay ? "{ toroid_release(); }" : "{}");
        continue;
      }
      const std::string name = "toroid_region" + std::to_string(++translated_);
      definitions_ += with_name(variant.translation->definitions, name) + "\n";
      report_of_[region.statements] = reports_.size();
      reports_.push_back(variant.translation->report);
      code.add(with_name(variant.translation->call, name));
    }
    return code.text();
  }

  void add_region(const Region& region, Options options) {
    for (const Clauses& clauses : region.clauses) try {
        apply_clauses(options, clauses.text);
      } catch (const std::invalid_argument& problem) {
        diagnostics_->report(llvm::SourceMgr::DK_Error, clauses.location, problem.what());
        return;
      }
    const std::vector<Variant> variants = variants_of(region, options);
    if (std::ranges::none_of(
            variants, [](const Variant& variant) { return variant.translation.has_value(); })) {
      if (std::ranges::none_of(variants, &Variant::is_past_limit))
        for (const Region& part : region.parts) add_region(part, options);
      return;
    }
    const std::string done(kDoneFlag);
    call_sites_.push_back({region.statements,
                           "{\n#include <toroid/quiet.h>\nint " + done + " = 0;\n" +
                               dispatch(variants, region) + "#pragma GCC diagnostic pop\nif (!" +
                               done + ") { /* A guard failed: the original loops. */\n",
                           "}}"});
  }

  const SourceFile* source_;
  Options options_;
  Diagnostics* diagnostics_;
  Scopes scopes_;
  std::string definitions_;
  std::vector<Wrap> call_sites_;
  std::vector<RegionReport> reports_;
  /// For each region that was translated, the position of its last report.
  std::map<Span, std::size_t> report_of_;

  int translated_ = 0;
  std::set<std::pair<std::string, std::string>> reported_;
};

}  // namespace

TranslatedFile translate_file(const SourceFile& source, const Options& options,
                              Diagnostics& diagnostics) {
  return FileTranslator(source, options, diagnostics).run();
}

}  // namespace toroid

#include "driver/translate.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "driver/region.h"
#include "emit/call_site.h"
#include "emit/code.h"

namespace toroid {
namespace {

/// The instantiations of a region that one selector picks out. No translation: they stay
/// sequential.
struct Variant {
  std::string selector;
  std::optional<Translation> translation;
};

std::string with_name(const std::string& text, const std::string& name) {
  std::string result;
  for (const char letter : text) result += letter == kRegionName ? name : std::string(1, letter);
  return result;
}

class FileTranslator {
 public:
  FileTranslator(const SourceFile& source, Options options, Diagnostics& diagnostics)
      : source_(&source), options_(std::move(options)), diagnostics_(&diagnostics) {
    options_.reassociate = options_.reassociate || source.reassociates;
    // Text is about to go in front of it, and a byte-order mark may only come first.
    if (source.text.starts_with("\xEF\xBB\xBF")) copied_ = 3;
  }

  TranslatedFile run(const std::string& path) {
    for (const Region& region : source_->regions) add_region(region);
    body_ += source_->text.substr(copied_);
    const std::string start = "#line 1 " + string_literal(path) + "\n";
    if (definitions_.empty()) return {start + body_, explanation_};
    return {"/* Translated by toroid " TOROID_VERSION
            ". The program itself follows the generated functions. */\n"
            "#include <toroid/begin_kernels.h>\n#define TOROID_SOURCE " +
                string_literal(path) + "\n\n" + definitions_ + "#include <toroid/end_kernels.h>\n" +
                start + body_,
            explanation_};
  }

 private:
  /// Replaces a pragma. The lines after it keep their numbers.
  void replace(Span span, const std::string& text) {
    body_ += source_->text.substr(copied_, span.begin - copied_) + text;
    body_.append(llvm::StringRef(source_->text).slice(span.begin, span.end).count('\n'), '\n');
    copied_ = span.end;
  }

  void refuse(const Refusal& refusal, const Options& options, const Location& region) {
    if (!reported_.emplace(refusal.location.line, refusal.reason).second) return;
    diagnostics_->report(
        options.strict,
        options.strict ? "the region cannot be distributed" : "the region stays sequential",
        refusal);
    if (options.explain)
      explanation_ += region.file + ":" + std::to_string(region.line) +
                      ": region stays sequential: " + refusal.reason + "\n";
  }

  std::optional<Translation> translate(const Region& region, const Reading& reading,
                                       const Options& options) {
    try {
      if (const auto* refusal = std::get_if<Refusal>(&reading.program)) throw Refusal(*refusal);
      Program program = std::get<Program>(reading.program);
      if (program.body.empty()) return {};
      // In a template, a size that holds in one instantiation need not hold in the next.
      if (region.readings.size() > 1) program.layout_checks.clear();
      return translate_region(program, options);
    } catch (const Refusal& refusal) {
      refuse(refusal, options, region.location);
    } catch (const IllegalStrategy& illegal) {
      diagnostics_->report(true, "strategy '" + options.strategy + "' is illegal here",
                           illegal.refusal);
    }
    return {};
  }

  std::vector<Variant> variants_of(const Region& region, const Options& options) {
    std::vector<Variant> variants;
    for (const Reading& reading : region.readings) {
      const std::optional<Translation> translation = translate(region, reading, options);
      const auto twin = std::ranges::find(variants, reading.selector, &Variant::selector);
      if (twin == variants.end()) {
        variants.push_back({reading.selector, translation});
      } else if (const auto& known = twin->translation;
                 known && (!translation || known->definitions != translation->definitions ||
                           known->call != translation->call)) {
        twin->translation.reset();
        refuse({region.location, "its instantiations differ in types that cannot be named here",
                "declare those types before the template"},
               options, region.location);
      }
    }
    // A selector with more tests is the more specific one.
    std::ranges::stable_sort(variants, std::greater{}, [](const Variant& variant) {
      return variant.selector.empty() ? 0 : 1 + llvm::StringRef(variant.selector).count("&&");
    });
    return variants;
  }

  std::string dispatch(const std::vector<Variant>& variants) {
    Code code;
    for (const Variant& variant : variants) {
      if (variants.size() > 1)
        code.add((&variant == variants.data() ? "" : "else ") +
                 ("TOROID_IF_INSTANCE (" + (variant.selector.empty() ? "true" : variant.selector) +
                  ")"));
      if (!variant.translation) {
        code.add("{}");
        continue;
      }
      const std::string name = "toroid_region" + std::to_string(++translated_);
      definitions_ += with_name(variant.translation->definitions, name) + "\n";
      explanation_ += variant.translation->explanation;
      code.add(with_name(variant.translation->call, name));
    }
    return code.text();
  }

  void add_region(const Region& region) {
    reported_.clear();
    Options options = options_;
    for (const Clauses& clauses : region.clauses) try {
        apply_clauses(options, clauses.text);
      } catch (const std::invalid_argument& problem) {
        diagnostics_->report(llvm::SourceMgr::DK_Error, clauses.location, problem.what());
        return;
      }
    if (!region.in_main_file) {
      refuse({region.location, "it is in a header",
              "move the function to the file that is translated"},
             options, region.location);
      return;
    }
    for (const Clauses& clauses : region.clauses)
      if (clauses.location.file == region.location.file) replace(clauses.span, "");

    const std::vector<Variant> variants = variants_of(region, options);
    if (std::ranges::none_of(
            variants, [](const Variant& variant) { return variant.translation.has_value(); })) {
      replace(region.opening, "");
      replace(region.closing, "");
      return;
    }
    const std::string done(kDoneFlag);
    replace(region.opening, "{\n#include <toroid/quiet.h>\nint " + done + " = 0;\n" +
                                dispatch(variants) + "#pragma GCC diagnostic pop\nif (!" + done +
                                ") { /* A guard failed: the original loops. */\n#line " +
                                std::to_string(region.reported.line + 1) + " " +
                                string_literal(region.reported.file));
    replace(region.closing, "}}");
  }

  const SourceFile* source_;
  Options options_;
  Diagnostics* diagnostics_;
  std::string definitions_;
  std::string body_;
  std::string explanation_;
  std::size_t copied_ = 0;
  int translated_ = 0;
  std::set<std::pair<int, std::string>> reported_;
};

}  // namespace

TranslatedFile translate_file(const SourceFile& source, const std::string& path,
                              const Options& options, Diagnostics& diagnostics) {
  if (source.regions.empty()) return {source.text, ""};
  return FileTranslator(source, options, diagnostics).run(path);
}

}  // namespace toroid

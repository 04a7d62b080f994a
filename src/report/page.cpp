#include "report/page.h"

#include <llvm/ADT/STLExtras.h>

#include "report/page_text.h"

namespace toroid {
namespace {

namespace json = llvm::json;

const Region* region_at(const std::vector<Region>& regions, const Location& location) {
  for (const Region& region : regions) {
    if (region.location.file == location.file && region.location.line == location.line)
      return &region;
    if (const Region* part = region_at(region.parts, location)) return part;
  }
  return nullptr;
}

/// JSON has '<' only in strings. As an escape, it cannot end the element that holds it.
std::string script_safe(const json::Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  std::string safe;
  for (const char letter : text) safe += letter == '<' ? "\\u003c" : std::string(1, letter);
  return safe;
}

}  // namespace

std::string report_page(const SourceFile& source, const std::vector<RegionReport>& reports) {
  json::Object study = reports_json(reports);
  json::Array files;
  std::set<std::string> shown;
  const auto show = [&](const std::string& name, const Text& text) {
    if (shown.insert(name).second)
      files.emplace_back(
          json::Object{{"name", json::fixUTF8(name)}, {"text", json::fixUTF8(text.contents)}});
  };
  show(source.texts.front().name, source.texts.front());
  for (const auto& [entry, report] : llvm::zip(*study.getArray("regions"), reports)) {
    const Region* region = region_at(source.regions, report.location);
    if (region == nullptr) continue;
    const Text& text = source.texts[region->statements.text];
    show(report.location.file, text);
    (*entry.getAsObject())["last_line"] =
        llvm::StringRef(text.contents).take_front(region->statements.end).count('\n') + 1;
  }
  study["files"] = std::move(files);
  const auto [before, after] = llvm::StringRef(kPageText).split("{{study}}");
  return before.str() + script_safe(std::move(study)) + after.str();
}

}  // namespace toroid

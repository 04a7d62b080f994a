#include "driver/scopes.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "emit/code.h"

namespace toroid {
namespace {

bool is_in_use(const DataScope& scope, const std::set<Span>& translated) {
  return llvm::any_of(scope.regions,
                      [&](const Span& region) { return translated.contains(region); });
}

std::string call_for(const HostStep& step, const DataScope& scope) {
  switch (step.kind) {
    case HostStep::Kind::Keep: return scope.discarded.empty() ? "toroid_keep(0)" : "toroid_keep(1)";
    case HostStep::Kind::Read: return "TOROID_READS((" + step.operand + "))";
    case HostStep::Kind::Write: return "TOROID_WRITES((" + step.operand + "))";
    case HostStep::Kind::ReadAll: return "toroid_fetch_all()";
    default: return "toroid_release()";
  }
}

std::string describe(const HostStep& step) {
  if (step.kind == HostStep::Kind::ReadAll) return "all arrays come home to be read";
  return step.operand.empty() ? "all arrays come home, and leave the ranks"
                              : step.operand + " comes home";
}

Wrap scope_wrap(const DataScope& scope, const std::string& name) {
  std::string closing = "\n";
  for (const std::string& pointer : scope.discarded) closing += "toroid_discard(" + pointer + "); ";
  return {scope.statements,
          (scope.takes_braces ? "{ " : "") +
              ("TOROID_DATA_SCOPE(" + name + (scope.may_be_nested ? ", 1);\n" : ", 0);\n")),
          closing + "toroid_close_scope(&" + name + ");" + (scope.takes_braces ? " }\n" : "\n")};
}

Wrap stop_wrap(const Span& span, Stop::Form form, const std::vector<std::string>& calls) {
  if (form == Stop::Form::Expression) return {span, join(calls) + ", ", ""};
  const std::string statements = join(calls, "; ") + "; ";
  return form == Stop::Form::Alone ? Wrap{span, "{ " + statements, " }"}
                                   : Wrap{span, statements, ""};
}

void add_written_types(const Region& region, const std::set<Span>& resident,
                       std::set<Type>& types) {
  for (const Region& part : region.parts) add_written_types(part, resident, types);
  for (const Reading& reading : region.readings)
    if (const auto* program = std::get_if<Program>(&reading.program);
        program != nullptr && resident.contains(region.statements))
      for (const std::int64_t id : assigned_in(program->body))
        if (program->variables[id].rank() > 0) types.insert(program->variables[id].type);
}

}  // namespace

Scopes::Scopes(const SourceFile& source) : source_(&source) {
  const auto can_change = [&](const Span& span) { return is_in_output(source.texts, span.text); };
  for (const DataScope& scope : source.scopes) {
    if (!can_change(scope.statements) || !llvm::all_of(scope.regions, can_change) ||
        !llvm::all_of(scope.stops, [&](const Stop& stop) { return can_change(stop.span); }))
      continue;
    scopes_.push_back(&scope);
    regions_.insert(scope.regions.begin(), scope.regions.end());
  }
  for (const Region& region : source.regions) add_written_types(region, regions_, written_types_);
}

Residency Scopes::residency(const Span& region) const {
  return {regions_.contains(region), written_types_};
}

std::vector<Wrap> Scopes::wraps(const std::set<Span>& translated) const {
  std::vector<Wrap> all;
  // A function's stops are the same for each scope that calls it, apart from its own.
  std::map<std::pair<Span, Stop::Form>, std::vector<std::string>> stops;
  const auto add = [&](const Stop& stop, const DataScope& scope) {
    std::vector<std::string>& calls = stops[{stop.span, stop.form}];
    for (const HostStep& step : stop.steps)
      if (const std::string call = call_for(step, scope); !llvm::is_contained(calls, call))
        calls.insert(step.kind == HostStep::Kind::Keep ? calls.begin() : calls.end(), call);
  };
  for (const DataScope* scope : scopes_) {
    if (!is_in_use(*scope, translated)) continue;
    all.push_back(scope_wrap(*scope, "toroid_scope" + std::to_string(all.size() + 1)));
    for (const Stop& stop : scope->stops) add(stop, *scope);
    for (const Span& region : scope->regions)
      if (!translated.contains(region))
        add({region, Stop::Form::Alone, {{HostStep::Kind::Release}}}, *scope);
  }
  for (const auto& [place, calls] : stops)
    all.push_back(stop_wrap(place.first, place.second, calls));
  return all;
}

std::vector<std::pair<Span, std::string>> Scopes::explanations(
    const std::set<Span>& translated) const {
  std::vector<std::pair<Span, std::string>> texts;
  const auto place_of = [&](const Span& span) {
    const Text& file = source_->texts[span.text];
    return file.name + ":" +
           std::to_string(1 + llvm::StringRef(file.contents).take_front(span.begin).count('\n'));
  };
  for (const DataScope* scope : scopes_) {
    if (!is_in_use(*scope, translated)) continue;
    const Span last = *llvm::find_if(llvm::reverse(scope->regions), [&](const Span& region) {
      return translated.contains(region);
    });
    std::string& text = texts.emplace_back(last, "").second;
    text += place_of(scope->statements) +
            ": data scope: arrays may stay on the ranks between its regions\n";
    std::set<std::string> seen;
    for (const Stop& stop : scope->stops)
      for (const HostStep& step : stop.steps)
        if (const std::string line = "  " + place_of(stop.span) + ": " + describe(step) + "\n";
            step.kind != HostStep::Kind::Keep && seen.insert(line).second)
          text += line;
    if (!scope->discarded.empty()) text += "  never gathered: " + join(scope->discarded) + "\n";
  }
  return texts;
}

}  // namespace toroid

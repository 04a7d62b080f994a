#include "report/report.h"

#include "mapping/candidates.h"
#include "report/explain.h"
#include "report/sketch.h"

namespace toroid {

namespace json = llvm::json;

RegionReport report_region(const Survey& survey, bool explains, const Questions& questions) {
  // The reports ask isl only about candidates that it has already mastered.
  poly::set_quota(survey.scop->context.ctx(), 100 * kStageQuota);
  RegionReport report{.location = survey.scop->location, .sizes = survey.region.sizes};
  if (explains) report.explanation = explain_region(survey, questions);
  if (!questions.any()) return report;
  const WhatIf answer = ask_what_if(survey, questions);
  report.table = what_if_table(survey, answer);
  report.json = what_if_json(survey, answer);
  if (questions.wants_page) add_page_details(report.json, survey, answer, questions);
  return report;
}

RegionReport report_refusal(const Location& location, bool is_marked, const Refusal& refusal,
                            bool explains) {
  const std::string line = location.file + ":" + std::to_string(location.line) +
                           (is_marked ? ": region" : ": loop") +
                           " stays sequential: " + refusal.reason + "\n";
  return {location, explains ? line : "", line,
          json::Object{{"refusal", json::Object{{"file", json::fixUTF8(refusal.location.file)},
                                                {"line", refusal.location.line},
                                                {"reason", json::fixUTF8(refusal.reason)},
                                                {"remedy", json::fixUTF8(refusal.remedy)}}}}};
}

json::Object reports_json(const std::vector<RegionReport>& reports) {
  json::Array regions;
  for (const RegionReport& report : reports) {
    json::Object region = report.json;
    region["file"] = json::fixUTF8(report.location.file);
    region["line"] = report.location.line;
    regions.emplace_back(std::move(region));
  }
  return json::Object{{"regions", std::move(regions)}};
}

}  // namespace toroid

#include "commands/stats_file.h"

#include <llvm/Support/JSON.h>

#include <stdexcept>

#include "commands/process.h"
#include "plan/parse_grid.h"

namespace toroid {
namespace {

namespace json = llvm::json;

struct RankCounters {
  double messages = 0;
  double bytes = 0;
  double entry_bytes = 0;
  double exit_bytes = 0;
  double compute_seconds = 0;
};

bool fromJSON(const json::Value& value, RankCounters& rank, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("messages_sent", rank.messages) &&
         fields.map("bytes_sent", rank.bytes) && fields.map("entry_bytes", rank.entry_bytes) &&
         fields.map("exit_bytes", rank.exit_bytes) &&
         fields.mapOptional("compute_seconds", rank.compute_seconds);
}

struct Entry : MeasuredRegion {};

bool fromJSON(const json::Value& value, Entry& region, json::Path path) {
  json::ObjectMapper fields(value, path);
  std::vector<RankCounters> ranks;
  std::string grid;
  if (!fields || !fields.map("file", region.file) || !fields.map("line", region.line) ||
      !fields.map("strategy", region.strategy) || !fields.map("grid", grid) ||
      !fields.map("calls", region.calls) || !fields.map("ranks", ranks) ||
      !fields.mapOptional("sizes", region.sizes) ||
      !fields.mapOptional("seconds", region.seconds) ||
      !fields.mapOptional("predicted_seconds", region.predicted_seconds))
    return false;
  region.grid = plan::parse_grid(grid, "the statistics' grid", {});
  for (const RankCounters& rank : ranks) {
    region.messages += rank.messages;
    region.bytes += rank.bytes;
    region.entry_bytes += rank.entry_bytes;
    region.exit_bytes += rank.exit_bytes;
    region.compute_seconds += rank.compute_seconds;
    region.most_compute_seconds = std::max(region.most_compute_seconds, rank.compute_seconds);
  }
  return true;
}

struct File {
  std::vector<Entry> regions;
};

bool fromJSON(const json::Value& value, File& file, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("regions", file.regions);
}

}  // namespace

std::vector<MeasuredRegion> read_stats_file(const std::string& path) {
  const std::string contents = read_file(path);
  llvm::StringRef text = contents;
  text.consume_front("\xEF\xBB\xBF");
  llvm::Expected<File> file = json::parse<File>(text, "file");
  if (!file)
    throw std::runtime_error("'" + path +
                             "' is not a TOROID_STATS file: " + llvm::toString(file.takeError()));
  return {file->regions.begin(), file->regions.end()};
}

}  // namespace toroid

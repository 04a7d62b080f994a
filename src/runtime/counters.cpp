#include "runtime/counters.h"

#include <algorithm>
#include <sstream>

namespace toroid::runtime {

void Counters::add(const Counters& call) {
  entry_bytes += call.entry_bytes;
  exit_bytes += call.exit_bytes;
  messages_sent += call.messages_sent;
  bytes_sent += call.bytes_sent;
  peak_bytes = std::max(peak_bytes, call.peak_bytes);
  compute_nanoseconds += call.compute_nanoseconds;
  wait_nanoseconds += call.wait_nanoseconds;
}

void Counters::hold(long bytes) {
  held_bytes += bytes;
  peak_bytes = std::max(peak_bytes, held_bytes);
}

void Counters::count_sends(long receivers, std::size_t bytes) {
  messages_sent += receivers;
  bytes_sent += receivers * static_cast<long>(bytes);
}

// The runtime has no JSON library, so that it builds on any cluster. The only text that is not
// ours, the file's name, comes from the translator already quoted.
std::string to_json(const std::vector<RegionStats>& regions) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::fixed << R"({"regions": [)";
  for (const RegionStats& region : regions) {
    out << (&region == regions.data() ? "\n" : ",\n") << R"(  {"file": )" << region.file_json
        << R"(, "line": )" << region.line << R"(, "strategy": ")" << region.strategy
        << R"(", "grid": ")" << region.grid << R"(", "calls": )" << region.calls
        << R"(, "distributed_calls": )" << region.distributed_calls << R"(, "fallback_calls": )"
        << region.fallback_calls << R"(, "seconds": )" << region.seconds
        << R"(, "predicted_seconds": )" << region.predicted_seconds << R"(, "sizes": {)";
    for (const auto& size : region.sizes)
      out << (&size == region.sizes.data() ? "\"" : ", \"") << size.first << "\": " << size.second;
    out << R"(}, "ranks": [)";
    for (const Counters& rank : region.ranks)
      out << (&rank == region.ranks.data() ? "\n" : ",\n") << R"(    {"entry_bytes": )"
          << rank.entry_bytes << R"(, "exit_bytes": )" << rank.exit_bytes
          << R"(, "messages_sent": )" << rank.messages_sent << R"(, "bytes_sent": )"
          << rank.bytes_sent << R"(, "peak_bytes": )" << rank.peak_bytes
          << R"(, "compute_seconds": )" << static_cast<double>(rank.compute_nanoseconds) * 1e-9
          << R"(, "wait_seconds": )" << static_cast<double>(rank.wait_nanoseconds) * 1e-9 << "}";
    out << "]}";
  }
  out << "]}\n";
  return out.str();
}

}  // namespace toroid::runtime

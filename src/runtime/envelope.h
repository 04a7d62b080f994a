#pragma once

#include "runtime/counters.h"
#include "runtime/storage.h"

namespace toroid::runtime {

/// Segments as one stretch of memory for MPI: themselves if they are one, and otherwise a buffer,
/// which counts towards the rank's peak.
class Envelope {
 public:
  Envelope(std::vector<Segment> segments, Counters& counters, bool always_copies = false)
      : segments_(std::move(segments)), bytes_(total_bytes(segments_)), counters_(&counters) {
    if (is_contiguous(segments_) && !always_copies) return;
    staging_ = Buffer(bytes_);
    counters.hold(static_cast<long>(bytes_));
  }
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;
  ~Envelope() {
    if (is_staged()) counters_->hold(-static_cast<long>(bytes_));
  }

  [[nodiscard]] char* data() const {
    return is_staged() ? staging_.data() : segments_.front().address;
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void pack() const {
    if (is_staged()) gather(data(), segments_);
  }
  void unpack() const {
    if (is_staged()) scatter(segments_, data());
  }

  /// Lets `sweep` do the packing or unpacking.
  void add_to(Sweep& sweep) const {
    if (is_staged()) sweep.add(segments_, data());
  }

 private:
  [[nodiscard]] bool is_staged() const { return staging_.size() > 0; }

  std::vector<Segment> segments_;
  std::size_t bytes_;
  Counters* counters_;
  Buffer staging_;
};

}  // namespace toroid::runtime

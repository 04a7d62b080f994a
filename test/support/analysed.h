#pragma once

#include "mapping/candidates.h"

namespace toroid::testing {

/// One region of a file, taken as far as its candidates.
class Analysed {
 public:
  explicit Analysed(const std::string& path, std::size_t region = 0);

  [[nodiscard]] const Mapping& mapping(const std::string& strategy) const;
  [[nodiscard]] const std::vector<Mapping>& mappings() const { return candidates_.mappings; }
  [[nodiscard]] isl::ctx context() const { return context_.get(); }

  /// The coordinates of each statement of a phase, such as "(i, 1)".
  [[nodiscard]] std::vector<std::string> coordinates(const std::string& strategy,
                                                     std::size_t phase = 0) const;

 private:
  poly::Context context_;
  Candidates candidates_;
};

}  // namespace toroid::testing

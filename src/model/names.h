#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace toroid {

/// Hands out identifiers for generated code that stay close to the user's own.
class Names {
 public:
  /// An ASCII identifier that no earlier call returned and that generated code does not use.
  std::string fresh(std::string_view wanted);
  void reserve(const std::string& name) { taken_.insert(name); }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> last_copy_;
};

/// An identifier like `wanted` that is outside the families which generated code numbers
/// (c0, t1, x2, lo0, ...) and that no C or C++ implementation reserves.
std::string unreserved_name(std::string_view wanted);

}  // namespace toroid

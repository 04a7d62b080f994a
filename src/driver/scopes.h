#pragma once

#include <set>

#include "driver/rewrite.h"

namespace toroid {

/// The data scopes of a file, as far as they concern its translation.
class Scopes {
 public:
  /// Leaves out the scopes that need a change to a text that the output does not hold.
  explicit Scopes(const SourceFile& source);

  /// What the call site of the region with these statements must know.
  [[nodiscard]] Residency residency(const Span& region) const;

  /// The calls of toroid/resident.h for the scopes in which a region was translated, outermost
  /// first. Their other regions run on rank 0, and so need all arrays at home.
  [[nodiscard]] std::vector<Wrap> wraps(const std::set<Span>& translated) const;

  /// For --explain: a text for each of those scopes, with its last translated region.
  [[nodiscard]] std::vector<std::pair<Span, std::string>> explanations(
      const std::set<Span>& translated) const;

 private:
  std::vector<const DataScope*> scopes_;
  const SourceFile* source_;
  std::set<Span> regions_;
  std::set<Type> written_types_;
};

}  // namespace toroid

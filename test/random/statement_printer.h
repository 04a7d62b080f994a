#pragma once

#include <set>

#include "emit/code.h"
#include "random/measure.h"

namespace toroid::random {

/// Prints the inside of a valid program's regions.
class StatementPrinter {
 public:
  StatementPrinter(const Program& program, const Measures& measures)
      : program_(&program), measures_(&measures) {}

  void add_block(Code& code, const Block& block, bool declares_counters) const;

  /// One of the texts of the variable's Spelling, with these subscripts if it has any.
  [[nodiscard]] std::string spell(const std::string& text, const Variable& variable,
                                  const std::vector<std::string>& subscripts = {}) const;

 private:
  [[nodiscard]] std::string index(const Index& index, bool is_operand = false) const;
  [[nodiscard]] std::string element(const std::string& name,
                                    const std::vector<Index>& subscripts) const;
  [[nodiscard]] std::string value(const Value& value, const ElementType& type) const;
  [[nodiscard]] std::string in_type(const std::string& pattern, const ElementType& type,
                                    const std::vector<std::string>& operands) const;
  [[nodiscard]] std::string update(const Statement& statement) const;
  [[nodiscard]] std::string condition(const Statement& statement) const;
  [[nodiscard]] std::string loop_head(const Statement& loop, bool declares_counter) const;

  const Program* program_;
  const Measures* measures_;
};

}  // namespace toroid::random

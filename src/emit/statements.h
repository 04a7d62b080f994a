#pragma once

#include "emit/code.h"
#include "emit/expression.h"
#include "local/kernel.h"

namespace toroid {

/// Prints the parts of one task's statement. They speak of the user's counters, as `long`
/// variables, and of the names that kernels.cpp gives to arrays and their strides.
class StatementPrinter {
 public:
  StatementPrinter(const Scop& scop, const Kernel& kernel, const Task& task);

  void print_body(Code& code) const;
  [[nodiscard]] std::string print(const ExprPtr& expr) const;
  /// `function` is on the statement's instances.
  [[nodiscard]] std::string print(const isl::pw_aff& function) const;

  [[nodiscard]] const Statement& statement() const { return *statement_; }
  [[nodiscard]] const std::string& counter(int level) const { return counters_[level]; }

 private:
  [[nodiscard]] std::string spell(const Expr& expr) const;
  [[nodiscard]] std::string element(const Expr& load) const;
  [[nodiscard]] std::string scratch_element(const Variable& variable, const Scratch& scratch,
                                            std::vector<std::string> subscripts) const;
  void print_block(Code& code, const Block& block) const;

  const Scop* scop_;
  const Kernel* kernel_;
  const Task* task_;
  const Statement* statement_;
  std::vector<std::string> counters_;
  /// The task's instances, with the counters as parameters.
  isl::set context_;
};

/// The name of the first counter of a strip, which the code around a task defines.
constexpr std::string_view kStripStart = "toroid_strip";

}  // namespace toroid

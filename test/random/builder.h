#pragma once

#include "random/dice.h"
#include "random/program.h"

namespace toroid::random {

Value load(const std::string& variable, std::vector<Index> subscripts = {});
Statement update(Update how, std::vector<Value> values);
Statement let(const std::string& temporary, Value first, Block body);

/// `loop("i", {first, end}, body)`
Statement loop(const Index& counter, std::vector<Index> bounds, Block body);

/// Makes the variables and the expressions of one program. Most variables share a type and a
/// spelling, and are used again, so that one nest depends on another.
class Builder {
 public:
  Builder(Dice& dice, Program& program);

  [[nodiscard]] Dice& dice() const { return *dice_; }

  /// An old or a new variable, but none of `others`.
  std::string variable(int rank, const std::vector<std::string>& others = {});
  std::string temporary();
  Index lookup(const Index& position);

  /// n or m.
  Index size();

  /// An expression with each of `leaves`.
  Value join(std::vector<Value> leaves);

  /// An update that takes one value and suits a sum, or one that takes two.
  Update reduction();
  Update contraction();

 private:
  std::string add(Variable variable);
  const ElementType* any_type();
  const Spelling* any_spelling(const ElementType& type, int rank);

  Dice* dice_;
  Program* program_;
  const ElementType* usual_type_;
  const Spelling* usual_spelling_;
};

}  // namespace toroid::random

#include "random/builder.h"

#include <llvm/ADT/STLExtras.h>

#include "random/arithmetic.h"
#include "random/spellings.h"

namespace toroid::random {

Value load(const std::string& variable, std::vector<Index> subscripts) {
  return {.op = Value::Op::Load, .variable = variable, .indices = std::move(subscripts)};
}

Statement update(Update how, std::vector<Value> values) {
  return {.update = how, .values = std::move(values)};
}

Statement let(const std::string& temporary, Value first, Block body) {
  return {.kind = Statement::Kind::Let,
          .name = temporary,
          .values = {std::move(first)},
          .body = std::move(body)};
}

Statement loop(const Index& counter, std::vector<Index> bounds, Block body) {
  return {.kind = Statement::Kind::Loop,
          .name = counter.name,
          .indices = std::move(bounds),
          .body = std::move(body)};
}

Builder::Builder(Dice& dice, Program& program)
    : dice_(&dice),
      program_(&program),
      usual_type_(any_type()),
      usual_spelling_(any_spelling(*usual_type_, 2)) {}

const ElementType* Builder::any_type() {
  std::vector<const ElementType*> types;
  for (const ElementType& type : element_types()) types.insert(types.end(), type.weight, &type);
  return dice_->pick(types);
}

const Spelling* Builder::any_spelling(const ElementType& type, int rank) {
  std::vector<const Spelling*> suitable;
  for (const Spelling& spelling : spellings())
    if (spelling.suits(program_->language, type, rank))
      suitable.insert(suitable.end(), spelling.only_in ? 2 : 1, &spelling);
  return dice_->pick(suitable);
}

std::string Builder::add(Variable variable) {
  // No name is that of a counter, a size or a function of math.h, even with a seed after it.
  const std::size_t count = program_->variables.size();
  variable.name = std::string(1 + count / 8, "abcdefgh"[count % 8]);
  return program_->variables.emplace_back(variable).name;
}

std::string Builder::variable(int rank, const std::vector<std::string>& others) {
  std::vector<std::string> old;
  for (const Variable& variable : program_->variables)
    if (variable.rank == rank && variable.spelling != nullptr && !variable.is_table &&
        !llvm::is_contained(others, variable.name))
      old.push_back(variable.name);
  if (!old.empty() && dice_->chance(old.size() > 1 ? 85 : 55)) return dice_->pick(old);
  const ElementType* type = dice_->chance(rank == 0 ? 65 : 88) ? usual_type_ : any_type();
  const bool is_usual = usual_spelling_->suits(program_->language, *type, rank);
  return add(
      {.type = type,
       .rank = rank,
       .spelling = is_usual && dice_->chance(70) ? usual_spelling_ : any_spelling(*type, rank),
       .is_shown = dice_->chance(94),
       .has_odd_values = type->family == Family::Real && dice_->chance(6)});
}

std::string Builder::temporary() {
  return add({.type = dice_->chance(85) ? usual_type_ : any_type()});
}

Index Builder::lookup(const Index& position) {
  const auto old = llvm::find_if(program_->variables, std::mem_fn(&Variable::is_table));
  const ElementType& integer = element_types()[1];
  return {.op = Index::Op::Lookup,
          .name = old != program_->variables.end() && dice_->chance(60)
                      ? old->name
                      : add({.type = &integer,
                             .rank = 1,
                             .spelling = any_spelling(integer, 1),
                             .is_table = true}),
          .operands = {position}};
}

Index Builder::size() { return named(dice_->pick({"n", "m"})); }

Value Builder::join(std::vector<Value> leaves) {
  using enum Value::Op;
  dice_->shuffle(leaves);
  Value all = leaves.front();
  // The other operations repeat their operands in the text, so only the first step takes them.
  for (const Value& leaf : llvm::drop_begin(leaves))
    all = {.op = all.operands.empty() && dice_->chance(45)
                     ? dice_->pick({Product, Least, Greatest, Choice, Function, Quotient})
                     : dice_->pick({Blend, Blend, Difference}),
           .operands = {all, leaf}};
  return all;
}

Update Builder::reduction() {
  using enum Update;
  return dice_->pick({Add, Add, Add, Count, Multiply, Bits, Least, Least, Greatest, LeastByCall,
                      GreatestByCall, GreatestSinceNan, All, Any});
}

Update Builder::contraction() {
  using enum Update;
  return dice_->pick({AddProduct, AddProduct, AddProduct, SubtractProduct, LeastSum});
}

}  // namespace toroid::random

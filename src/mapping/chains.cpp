#include "mapping/chains.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <span>

#include "analysis/contraction.h"
#include "analysis/reductions.h"
#include "mapping/bracketing.h"

namespace toroid {
namespace {

/// An array as a matrix, with the last index of its rows and of its columns.
struct Factor {
  int variable = 0;
  bool is_transposed = false;
  std::array<isl::pw_aff, 2> last;
};

/// `result += left * right`, over whole matrices.
struct Product {
  int statement = 0;
  Contraction loops;
  Factor result, left, right;
};

/// The points from 0 to `last`, in the space of `like`.
isl::set box_to(const isl::set& like, const std::vector<isl::pw_aff>& last) {
  isl::set box = isl::set::universe(like.space());
  for (int level = 0; level < std::ssize(last); ++level) {
    const isl::pw_aff counter = poly::variable(box, level);
    box = box.intersect(counter.ge_set(poly::constant(box, 0)))
              .intersect(counter.le_set(last[level].insert_domain(box.space())));
  }
  return box;
}

/// The last value of each counter, if `domain` is a box from 0 on.
std::optional<std::vector<isl::pw_aff>> box_of(const isl::set& domain) {
  std::vector<isl::pw_aff> last;
  for (int level = 0; level < poly::dimensions(domain); ++level) {
    last.push_back(poly::highest(domain, level).gist(domain.params()));
    if (!last.back().isa_aff()) return {};
  }
  return box_to(domain, last).is_equal(domain) ? std::optional(last) : std::nullopt;
}

/// `load`, if its subscripts are the counters of these two loops, in either order.
std::optional<Factor> factor_of(const Statement& statement, const ExprPtr& load, int rows,
                                int columns, const std::vector<isl::pw_aff>& last) {
  const auto subscripts = load->op == Op::Load ? affine_subscripts(statement, *load) : std::nullopt;
  if (!subscripts || subscripts->size() != 2) return {};
  const auto is_counter = [&](int at, int level) {
    return statement.domain.is_subset(
        (*subscripts)[at].eq_set(poly::variable(statement.domain, level)));
  };
  for (const int first : {0, 1})
    if (is_counter(first, rows) && is_counter(1 - first, columns))
      return Factor{statement.accesses[load->id].variable, first == 1, {last[rows], last[columns]}};
  return {};
}

std::optional<Product> find_product(const Scop& scop, int position, bool reassociate) {
  const Statement& statement = scop.statements[position];
  const std::optional<Contraction> loops =
      statement.depth() == 3 ? find_contraction(scop, statement, 0) : std::nullopt;
  if (!loops) return {};
  const Node& update = statement.body.front();
  const std::optional<Reduction> sum = find_reduction(statement, update, reassociate);
  const auto last = box_of(statement.domain);
  if (!sum || !last || !sum->can_reorder || sum->kind != Reduction::Kind::Sum ||
      sum->term->op != Op::Multiply || sum->term->type != update.target->type)
    return {};
  const auto result = factor_of(statement, update.target, loops->rows, loops->columns, *last);
  for (const int first : {0, 1}) {
    const auto left =
        factor_of(statement, sum->term->operands[first], loops->rows, loops->summed.front(), *last);
    const auto right = factor_of(statement, sum->term->operands[1 - first], loops->summed.front(),
                                 loops->columns, *last);
    if (result && left && right) return Product{position, *loops, *result, *left, *right};
  }
  return {};
}

/// Whether the statement at `position` only sets the result of `product` to zero, each element
/// before its first term.
bool clears(const Scop& scop, int position, const Product& product) {
  const Statement& statement = scop.statements[position];
  const Node& node = statement.body.front();
  if (statement.depth() != 2 || statement.body.size() != 1 || node.kind != Node::Kind::Assign ||
      node.target->op != Op::Load ||
      statement.accesses[node.target->id].variable != product.result.variable)
    return false;
  const bool is_zero = !any_node(node.value, [](const Expr& part) {
    return part.op != Op::Cast && (part.op != Op::Integer || part.id != 0) &&
           (part.op != Op::Literal || std::strtold(part.text.c_str(), nullptr) != 0 ||
            !llvm::isDigit(part.text.front()));
  });
  const Statement& adding = scop.statements[product.statement];
  const isl::map cleared = statement.accesses[node.target->id].relation;
  const isl::map pairs =
      cleared.apply_range(adding.accesses[adding.body.front().target->id].relation.reverse());
  const Factor& matrix = product.result;
  const int first = matrix.is_transposed ? 1 : 0;
  return is_zero &&
         cleared.range().is_equal(
             box_to(cleared.range(), {matrix.last[first], matrix.last[1 - first]})) &&
         pairs.is_equal(
             poly::equate_prefix(pairs, common_depth(scop, {position, product.statement})));
}

/// A product as written, with the products that make its operands.
struct Chain {
  Bracketing bracketing;
  std::vector<Factor> factors;
  /// All but the last product, with the statements that clear their results.
  Group inner;
};

class Chains {
 public:
  Chains(const Scop& scop, bool reassociate)
      : scop_(&scop), users_(users_by_variable(scop, all_statements(scop))) {
    for (const int statement : all_statements(scop))
      if (const auto product = find_product(scop, statement, reassociate))
        products_.emplace(statement, *product);
  }

  [[nodiscard]] const std::map<int, Product>& products() const { return products_; }

  /// Nothing if the region changes one of its matrices in some other way.
  [[nodiscard]] std::optional<Chain> ending_in(const Product& product) const {
    const std::optional<Chain> left = making(product.left, product);
    const std::optional<Chain> right = making(product.right, product);
    if (!left || !right) return {};
    Chain chain = *left;
    chain.bracketing = {left->bracketing.matrices + right->bracketing.matrices,
                        {left->bracketing, right->bracketing}};
    llvm::append_range(chain.factors, right->factors);
    llvm::append_range(chain.inner, right->inner);
    return chain;
  }

 private:
  [[nodiscard]] std::optional<Chain> making(const Factor& factor, const Product& user) const {
    if (!is_written(*scop_, factor.variable)) return Chain{{}, {factor}, {}};
    const Group& users = users_.at(factor.variable);
    const Variable& variable = scop_->variables[factor.variable];
    if (!variable.is_temporary() || variable.private_depth > 0 || users.size() != 3 ||
        users[2] != user.statement || !products_.contains(users[1]) ||
        user.left.variable == user.right.variable || common_depth(*scop_, {users[1], users[2]}) > 0)
      return {};
    const Product& maker = products_.at(users[1]);
    const Factor& made = maker.result;
    const auto same_last = [&](int side) {
      return made.last[side].ne_set(factor.last[side]).is_empty();
    };
    if (made.variable != factor.variable || made.is_transposed != factor.is_transposed ||
        !same_last(0) || !same_last(1) || !clears(*scop_, users[0], maker))
      return {};
    std::optional<Chain> chain = ending_in(maker);
    if (chain) chain->inner.insert(chain->inner.end(), {users[0], users[1]});
    return chain;
  }

  const Scop* scop_;
  std::map<int, Group> users_;
  std::map<int, Product> products_;
};

/// Writes a chain anew, just before the loops of its last product.
class Builder {
 public:
  Builder(Scop& scop, const Product& last, const Chain& chain)
      : scop_(&scop),
        model_(scop.statements[last.statement]),
        loops_(last.loops),
        type_(scop.variables[last.result.variable].type),
        position_(model_.loops.front().position - 2 * chain.bracketing.matrices),
        sizes_(scop.context) {
    // If any matrix is empty the chain adds nothing, and the others need not exist.
    for (const Factor& factor : chain.factors)
      for (const isl::pw_aff& side : factor.last)
        sizes_ = sizes_.intersect(isl::manage(isl_pw_aff_nonneg_set(side.copy())));
  }

  /// The statements that add the product of `factors` to `result`.
  std::vector<Statement> build(const Bracketing& bracketing, std::span<const Factor> factors,
                               const Factor& result) {
    add_product(bracketing, factors, result, true);
    return statements_;
  }

 private:
  Statement new_statement(const std::vector<isl::pw_aff>& last, bool is_last) {
    const std::string name =
        model_.name + (is_last ? "" : "_" + std::to_string(statements_.size()));
    Statement statement{name, model_.location, model_.loops,
                        is_last ? model_.position : position_++};
    statement.loops.resize(last.size());
    for (Loop& loop : statement.loops) loop.position = is_last ? loop.position : statement.position;
    statement.domain =
        box_to(poly::named(poly::universe(sizes_.ctx(), statement.depth()), name), last)
            .intersect_params(sizes_);
    statement.typical_extents = typical_extents(*scop_, statement.domain);
    return statement;
  }

  ExprPtr load(Statement& statement, const Factor& matrix, int rows, int columns,
               bool is_write) const {
    std::vector<isl::pw_aff> functions{poly::variable(statement.domain, rows),
                                       poly::variable(statement.domain, columns)};
    if (matrix.is_transposed) std::swap(functions[0], functions[1]);
    statement.accesses.push_back({matrix.variable, is_write,
                                  element_relation(scop_->variables[matrix.variable],
                                                   poly::graph(statement.domain, functions))});
    return make(Op::Load, type_,
                {add_affine(statement, functions[0]), add_affine(statement, functions[1])},
                std::ssize(statement.accesses) - 1);
  }

  Factor operand(const Bracketing& bracketing, std::span<const Factor> factors) {
    if (factors.size() == 1) return factors.front();
    const Factor result{
        add_variable(*scop_, {.name = "partial_product",
                              .type = type_,
                              .dimensions = std::vector<Dimension>(2, {integer(0), {}, {}}),
                              .live_out = false}),
        false,
        {factors.front().last[0], factors.back().last[1]}};
    Statement start = new_statement({result.last[0], result.last[1]}, false);
    start.body = {assignment(model_.location, load(start, result, 0, 1, true),
                             cast(type_, integer(0, Type::Int32)))};
    statements_.push_back(start);
    add_product(bracketing, factors, result, false);
    return result;
  }

  void add_product(const Bracketing& bracketing, std::span<const Factor> factors,
                   const Factor& result, bool is_last) {
    const Factor left = operand(bracketing.halves[0], factors.first(bracketing.halves[0].matrices));
    const Factor right = operand(bracketing.halves[1], factors.last(bracketing.halves[1].matrices));
    const int summed = loops_.summed.front();
    std::vector<isl::pw_aff> last(3, left.last[1]);
    last[loops_.rows] = result.last[0];
    last[loops_.columns] = result.last[1];
    Statement statement = new_statement(last, is_last);
    // Other brackets give other intermediate values, which must not overflow.
    const Type wide = is_integer(type_) ? integer_type(size_in_bytes(type_), true) : type_;
    const ExprPtr x = cast(wide, load(statement, left, loops_.rows, summed, false));
    const ExprPtr y = cast(wide, load(statement, right, summed, loops_.columns, false));
    const ExprPtr old = cast(wide, load(statement, result, loops_.rows, loops_.columns, false));
    const ExprPtr sum = is_float_or_double(type_)
                            ? make(Op::MultiplyAdd, wide, {x, y, old})
                            : make(Op::Add, wide, {old, make(Op::Multiply, wide, {x, y})});
    statement.body = {assignment(model_.location,
                                 load(statement, result, loops_.rows, loops_.columns, true),
                                 cast(type_, sum))};
    statements_.push_back(statement);
  }

  Scop* scop_;
  Statement model_;
  Contraction loops_;
  Type type_;
  int position_;
  isl::set sizes_;
  std::vector<Statement> statements_;
};

}  // namespace

std::optional<Scop> rebracket(Scop scop, bool reassociate) {
  const Scop original = scop;
  const Chains chains(original, reassociate);
  std::set<std::string> replaced;
  std::vector<Statement> added;
  for (const auto& [position, product] : llvm::reverse(chains.products())) {
    const std::optional<Chain> chain = chains.ending_in(product);
    // The loop over the sum gets another range, so it must be the product's own.
    const bool shares_sum =
        in_same_loop(original, all_statements(original), position, product.loops.summed.front())
            .size() > 1;
    if (!chain || shares_sum || chain->factors.size() < 4 ||
        replaced.contains(original.statements[position].name))
      continue;
    const Bracketing best = plan_chain(chain->bracketing.matrices).bracketing;
    if (best == chain->bracketing) continue;
    replaced.insert(original.statements[position].name);
    for (const int statement : chain->inner) replaced.insert(original.statements[statement].name);
    llvm::append_range(added,
                       Builder(scop, product, *chain).build(best, chain->factors, product.result));
  }
  if (added.empty()) return {};
  std::erase_if(scop.statements,
                [&](const Statement& statement) { return replaced.contains(statement.name); });
  for (const Statement& statement : added) insert_statement(scop, statement);
  return scop;
}

}  // namespace toroid

#include "random/shapes.h"

#include <llvm/ADT/STLExtras.h>

namespace toroid::random {
namespace {

struct Axis {
  Index counter;
  Index first;
  Index end;
};

/// The first axis is outermost.
Statement nest(const std::vector<Axis>& axes, Block body) {
  for (const auto& [counter, first, end] : llvm::reverse(axes))
    body = {loop(counter, {first, end}, body)};
  return body.front();
}

std::vector<Index> counters_of(const std::vector<Axis>& axes) {
  std::vector<Index> counters;
  counters.reserve(axes.size());
  for (const Axis& axis : axes) counters.push_back(axis.counter);
  return counters;
}

class Shapes {
 public:
  explicit Shapes(Builder& builder) : builder_(&builder), dice_(&builder.dice()) {}

  Block product() {
    const std::string c = builder_->variable(2);
    const std::string a = builder_->variable(2, {c});
    const std::string b = builder_->variable(2, {c});
    std::vector<Axis> axes{{i, zero, n}, {j, zero, builder_->size()}, {k, zero, any_size()}};
    const bool is_triangular = dice_->chance(30);
    if (is_triangular) cut_to_triangle(axes);
    const std::vector<Value> operands{matrix(a, i, k), matrix(b, k, j)};
    const auto step = [&](const Value& sum) {
      return update(builder_->contraction(), {sum, operands[0], operands[1]});
    };
    const Value result = load(c, {i, j});
    if (dice_->chance(45)) {
      if (!is_triangular) dice_->shuffle(axes);
      return {nest(axes, {step(result)})};
    }
    // Two products in one nest, as for a symmetric matrix.
    if (is_triangular && dice_->chance(35)) {
      const Value other = load(dice_->chance(50) ? c : builder_->variable(2, {a, b}), {k, j});
      return {nest(axes, {step(result), update(builder_->contraction(),
                                               {other, load(a, {i, k}), load(b, {i, j})})})};
    }
    if (dice_->chance(50))
      return {nest({axes[0], axes[1]}, {update(dice_->pick({Set, Relax}), {result, {}}),
                                        nest({axes[2]}, {step(result)})})};
    const std::string sum = builder_->temporary();
    return {
        nest({axes[0], axes[1]}, {let(sum, {},
                                      {nest({axes[2]}, {step(load(sum))}),
                                       update(dice_->pick({Set, Relax}), {result, load(sum)})})})};
  }

  /// A batch of products, a convolution, a matrix times a vector, or all pairs.
  Block other_contraction() {
    const long kind = dice_->below(4);
    const int rank = kind == 0 ? 3 : kind == 1 ? 2 : 1;
    const std::string c = builder_->variable(rank);
    const std::string a = builder_->variable(rank, {c});
    const std::string b = builder_->variable(kind == 3 ? 1 : 2, {c});
    const Update how = builder_->contraction();
    const Index size = builder_->size();
    if (kind == 0)
      return {nest({{t, zero, q}, {i, zero, n}, {j, zero, m}, {k, zero, size}},
                   {update(how, {load(c, {t, i, j}), load(a, {t, i, k}), matrix(b, k, j)})})};
    if (kind == 1)
      return {nest({{i, zero, n}, {j, zero, m}, {k, zero, number(3)}, {t, zero, number(2)}},
                   {update(how, {load(c, {i, j}), load(a, {i + k, j + t}), load(b, {k, t})})})};
    std::vector<Axis> axes{{i, zero, n}, {j, zero, size}};
    dice_->shuffle(axes);
    const Value left = kind == 2 ? matrix(b, i, j) : builder_->join({load(b, {i}), load(b, {j})});
    return {nest(axes, {update(how, {load(c, {i}), left, load(a, {j})})})};
  }

  Block stencil() {
    const int rank = dice_->pick({1, 1, 2, 2, 2, 2, 3});
    const bool is_periodic = rank < 3 && dice_->chance(20);
    const long reach = !is_periodic && dice_->chance(20) ? 2 : 1;
    std::vector<Axis> axes{{i, zero, n}, {j, zero, m}, {k, zero, number(5)}};
    axes.resize(rank);
    for (Axis& axis : axes)
      if (!is_periodic) axis = {axis.counter, number(reach), axis.end - reach};
    const bool has_planes = rank < 3 && !is_periodic && dice_->chance(12);
    const std::string u = builder_->variable(rank + (has_planes ? 1 : 0));
    const auto sweep = [&](const std::string& to, const std::string& from) {
      std::vector<Value> leaves;
      for (long count = dice_->between(2, rank == 1 ? 3 : 4); count > 0; --count)
        leaves.push_back(load(from, neighbour(axes, reach, is_periodic)));
      Value target = load(to, counters_of(axes));
      if (has_planes) {
        for (Value& leaf : leaves) leaf.indices.insert(leaf.indices.begin(), plane(t));
        target.indices.insert(target.indices.begin(), plane(t + 1));
      }
      return nest(axes, {update(Set, {target, builder_->join(leaves)})});
    };
    if (has_planes || (!is_periodic && rank < 3 && dice_->chance(25)))
      return {loop(t, {zero, q}, {sweep(u, u)})};
    const std::string v = builder_->variable(rank, {u});
    Block sweeps{sweep(v, u)};
    if (dice_->chance(30)) return sweeps;
    sweeps.push_back(
        dice_->chance(50)
            ? sweep(u, v)
            : nest(axes, {update(Set, {load(u, counters_of(axes)), load(v, counters_of(axes))})}));
    return {loop(t, {zero, q}, sweeps)};
  }

  Block wavefront() {
    const std::string a = builder_->variable(2);
    if (dice_->chance(25))
      return {nest({{i, zero, n}, {j, one, m}}, {recur(load(a, {i, j}), {load(a, {i, j - 1})})}),
              nest({{j, zero, m}, {i, one, n}}, {recur(load(a, {i, j}), {load(a, {i - 1, j})})})};
    std::vector<Value> leaves{load(a, {i - 1, j}), load(a, {i, j - 1})};
    if (dice_->chance(50)) leaves.push_back(load(a, {i - 1, j + dice_->pick({-1, 1})}));
    for (const Index& counter : {i, j})
      if (dice_->chance(25)) leaves.push_back(load(builder_->variable(1), {counter}));
    return {nest({{i, one, n}, {j, one, m}}, {recur(load(a, {i, j}), leaves)})};
  }

  /// Step k of shortest paths or of Gauss-Jordan elimination.
  Block around_pivot(const std::string& a) {
    const auto at = [&](const Index& row, const Index& column) { return load(a, {row, column}); };
    const Update kind = dice_->pick({LeastSum, SubtractProduct});
    const auto row = [&](const Value& factor) {
      return loop(j, {dice_->pick({zero, zero, k, one}), n},
                  {update(kind, {at(i, j), factor, at(k, j)})});
    };
    Block rows{row(at(i, k))};
    if (dice_->chance(40)) {
      const std::string factor = builder_->temporary();
      rows = {let(factor, at(i, k), {row(load(factor))})};
    }
    Block step{loop(i, {zero, n}, rows)};
    if (dice_->chance(40)) step = {loop(i, {zero, k}, rows), loop(i, {k + 1, n}, rows)};
    if (dice_->chance(40))
      step.insert(dice_->chance(50) ? step.begin() : step.end(),
                  loop(j, {zero, n}, {update(Scale, {at(k, j), at(k, k)})}));
    return step;
  }

  /// LU, Cholesky, a triangular solve, or shortest paths.
  Block factorisation() {
    const std::string a = builder_->variable(2);
    const long kind = dice_->below(4);
    const auto at = [&](const Index& row, const Index& column) { return load(a, {row, column}); };
    if (kind == 0) return {loop(k, {zero, n}, around_pivot(a))};
    if (kind == 1) {
      const std::string b = builder_->variable(2, {a});
      const bool is_backward = dice_->chance(35);
      Statement solve = nest(
          {{i, zero, n}, {j, zero, m}},
          {loop(k, is_backward ? std::vector{i + 1, n} : std::vector{zero, i},
                {update(SubtractProduct, {load(b, {i, j}), matrix(a, i, k), load(b, {k, j})})}),
           update(Scale, {load(b, {i, j}), at(i, i)})});
      solve.step = is_backward ? -1 : 1;
      return {solve};
    }
    const Statement pivot = update(Scale, {at(i, k), at(k, k)});
    const Statement rest =
        loop(j, {k + 1, kind == 2 ? builder_->size() : i + 1},
             {update(SubtractProduct, {at(i, j), at(i, k), kind == 2 ? at(k, j) : at(j, k)})});
    return {loop(k, {zero, n},
                 kind == 2 && dice_->chance(50)
                     ? Block{loop(i, {k + 1, n}, {pivot, rest})}
                     : Block{loop(i, {k + 1, n}, {pivot}), loop(i, {k + 1, n}, {rest})})};
  }

  /// Many small recurrences: in place, through a scalar, or through a scratch array.
  Block batch() {
    const long kind = dice_->below(3);
    const std::string a = builder_->variable(kind == 0 ? 3 : 2);
    if (const Index width = dice_->pick({m, number(6)}); kind == 0)
      return {nest({{t, zero, n}, {i, one, q}, {j, one, width}},
                   {recur(load(a, {t, i, j}), {load(a, {t, i - 1, j}), load(a, {t, i, j - 1})})})};
    const std::string w = builder_->variable(kind == 1 ? 0 : 1);
    const Value own = load(a, {i, j});
    if (kind == 1)
      return {
          loop(i, {zero, n},
               {update(Set, {load(w), {}}),
                loop(j, {zero, m}, {update(Relax, {load(w), own}), update(Set, {own, load(w)})})})};
    Statement back = loop(j, {zero, m}, {recur(own, {load(w, {j}), load(w, {j + 1})})});
    back.step = dice_->pick({1, -1});
    return {loop(i, {zero, n},
                 {update(Set, {load(w, {zero}), {}}),
                  loop(j, {zero, m}, {recur(load(w, {j + 1}), {own, load(w, {j})})}), back})};
  }

  /// Into a scalar, into rows or columns, or into a histogram.
  Block reduction() {
    std::vector<Axis> axes{{i, zero, n}, {j, zero, dice_->pick({m, m, i + 1})}};
    axes.resize(dice_->pick({1, 2, 2}));
    const int rank = static_cast<int>(axes.size());
    const std::string a = builder_->variable(rank);
    const Value own = load(a, counters_of(axes));
    Block body;
    if (dice_->chance(50))
      body.push_back(recur(own, {load(builder_->variable(rank, {a}), counters_of(axes))}));
    for (long count = dice_->pick({1, 1, 2}); count > 0; --count) {
      std::vector<Index> place;
      if (dice_->chance(55))
        place = {rank == 2 && dice_->chance(70) ? dice_->pick({i, j})
                 : dice_->chance(60)            ? builder_->lookup(axes.back().counter)
                                                : combine(Index::Op::Modulo, i, number(4))};
      const std::string total = builder_->variable(static_cast<int>(place.size()), {a});
      body.push_back(update(builder_->reduction(), {load(total, place), own}));
    }
    return {nest(axes, body)};
  }

  /// Subscripts or bounds that are data.
  Block gather() {
    const std::string y = builder_->variable(1);
    const std::string x = builder_->variable(1, {y});
    const Index first = builder_->lookup(i);
    if (dice_->chance(50))
      return {loop(
          i, {zero, n},
          {recur(load(y, {i}), {load(x, {dice_->chance(30) ? builder_->lookup(first) : first})})})};
    Index end = first;
    end.operands = {i + 1};
    const Value term = load(x, {builder_->lookup(k)});
    return {nest({{i, zero, n}, {k, first, end}},
                 {update(builder_->reduction(), {load(y, {i}), term})})};
  }

 private:
  using enum Update;

  Index any_size() { return named(dice_->pick({"n", "m", "q"})); }

  /// Bounds the second or the third of `axes` by an earlier one, from above or from below.
  void cut_to_triangle(std::vector<Axis>& axes) {
    const long inner = dice_->between(1, 2);
    const Index bound = axes[dice_->below(inner)].counter + dice_->pick({0, 1});
    (dice_->chance(60) ? axes[inner].end : axes[inner].first) = bound;
  }

  static Index plane(const Index& time) { return combine(Index::Op::Modulo, time, number(2)); }

  Value matrix(const std::string& name, const Index& row, const Index& column) {
    return dice_->chance(75) ? load(name, {row, column}) : load(name, {column, row});
  }

  Statement recur(const Value& target, const std::vector<Value>& leaves) {
    const Update how = leaves.size() == 1 ? Relax : dice_->pick({Set, Relax});
    return update(how, {target, builder_->join(leaves)});
  }

  std::vector<Index> neighbour(const std::vector<Axis>& axes, long reach, bool is_periodic) {
    std::vector<Index> subscripts;
    const long moved = dice_->below(axes.size());
    for (const auto [at, axis] : llvm::enumerate(axes)) {
      const bool moves = static_cast<long>(at) == moved || dice_->chance(15);
      const long offset = moves ? dice_->pick({-reach, -1L, 1L, reach}) : 0;
      subscripts.push_back(
          is_periodic && moves
              ? combine(Index::Op::Modulo,
                        (offset < 0 ? axis.counter + axis.end : axis.counter) + offset, axis.end)
              : axis.counter + offset);
    }
    return subscripts;
  }

  // They read as in the programs.
  const Index i = named("i"), j = named("j"), k = named("k"), t = named("t");
  const Index n = named("n"), m = named("m"), q = named("q");
  const Index zero = number(0), one = number(1);

  Builder* builder_;
  Dice* dice_;
};

}  // namespace

Block known_shape(Builder& builder) {
  Shapes shapes(builder);
  return std::invoke(
      builder.dice().pick({&Shapes::product, &Shapes::product, &Shapes::other_contraction,
                           &Shapes::stencil, &Shapes::stencil, &Shapes::wavefront,
                           &Shapes::factorisation, &Shapes::factorisation, &Shapes::batch,
                           &Shapes::reduction, &Shapes::reduction, &Shapes::gather}),
      shapes);
}

}  // namespace toroid::random

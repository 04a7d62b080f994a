#include "model/delinearise.h"

#include <algorithm>
#include <utility>

namespace toroid {
namespace {

/// A smaller constant factor is a stride of the loop, as in a[2 * i], and not the length of a row.
constexpr std::int64_t kMinConstantRow = 8;

/// A product of row lengths, as sorted positions in Splitter::lengths_.
using Stride = std::vector<std::size_t>;

struct LongerFirst {
  bool operator()(const Stride& left, const Stride& right) const {
    return left.size() != right.size() ? left.size() > right.size() : left < right;
  }
};

/// `scale * value * stride`
struct Term {
  std::int64_t scale;
  ExprPtr value;
  Stride stride;
};

ExprPtr without_widening(ExprPtr expr) {
  while (expr->op == Op::Cast && is_integer(expr->operands[0]->type) &&
         size_in_bytes(expr->type) > size_in_bytes(expr->operands[0]->type))
    expr = expr->operands[0];
  return expr;
}

/// Splits the subscripts of one dimension of one variable.
class Splitter {
 public:
  Splitter(const std::set<std::int64_t>& changing, const std::vector<ExprPtr>& subscripts)
      : changing_(&changing) {
    for (const ExprPtr& subscript : subscripts) terms(subscript);
    if (lengths_.empty()) find_constant_row(subscripts);
    for (const ExprPtr& subscript : subscripts)
      for (const Term& term : terms(subscript)) strides_.insert(term.stride);
  }

  [[nodiscard]] bool is_flattened() const { return !lengths_.empty(); }
  [[nodiscard]] bool may_wrap() const { return may_wrap_; }

  [[nodiscard]] std::vector<Dimension> dimensions(const Dimension& flat) const {
    std::vector<Dimension> result;
    for (const Stride& stride : strides_) {
      ExprPtr bytes = flat.stride;
      for (const std::size_t length : stride) {
        const ExprPtr factor = cast(Type::Int64, lengths_[length]);
        bytes = bytes->op == Op::Integer && factor->op == Op::Integer
                    ? integer(bytes->id * factor->id)
                    : make(Op::Multiply, Type::Int64, {factor, bytes});
      }
      result.push_back({bytes, {}, {}});
    }
    result.back().pointer_offset = flat.pointer_offset;
    return result;
  }

  std::vector<ExprPtr> split(const ExprPtr& subscript) {
    std::vector<Term> all = terms(subscript);
    for (Term& term : all) carry(term, all);
    std::vector<ExprPtr> result;
    for (const Stride& stride : strides_) {
      ExprPtr sum = integer(0);
      for (const Term& term : all) {
        if (term.stride != stride) continue;
        const ExprPtr value = cast(Type::Int64, term.value);
        sum = add_indices(sum, term.scale == 1
                                   ? value
                                   : make(Op::Multiply, Type::Int64, {integer(term.scale), value}));
      }
      result.push_back(sum);
    }
    return result;
  }

 private:
  [[nodiscard]] bool varies(const ExprPtr& expr) const { return loads_any(expr, *changing_); }

  [[nodiscard]] std::size_t position_of(const ExprPtr& length) const {
    const ExprPtr plain = without_widening(length);
    return std::ranges::find_if(lengths_,
                                [&](const ExprPtr& known) { return same(known, plain); }) -
           lengths_.begin();
  }

  /// A constant is a row length only if every subscript that varies is multiplied by it.
  void find_constant_row(const std::vector<ExprPtr>& subscripts) {
    std::int64_t row = 0;
    for (const ExprPtr& subscript : subscripts) {
      std::int64_t largest = 0;
      for (const Term& term : terms(subscript))
        if (varies(term.value)) largest = std::max(largest, term.scale);
      if (varies(subscript) && (largest < kMinConstantRow || (row != 0 && largest != row))) return;
      row = std::max(row, largest);
    }
    if (row != 0) lengths_.push_back(integer(row));
  }

  /// In a[i * n + j + n] the last term means the next row. In a[i * n + n - 1 - j] it does not.
  void carry(Term& term, const std::vector<Term>& all) const {
    const bool counts_up = std::ranges::any_of(all, [&](const Term& other) {
      return other.stride == term.stride && other.scale > 0 && varies(other.value);
    });
    if (term.scale > 0 && !counts_up) return;
    Stride longer = term.stride;
    longer.push_back(position_of(term.value));
    std::ranges::sort(longer);
    if (strides_.contains(longer)) term = {term.scale, integer(1), longer};
  }

  std::vector<Term> scaled(const ExprPtr& expr, const ExprPtr& by) {
    std::vector<Term> result = terms(expr);
    std::vector<ExprPtr> factors{by};
    while (!factors.empty()) {
      const ExprPtr factor = without_widening(factors.back());
      factors.pop_back();
      if (factor->op == Op::Multiply) {
        note_width(*factor);
        factors.insert(factors.end(), factor->operands.begin(), factor->operands.end());
        continue;
      }
      const std::size_t position =
          position_of(factor->op == Op::Integer ? integer(factor->id) : factor);
      const bool is_scale = factor->op == Op::Integer && position == lengths_.size();
      if (!is_scale && position == lengths_.size()) lengths_.push_back(factor);
      for (Term& term : result) {
        if (is_scale)
          term.scale *= factor->id;
        else
          term.stride.insert(std::ranges::upper_bound(term.stride, position), position);
      }
    }
    return result;
  }

  void note_width(const Expr& expr) {
    const bool narrows =
        expr.op == Op::Cast && size_in_bytes(expr.type) < size_in_bytes(expr.operands[0]->type);
    const bool from_unsigned = expr.op == Op::Cast && is_unsigned(expr.operands[0]->type);
    may_wrap_ |=
        size_in_bytes(expr.type) < 8 && (is_unsigned(expr.type) || narrows || from_unsigned);
  }

  std::vector<Term> terms(const ExprPtr& expr) {
    const std::vector<ExprPtr>& parts = expr->operands;
    const bool is_sum = expr->op == Op::Add || expr->op == Op::Subtract;
    if (expr->op == Op::Integer) return {{expr->id, integer(1), {}}};
    const bool is_conversion =
        expr->op == Op::Cast && is_integer(parts[0]->type) && size_in_bytes(expr->type) >= 4;
    if (!is_sum && !is_conversion && expr->op != Op::Negate && expr->op != Op::Multiply)
      return {{1, expr, {}}};

    note_width(*expr);
    if (expr->op == Op::Cast) return terms(parts[0]);
    if (expr->op == Op::Negate) return scaled(parts[0], integer(-1));
    if (is_sum) {
      std::vector<Term> result = terms(parts[0]);
      for (const Term& term : scaled(parts[1], integer(expr->op == Op::Add ? 1 : -1)))
        result.push_back(term);
      return result;
    }
    const auto is_length = [&](const ExprPtr& factor, const ExprPtr& other) {
      return !varies(factor) && (varies(other) || position_of(factor) < lengths_.size());
    };
    if (is_length(parts[1], parts[0])) return scaled(parts[0], parts[1]);
    if (is_length(parts[0], parts[1])) return scaled(parts[1], parts[0]);
    return {{1, expr, {}}};
  }

  const std::set<std::int64_t>* changing_;
  std::vector<ExprPtr> lengths_;
  std::set<Stride, LongerFirst> strides_;
  bool may_wrap_ = false;
};

void split_dimension(Program& program, std::int64_t id, int position, Splitter& splitter) {
  Variable& variable = program.variables[id];
  const std::vector<Dimension> parts = splitter.dimensions(variable.dimensions[position]);
  // Fields of an array of structs stay apart. Arrays in one struct lose the extents that kept them
  // so.
  const Expr& stride = *variable.dimensions[position].stride;
  const int bytes = size_in_bytes(variable.type);
  if (position + 1 < variable.rank() || stride.id <= bytes || stride.id < variable.offset + bytes)
    variable.family = 0;
  const auto gap = variable.dimensions.erase(variable.dimensions.begin() + position);
  variable.dimensions.insert(gap, parts.begin(), parts.end());
  variable.has_narrow_index |= splitter.may_wrap();
  map_expressions(program.body, [&](const ExprPtr& root) {
    return rewrite(root, [&](const ExprPtr& node) {
      if (node->op != Op::Load || node->id != id) return node;
      std::vector<ExprPtr> subscripts = node->operands;
      const std::vector<ExprPtr> pieces = splitter.split(subscripts[position]);
      subscripts.insert(subscripts.erase(subscripts.begin() + position), pieces.begin(),
                        pieces.end());
      return make(Op::Load, node->type, subscripts, id);
    });
  });
}

std::vector<ExprPtr> subscripts_of(Block& body, std::int64_t id, int position) {
  std::vector<ExprPtr> subscripts;
  map_expressions(body, [&](const ExprPtr& root) {
    for_each_node(root, [&](const Expr& node) {
      if (node.op == Op::Load && node.id == id) subscripts.push_back(node.operands[position]);
    });
    return root;
  });
  return subscripts;
}

/// `*p` and `s->x` reach their target through a subscript that is always 0.
void drop_dimension(Program& program, std::int64_t id, int position) {
  std::vector<Dimension>& dimensions = program.variables[id].dimensions;
  dimensions.erase(dimensions.begin() + position);
  map_expressions(program.body, [&](const ExprPtr& root) {
    return rewrite(root, [&](const ExprPtr& node) {
      if (node->op != Op::Load || node->id != id) return node;
      std::vector<ExprPtr> subscripts = node->operands;
      subscripts.erase(subscripts.begin() + position);
      return make(Op::Load, node->type, subscripts, id);
    });
  });
}

}  // namespace

void delinearise(Program& program) {
  const std::set<std::int64_t> changing = assigned_in(program.body);
  for (std::int64_t id = 0; std::cmp_less(id, program.variables.size()); ++id) {
    const Variable& variable = program.variables[id];
    for (int position = variable.rank() - 1; position >= 0; --position) {
      const std::vector<ExprPtr> subscripts = subscripts_of(program.body, id, position);
      const bool is_data = std::ranges::any_of(subscripts, [&](const ExprPtr& subscript) {
        return any_node(subscript, [&](const Expr& node) {
          return node.op == Op::Load &&
                 std::ranges::any_of(node.operands, [&](const ExprPtr& inner) {
                   return loads_any(inner, changing);
                 });
        });
      });
      if (!variable.dimensions[position].pointer_offset &&
          std::ranges::all_of(subscripts,
                              [](const ExprPtr& index) { return is_constant(index, 0); })) {
        drop_dimension(program, id, position);
      } else if (Splitter splitter(changing, subscripts);
                 splitter.is_flattened() && !variable.is_temporary() &&
                 !(is_data && variable.dimensions[position].extent)) {
        split_dimension(program, id, position, splitter);
      }
    }
  }
}

}  // namespace toroid

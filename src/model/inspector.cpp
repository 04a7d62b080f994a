#include "model/inspector.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include "model/spans.h"

namespace toroid {
namespace {

using Ids = std::set<std::int64_t>;

Node narrowing(const Location& location, const ExprPtr& extreme, Op beats, const ExprPtr& value) {
  return assignment(
      location, extreme,
      make(Op::Select, Type::Int64, {make(beats, Type::Bool, {value, extreme}), value, extreme}));
}

/// The call site is compiled with the user's flags, which may round it otherwise than a kernel.
bool rounds(const Expr& node) {
  return (!is_integer(node.type) && node.op >= Op::Add && node.op != Op::Select) ||
         (node.op == Op::Call && !is_integer(node.operands.front()->type));
}

void add_branch(Block& block, const Location& location, const ExprPtr& condition, Block body,
                Block otherwise = {}) {
  if (body.empty() && otherwise.empty()) return;
  block.push_back({.kind = Node::Kind::If,
                   .location = location,
                   .condition = condition,
                   .body = std::move(body),
                   .otherwise = std::move(otherwise)});
}

}  // namespace

class Inspection::Slicer {
 public:
  Slicer(const Inspection& inspection, const Program& program)
      : inspection_(&inspection),
        program_(&program),
        changing_(assigned_in(program.body)),
        short_lived_(find_straight_line_scalars(program)),
        counters_(counters_of(program.body)),
        lasting_counters_(find_lasting_counters(program)) {}

  /// The slice grows until it holds the assignments of every scalar that it reads.
  Block run() {
    for (;;) {
      Block body = slice(program_->body, 0);
      for_each_statement(body, [&](const Node& node) { require_known_beforehand(node); });
      const std::size_t known = needed_.size();
      needed_.merge(loaded_in(body));
      if (needed_.size() == known) return body;
    }
  }

 private:
  [[noreturn]] void refuse(const Location& location, const std::string& cause) const {
    throw Refusal{location, subject_ + " is not affine, and depends on " + cause,
                  "compute it in an earlier region, or give the array a constant size"};
  }

  void require_known_beforehand(const Node& node) const {
    for_each_input(node, [&](const ExprPtr& input) {
      for_each_node(input, [&](const Expr& part) {
        if (rounds(part)) refuse(node.location, "floating-point arithmetic");
        if (part.op == Op::Load && !part.operands.empty() &&
            (changing_.contains(part.id) || program_->variables[part.id].is_temporary()))
          refuse(node.location,
                 "'" + program_->variables[part.id].name + "', which the region writes");
      });
    });
  }

  void add_observations(Block& block, const ExprPtr& expr, const Location& location) {
    const std::vector<ExprPtr>& parts = expr->operands;
    if (expr->op == Op::Select || expr->op == Op::And || expr->op == Op::Or) {
      add_observations(block, parts[0], location);
      Block yes;
      Block no;
      add_observations(expr->op == Op::Or ? no : yes, parts[1], location);
      if (expr->op == Op::Select) add_observations(no, parts[2], location);
      add_branch(block, location, parts[0], yes, no);
      return;
    }
    for (const ExprPtr& part : parts) add_observations(block, part, location);
    for (const auto& [site, observation] :
         llvm::make_range(inspection_->observations_.equal_range(expr.get()))) {
      const auto& [least, greatest, array] = inspection_->results_.at(observation.subject);
      block.push_back(narrowing(location, least, Op::Less, observation.value));
      block.push_back(narrowing(location, greatest, Op::Greater, observation.value));
      if (subject_.empty()) subject_ = observation.subject;
    }
  }

  /// The guard comes later, so a check of counters and sizes must still keep `rest` from reading.
  void add_check(Block& kept, const Node& node, const Check& check, llvm::ArrayRef<Node> rest,
                 int depth) {
    add_observations(kept, node.condition, node.location);
    Block passed = slice(check.rest, depth);
    llvm::append_range(passed, slice(rest, depth));
    if (any_node(check.passes, [](const Expr& part) {
          return part.op == Op::Load && llvm::any_of(part.operands, [](const ExprPtr& subscript) {
                   return subscript->op != Op::Integer;
                 });
        }))
      llvm::append_range(kept, passed);
    else
      add_branch(kept, node.location, check.passes, passed);
  }

  Block slice(llvm::ArrayRef<Node> block, int depth) {
    Block kept;
    for (const Node& node : block) {
      if (const std::optional<Check> check = as_check(program_->variables, node)) {
        add_check(kept, node, *check, {&node + 1, block.end()}, depth);
        break;
      }
      for (const ExprPtr& expr : {node.value, node.target})
        if (expr) add_observations(kept, expr, node.location);
      if (node.kind == Node::Kind::For) {
        add_loop(kept, node, depth);
      } else if (node.kind == Node::Kind::If) {
        add_observations(kept, node.condition, node.location);
        add_branch(kept, node.location, node.condition, slice(node.body, depth),
                   slice(node.otherwise, depth));
      } else if (node.target->operands.empty() && needed_.contains(node.target->id)) {
        kept.push_back(node);
      }
    }
    return kept;
  }

  void add_loop(Block& kept, Node loop, int depth) {
    const std::int64_t counter = loop.target->id;
    Block tests;
    add_observations(tests, loop.condition, loop.location);
    Ids moving = assigned_in(loop.body);
    moving.insert(counter);
    if (llvm::any_of(loaded_in(tests), [&](std::int64_t id) { return moving.contains(id); }))
      refuse(loop.location, "the progress of the loop whose condition holds it");
    llvm::append_range(kept, tests);

    loop.body = slice(loop.body, depth + 1);
    const bool iterations_differ =
        (lasting_counters_.contains(counter) && needed_.contains(counter)) ||
        loaded_in(loop.body).contains(counter) || carries_a_value(loop.body, depth);
    if (iterations_differ) {
      kept.push_back(std::move(loop));
    } else if (!loop.body.empty()) {
      kept.push_back(assignment(loop.location, loop.target, loop.value));
      add_branch(kept, loop.location, loop.condition, loop.body);
    }
  }

  /// Whether `body`, inside `depth` other loops, may pass a scalar on to its next iteration.
  [[nodiscard]] bool carries_a_value(const Block& body, int depth) const {
    return llvm::any_of(assigned_in(body), [&](std::int64_t id) {
      return program_->variables[id].private_depth <= depth && !short_lived_.contains(id) &&
             (!counters_.contains(id) || lasting_counters_.contains(id));
    });
  }

  const Inspection* inspection_;
  const Program* program_;
  Ids changing_;
  Ids short_lived_;
  Ids counters_;
  Ids lasting_counters_;
  Ids needed_;
  /// The first one in the text, for messages.
  std::string subject_;
};

Extremes Inspection::observe(const Expr& site, const ExprPtr& value, const std::string& subject,
                             std::optional<std::int64_t> array) {
  const auto extreme = [&](const std::string& which) {
    return make(Op::Outside, Type::Int64, {}, 0,
                "toroid_" + which + "_" + kind_ + std::to_string(results_.size()));
  };
  observations_.insert({&site, {value, subject}});
  return results_.try_emplace(subject, Extremes{extreme("least"), extreme("greatest"), array})
      .first->second;
}

std::vector<Extremes> Inspection::results() const {
  const auto all = llvm::make_second_range(results_);
  return {all.begin(), all.end()};
}

Inspector Inspection::inspector(const Program& program) const {
  return {{program.location, program.variables, Slicer(*this, program).run()}, results()};
}

}  // namespace toroid

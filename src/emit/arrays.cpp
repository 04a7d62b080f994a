#include "emit/arrays.h"

#include <algorithm>

namespace toroid {
namespace {

constexpr std::int64_t kMaxFixedStrideBytes = 128;

}  // namespace

std::vector<int> argument_variables(const Scop& scop) {
  std::set<int> used;
  for (const auto& [variable, users] : users_by_variable(scop, all_statements(scop)))
    if (!scop.variables[variable].is_temporary() && parameter_for(scop, variable) == nullptr)
      used.insert(variable);
  // The guard must see the sizes that a write through a pointer could change.
  const auto add_aliased = [&](const ExprPtr& value) {
    for_each_node(value, [&](const Expr& node) {
      if (node.op == Op::Load && scop.variables[node.id].by_name.empty())
        used.insert(static_cast<int>(node.id));
    });
  };
  for (const int variable : std::set(used))
    for (const Dimension& dimension : scop.variables[variable].dimensions)
      add_aliased(dimension.stride);
  for (const Parameter& parameter : scop.parameters) add_aliased(parameter.value);
  return {used.begin(), used.end()};
}

std::vector<int> stored_variables(const Mapping& mapping, const std::vector<int>& arguments) {
  std::vector<int> stored = arguments;
  const auto store = [&](int position) {
    if (std::ranges::count(stored, position) == 0) stored.push_back(position);
  };
  for (const Phase& phase : mapping.phases)
    for (const auto& [position, users] : users_by_variable(mapping.scop, phase.statements)) {
      const Variable& variable = mapping.scop.variables[position];
      if (variable.view_of) store(*variable.view_of);
      if ((variable.is_temporary() || variable.view_of) && !is_block_private(variable, phase))
        store(position);
    }
  return stored;
}

int table_rank(const Variable& variable) {
  for (int rank = variable.rank(); rank > 0; --rank)
    if (variable.dimensions[rank - 1].pointer_offset && !variable.is_temporary()) return rank;
  return 0;
}

std::vector<std::int64_t> fixed_strides(const Variable& variable) {
  std::vector<std::int64_t> strides(variable.rank());
  const int table = table_rank(variable);
  if (table > 0) strides[table - 1] = 1;
  if (variable.is_temporary()) {
    if (!strides.empty()) strides.back() = 1;
    return strides;
  }
  const int bytes = size_in_bytes(variable.type);
  for (int at = variable.rank() - 1; at >= table; --at) {
    const Expr& stride = *variable.dimensions[at].stride;
    if (stride.op != Op::Integer || stride.id <= 0 || stride.id > kMaxFixedStrideBytes ||
        stride.id % bytes != 0)
      break;
    strides[at] = stride.id / bytes;
  }
  return strides;
}

const Parameter* parameter_for(const Scop& scop, int variable) {
  const auto found = std::ranges::find_if(scop.parameters, [&](const Parameter& parameter) {
    return parameter.value->op == Op::Load && parameter.value->id == variable &&
           parameter.value->operands.empty();
  });
  return found != scop.parameters.end() ? &*found : nullptr;
}

}  // namespace toroid

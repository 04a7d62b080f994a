#include "frontend/place.h"

#include <algorithm>

namespace toroid::frontend {
namespace {

std::string pointer_at(const std::string& address, std::int64_t offset) {
  return "toroid_pointer_at(" + address + ", " + std::to_string(offset) + ")";
}

/// The root and the strides; with `every_offset`, also the field within the last level.
std::string shape_of(const Place& place, bool every_offset) {
  std::string shape = place.local ? std::to_string(*place.local) : place.root;
  for (const Level& level : place.levels) {
    for (const Index& index : level.indices)
      shape += "[" + std::to_string(index.stride->id) + index.stride->text + "]";
    if (every_offset || &level != &place.levels.back()) shape += "+" + std::to_string(level.offset);
  }
  return shape;
}

/// The address of `place` at the call site, leaving out its last index. Requires constant indices.
std::optional<std::string> row_address(const Place& place) {
  if (place.local) return {};
  std::string address = place.root;
  for (const Level& level : place.levels) {
    const bool is_last = &level == &place.levels.back();
    std::int64_t offset = level.offset;
    for (const Index& index : level.indices) {
      if (is_last && &index == &level.indices.back()) break;
      if (index.value->op != Op::Integer || index.stride->op != Op::Integer) return {};
      offset += index.value->id * index.stride->id;
    }
    if (!is_last)
      address = pointer_at(address, offset);
    else
      address = "(long)" + address + (offset == 0 ? "" : " + " + std::to_string(offset));
  }
  return address;
}

bool same_row(const Place& left, const Place& right) {
  if (shape_of(left, true) != shape_of(right, true)) return false;
  for (std::size_t level = 0; level < left.levels.size(); ++level) {
    const std::vector<Index>& indices = left.levels[level].indices;
    const std::size_t count = indices.size() - (level + 1 == left.levels.size() ? 1 : 0);
    for (std::size_t at = 0; at < count; ++at)
      if (!same(indices[at].value, right.levels[level].indices[at].value)) return false;
  }
  return true;
}

/// The difference of the last indices.
ExprPtr steps_between(const Place& left, const Place& right) {
  const ExprPtr& to = left.levels.back().indices.back().value;
  const ExprPtr& from = right.levels.back().indices.back().value;
  return is_constant(from, 0) ? to : make(Op::Subtract, Type::Int64, {to, from});
}

/// Where the pointer that `place` comes from is stored, if `place` is an element of its row.
std::optional<Place> stored_pointer(Place place) {
  const Level& last = place.levels.back();
  if (!place.at_element || place.levels.size() < 2 || last.offset != 0 ||
      last.indices.size() != 1 || last.indices.back().stride->op != Op::Integer)
    return {};
  place.levels.pop_back();
  return place;
}

}  // namespace

Place either(ExprPtr condition, Place yes, Place no) {
  return {.choice = std::make_shared<const Choice>(
              Choice{std::move(condition), std::move(yes), std::move(no)})};
}

Place map_alternatives(const Place& place, llvm::function_ref<Place(const Place&)> change) {
  const Place yes = change(place.choice->yes);
  return either(place.choice->condition, yes, change(place.choice->no));
}

bool all_inputs(const Place& place, llvm::function_ref<bool(const ExprPtr&)> holds) {
  if (place.choice)
    return holds(place.choice->condition) && all_inputs(place.choice->yes, holds) &&
           all_inputs(place.choice->no, holds);
  return (!place.constant || holds(place.constant)) &&
         std::ranges::all_of(place.levels, [&](const Level& level) {
           return std::ranges::all_of(level.indices, holds, &Index::value);
         });
}

Place member(Place object, std::int64_t offset, const std::string& name) {
  if (object.choice)
    return map_alternatives(object, [&](const Place& one) { return member(one, offset, name); });
  object.levels.back().offset += offset;
  // The members of the standard library say nothing to a reader.
  if (!name.empty() && name.front() != '_') object.name += (object.name.empty() ? "" : "_") + name;
  object.at_element = false;
  object.variable.clear();
  return object;
}

Place first_element(Place array, ExprPtr stride, std::optional<std::int64_t> extent) {
  array.levels.back().indices.push_back({integer(0), std::move(stride), extent});
  if (!array.typed.empty()) array.typed += "[0]";
  array.at_element = true;
  array.variable.clear();
  return array;
}

Place pointee(const Place& pointer, ExprPtr stride) {
  Place target{.name = pointer.name, .typed = pointer.typed};
  const Level& first = pointer.levels.front();
  if (!pointer.variable.empty()) {
    target.root = pointer.variable;
  } else if (pointer.levels.size() == 1 &&
             std::ranges::all_of(first.indices, &Index::is_implicit)) {
    target.root = pointer_at(pointer.root, first.offset);
  } else {
    target.root = pointer.root;
    target.levels = pointer.levels;
    target.levels.emplace_back();
  }
  target = first_element(target, std::move(stride), {});
  target.levels.back().indices.back().is_implicit = true;
  return target;
}

std::optional<Place> advanced(Place pointer, const ExprPtr& count) {
  if (!pointer.at_element) return is_constant(count, 0) ? std::optional(pointer) : std::nullopt;
  Index& index = pointer.levels.back().indices.back();
  index.value = add_indices(index.value, count);
  index.is_implicit = false;
  return pointer;
}

std::optional<ExprPtr> distance(const Place& left, const Place& right) {
  if (!left.at_element || !right.at_element) return {};
  const Index& to = left.levels.back().indices.back();
  ExprPtr within = steps_between(left, right);
  if (same_row(left, right)) return within;

  const auto to_row = row_address(left);
  const auto from_row = row_address(right);
  if (!to_row || !from_row || to.stride->op != Op::Integer) return {};
  // Both orders share one Outside value, so that `end - begin` and `begin != end` agree.
  const bool is_forward = *from_row < *to_row;
  const auto [low, high] = std::minmax(*from_row, *to_row);
  const ExprPtr apart =
      make(Op::Outside, Type::Int64, {}, 0,
           "((" + high + " - (" + low + ")) / " + std::to_string(to.stride->id) + ")");
  return add_indices(is_forward ? apart : make(Op::Negate, Type::Int64, {apart}), within);
}

Place VariableTable::new_local(const std::string& name, int loop_depth) {
  local_depths_.push_back(loop_depth);
  return {.local = local_count() - 1, .name = name, .live_out = false};
}

Variable VariableTable::describe(const Place& place, Type type, const std::string& shape) {
  Variable variable{.name = names_.fresh(place.name),
                    .type = type,
                    .address = place.root,
                    .offset = place.local ? 0 : place.levels.back().offset,
                    .by_name = place.is_unaliased ? place.variable : "",
                    .live_out = place.live_out};
  if (place.local)
    variable.private_depth = local_depths_.at(*place.local);
  else
    variable.family = families_.try_emplace(shape, families_.size() + 1).first->second;
  for (const Level& level : place.levels) {
    for (const Index& index : level.indices)
      variable.dimensions.push_back({index.stride, index.extent, {}});
    if (&level != &place.levels.back()) variable.dimensions.back().pointer_offset = level.offset;
  }
  return variable;
}

ExprPtr VariableTable::load(const Place& place, Type type) {
  const std::string key = shape_of(place, true) + std::string(spelling(type));
  const auto [entry, is_new] = by_key_.try_emplace(key, variables_->size());
  if (is_new) {
    variables_->push_back(describe(place, type, shape_of(place, false)));
    locals_.push_back(place.local);
  }
  std::vector<ExprPtr> subscripts;
  for (const Level& level : place.levels)
    for (const Index& index : level.indices) subscripts.push_back(index.value);
  return make(Op::Load, type, std::move(subscripts), entry->second);
}

std::optional<ExprPtr> VariableTable::distance_within_row(const Place& left, const Place& right) {
  std::optional<Place> to = stored_pointer(left);
  std::optional<Place> from = stored_pointer(right);
  if (!to || !from || shape_of(*to, false) != shape_of(*from, false)) return {};
  // As in `distance`, both orders share one value.
  const bool is_forward = from->levels.back().offset < to->levels.back().offset;
  if (!is_forward) std::swap(to, from);
  to->name += "_row_end";
  from->name += "_row_begin";
  const std::vector ends{load(*to, Type::Int64), load(*from, Type::Int64)};
  if (!std::ranges::equal(ends[0]->operands, ends[1]->operands, same)) return {};
  for (const ExprPtr& end : ends) (*variables_)[end->id].is_pointer = true;
  const ExprPtr length =
      make(Op::Divide, Type::Int64,
           {make(Op::Subtract, Type::Int64, ends), left.levels.back().indices.back().stride});
  return add_indices(is_forward ? length : make(Op::Negate, Type::Int64, {length}),
                     steps_between(left, right));
}

std::optional<int> VariableTable::local_of(const Expr& load) const { return locals_.at(load.id); }

}  // namespace toroid::frontend

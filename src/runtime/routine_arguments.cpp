#include "runtime/routine_arguments.h"

#include <algorithm>

#include "runtime/guard.h"

namespace toroid::runtime {
namespace {

const toroid_array* array_in(const toroid_argument& argument) {
  return static_cast<const toroid_array*>(const_cast<const void*>(argument.address));
}

/// Throws std::invalid_argument unless the array has all that the region touches of it.
Layout checked_layout(const plan::Array& wanted, const toroid_array* given,
                      const plan::Symbols& sizes, int ranks) {
  if (given == nullptr) throw std::invalid_argument("it is a null pointer");
  const Layout layout = read_layout(given->layout, ranks);
  if (layout.dimensions != wanted.rank())
    throw std::invalid_argument("it has " + std::to_string(layout.dimensions) +
                                " dimensions, but the routine uses " +
                                std::to_string(wanted.rank()));
  // The elements may be structs, of which the routine uses one field.
  const long step = wanted.rank() > wanted.table_rank() ? wanted.strides.back() * wanted.bytes : 0;
  if (given->element_bytes < wanted.offset + wanted.bytes ||
      given->element_bytes % wanted.bytes != 0 || (step != 0 && given->element_bytes != step))
    throw std::invalid_argument("its elements have " + std::to_string(given->element_bytes) +
                                " bytes, but the routine's have " +
                                std::to_string(std::max(step, wanted.offset + wanted.bytes)));
  const plan::Box used = bounding_box(wanted.uncertain ? wanted.valid : wanted.touches, sizes);
  for (int at = 0; !used.empty && at < wanted.rank(); ++at)
    if (intersection(used.sides[at], layout.extents.sides[at]) != used.sides[at])
      throw std::invalid_argument(
          "its dimension " + std::to_string(at) + " has the extent " +
          std::to_string(layout.extents.sides[at].size()) + ", but the routine uses indices " +
          std::to_string(used.sides[at].lo) + " to " + std::to_string(used.sides[at].hi));
  return layout;
}

/// Where the loops do not care about the order of some indices, cyclic layouts are block ones.
void use_symmetries(const plan::Region& plans, const plan::Symbols& sizes,
                    std::map<int, Layout>& layouts) {
  for (const plan::Symmetry& symmetry : plans.symmetries) {
    std::vector<std::pair<Layout*, int>> subscripts;
    for (const auto& [array, subscript] : symmetry.subscripts)
      if (layouts.contains(array)) subscripts.emplace_back(&layouts.at(array), subscript);
    const auto covers_all = [&](const plan::Piece& loop) {
      const plan::Box range = bounding_box(loop, sizes);
      return range.empty ||
             range.sides[0] == subscripts[0].first->extents.sides[subscripts[0].second];
    };
    if (subscripts.size() == symmetry.subscripts.size() &&
        std::ranges::all_of(symmetry.loops, covers_all))
      renumber(subscripts);
  }
}

/// The addresses of the first element and of the end of the last.
std::pair<const char*, const char*> span_of(const Field& field) {
  std::vector<Segment> ends;
  for (const auto end : {&plan::Range::lo, &plan::Range::hi}) {
    std::array<long, TOROID_MAX_RANK> index{};
    for (int at = 0; at < field.layout.dimensions; ++at)
      index[at] = field.storage.box.sides[at].*end;
    append_run(ends, field.storage, field.description, index.data(), 1);
  }
  return {ends.front().address, ends.back().address + ends.back().bytes};
}

void check_overlaps(const plan::Region& plans, const std::map<int, Field>& fields) {
  for (const auto& [written, target] : fields)
    for (const auto& [other, source] : fields) {
      const plan::Array& first = plans.arguments[written];
      const plan::Array& second = plans.arguments[other];
      if (!first.written || first.parameter == second.parameter || target.storage.box.empty ||
          source.storage.box.empty)
        continue;
      if (span_of(target).first < span_of(source).second &&
          span_of(source).first < span_of(target).second)
        throw std::invalid_argument("'" + first.parameter +
                                    "' is written, and shares memory with '" + second.parameter +
                                    "'");
    }
}

template <typename Action>
auto naming(const plan::Array& array, const Action& action) {
  try {
    return action();
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument("'" + array.parameter + "' cannot be used: " + problem.what());
  }
}

}  // namespace

std::vector<Claim> claims_of(const toroid_region& region, const plan::Region& plans,
                             const long* sizes, const toroid_argument* arguments) {
  std::vector<Claim> claims{{"the routine that they call", {static_cast<long>(region.identifier)}}};
  for (std::size_t at = 0; at < plans.sizes.size(); ++at)
    claims.push_back({"the size '" + plans.sizes[at] + "'", {sizes[at]}});
  for (std::size_t at = 0; at < plans.arguments.size(); ++at) {
    const toroid_array* given = array_in(arguments[at]);
    if (!plans.arguments[at].parameter.empty())
      claims.push_back({"the layout of '" + plans.arguments[at].parameter + "'",
                        given != nullptr ? layout_numbers(*given) : std::vector<long>{}});
  }
  return claims;
}

RoutineArguments read_arguments(const plan::Region& plans, const long* sizes,
                                const toroid_argument* arguments, const Network& network) {
  RoutineArguments read{.storage = std::vector<Storage>(plans.arguments.size())};
  std::copy_n(sizes, plans.sizes.size(), &read.sizes[0]);
  if (!sizes_are_safe(plans, read.sizes))
    throw std::invalid_argument(
        "the sizes break an assumption of the translation; --explain lists them");

  std::map<int, Layout> layouts;
  std::vector<plan::Box> footprints;
  for (int at = 0; at < std::ssize(plans.arguments); ++at) {
    const plan::Array& array = plans.arguments[at];
    footprints.push_back(array.parameter.empty() ? bounding_box(array.touches, read.sizes)
                                                 : plan::kNoBox);
    if (!array.parameter.empty())
      layouts[at] = naming(array, [&] {
        return checked_layout(array, array_in(arguments[at]), read.sizes, network.size());
      });
  }
  use_symmetries(plans, read.sizes, layouts);
  for (const auto& entry : layouts) {
    const plan::Array& array = plans.arguments[entry.first];
    read.fields[entry.first] = naming(array, [&] {
      return view_field(*array_in(arguments[entry.first]), entry.second, network.rank(),
                        array.offset, array.bytes);
    });
  }
  check_overlaps(plans, read.fields);

  if (!view_arguments(plans, read.sizes, footprints, arguments, read.storage))
    throw std::invalid_argument("a variable that the routine writes shares memory with another");
  for (int at = 0; at < std::ssize(plans.arguments); ++at)
    if (const plan::Array& array = plans.arguments[at];
        array.parameter.empty() && array.is_array_argument())
      read.fields[at] = {replicated_layout(footprints[at], array.rank(), network.size()), array};
  return read;
}

}  // namespace toroid::runtime

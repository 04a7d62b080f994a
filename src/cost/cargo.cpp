#include "cost/cargo.h"

#include <algorithm>

namespace toroid::cost {
namespace {

using namespace plan;

/// Whether the piece fills `box`, the box around it.
bool is_box(const Piece& piece, const Box& box) {
  if (piece.hidden > 0) return false;
  return std::ranges::all_of(piece.bounds, [&](const std::vector<Constraint>& constraints) {
    return std::ranges::all_of(constraints, [&](const Constraint& constraint) {
      return std::ranges::all_of(constraint.coordinates, [&](const Term& term) {
        return box.sides[term.position].size() == 1;
      });
    });
  });
}

/// The points in any of `boxes`, counting the sides from `side` up to `end`. It sweeps along one
/// side, and measures each stretch over which the same boxes are open.
double union_volume(std::vector<const Box*> boxes, int side, int end) {
  if (boxes.empty() || side == end) return boxes.empty() ? 0 : 1;
  const auto start = [&](const Box* box) { return box->sides[side].lo; };
  std::ranges::sort(boxes, {}, start);
  double volume = 0;
  std::vector<const Box*> open;
  auto next = boxes.begin();
  for (long at = start(*next); next != boxes.end() || !open.empty();) {
    for (; next != boxes.end() && start(*next) == at; ++next) open.push_back(*next);
    long until = next != boxes.end() ? start(*next) : kUnbounded + 1;
    for (const Box* box : open) until = std::min(until, box->sides[side].hi + 1);
    volume += static_cast<double>(until - at) * union_volume(open, side + 1, end);
    at = until;
    std::erase_if(open, [&](const Box* box) { return box->sides[side].hi < at; });
  }
  return volume;
}

}  // namespace

void Cargo::add(const Elements& elements, const Symbols& symbols) {
  const Box around = bounding_box(elements.piece, symbols);
  ++effort_;
  if (around.empty) return;
  Part& part = parts_[elements.array];
  const auto take = [&](const Box& box) {
    part.boxes.push_back(box);
    part.hull = hull(part.hull, box);
  };
  const int last = elements.piece.dimensions() - 1;
  if (is_box(elements.piece, around)) {
    take(around);
    return;
  }
  effort_ += around.volume(last + (elements.piece.hidden > 0 ? 1 : 0));
  if (!is_exact_) {
    part.volume += estimate_volume(elements.piece, symbols);
    part.hull = hull(part.hull, around);
    return;
  }
  for_each_run(elements.piece, symbols, [&](const long* first, long length) {
    Box run;
    for (int side = 0; side <= last; ++side)
      run.sides[side] = {first[side], first[side] + (side == last ? length - 1 : 0)};
    take(run);
  });
}

void Cargo::add(const Cargo& other) {
  for (const auto& [array, more] : other.parts_) {
    Part& part = parts_[array];
    part.boxes.insert(part.boxes.end(), more.boxes.begin(), more.boxes.end());
    part.volume += more.volume;
    part.hull = hull(part.hull, more.hull);
  }
}

double Cargo::bytes() const {
  double sum = 0;
  for (const auto& [position, part] : parts_) {
    const Array& array = plan_->arrays[position];
    std::vector<const Box*> boxes;
    boxes.reserve(part.boxes.size());
    for (const Box& box : part.boxes) boxes.push_back(&box);
    sum += static_cast<double>(array.bytes) *
           std::min(union_volume(boxes, 0, array.rank()) + part.volume,
                    part.hull.volume(array.rank()));
  }
  return sum;
}

std::map<int, Box> Cargo::sections() const {
  std::map<int, Box> boxes;
  for (const auto& [array, part] : parts_)
    if (!part.hull.empty) boxes.emplace(array, part.hull);
  return boxes;
}

}  // namespace toroid::cost

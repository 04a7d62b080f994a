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

/// `first` is the first symbol of a block.
double repeats_of(const Piece& piece, int first, const Thinning& thinning) {
  double repeats = 1;
  for (int axis = 0; axis < std::ssize(thinning); ++axis)
    if (thinning[axis] != 1 && is_bounded_by(piece, first + 2 * axis, first + 2 * axis + 2))
      repeats *= thinning[axis];
  return repeats;
}

/// The points in any of `boxes`, counting the sides from `side` up to `end`. It sweeps along one
/// side, and measures each stretch over which the same boxes are open.
double union_volume(std::vector<const Box*> boxes, int side, int end) {
  if (boxes.empty() || side == end) return boxes.empty() ? 0 : 1;
  if (boxes.size() == 1 && side == 0) return boxes.front()->volume(end);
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

void Cargo::add(const Elements& elements, const Symbols& symbols, const Thinning& from,
                const Thinning& to) {
  const Box around = bounding_box(elements.piece, symbols);
  const double blocks = product_of(from) * product_of(to);
  effort_ += blocks;
  if (around.empty) return;
  Part& part = parts_[{elements.array, repeats_of(elements.piece, Symbols::kBlock, from) *
                                           repeats_of(elements.piece, Symbols::kToBlock, to)}];
  if (blocks != 1) {
    Symbols everywhere = symbols;
    for (const int block : {Symbols::kBlock, Symbols::kToBlock}) everywhere.set_block(block, {});
    part.limit = hull(part.limit, bounding_box(elements.piece, everywhere));
  }
  const auto take = [&](const Box& box) {
    part.boxes.push_back(box);
    part.hull = hull(part.hull, box);
  };
  const int last = elements.piece.dimensions() - 1;
  if (is_box(elements.piece, around)) {
    take(around);
    return;
  }
  effort_ += blocks * around.volume(last + (elements.piece.hidden > 0 ? 1 : 0));
  if (!is_exact_) {
    fragments_ += blocks * estimate_boxes(elements.piece, symbols);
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
  for (const auto& [key, more] : other.parts_) {
    Part& part = parts_[key];
    part.boxes.insert(part.boxes.end(), more.boxes.begin(), more.boxes.end());
    part.volume += more.volume;
    part.hull = hull(part.hull, more.hull);
    part.limit = hull(part.limit, more.limit);
  }
}

double Cargo::bytes() const {
  // Samples of different thinning cannot be united. They tend to overlap, so the largest counts.
  std::map<int, double> volumes;
  for (const auto& [key, part] : parts_) {
    const auto& [array, repeats] = key;
    const int rank = plan_->arrays[array].rank();
    std::vector<const Box*> boxes;
    boxes.reserve(part.boxes.size());
    for (const Box& box : part.boxes) boxes.push_back(&box);
    double volume = std::min(union_volume(boxes, 0, rank) + part.volume, part.hull.volume(rank));
    if (repeats != 1) volume = std::min(repeats * volume, part.limit.volume(rank));
    volumes[array] = std::max(volumes[array], volume);
  }
  double sum = 0;
  for (const auto& [array, volume] : volumes)
    sum += volume * static_cast<double>(plan_->arrays[array].bytes);
  return sum;
}

std::map<int, Box> Cargo::sections() const {
  std::map<int, Box> boxes;
  for (const auto& [key, part] : parts_) {
    if (part.hull.empty) continue;
    Box& all = boxes.try_emplace(key.first, kNoBox).first->second;
    all = hull(all, part.hull);
  }
  return boxes;
}

}  // namespace toroid::cost

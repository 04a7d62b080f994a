#include "runtime/selection.h"

#include <algorithm>

namespace toroid::runtime {

// Each side counts one more than it has, so that no run reaches into the next row.
void Selection::add(const plan::Piece& piece, const plan::Symbols& symbols) {
  const auto add_run = [&](const long* index, long length) {
    __int128_t position = 0;
    for (int at = 0; at < rank_; ++at)
      position = position * (box_.sides[at].size() + 1) + (index[at] - box_.sides[at].lo);
    runs_.emplace_back(position, position + length);
  };
  plan::for_each_run(piece, symbols, add_run, box_);
}

void Selection::merge_runs() {
  if (!std::ranges::is_sorted(runs_)) std::ranges::sort(runs_);
  std::size_t kept = 0;
  for (const Run& run : runs_) {
    if (kept > 0 && run.first <= runs_[kept - 1].second)
      runs_[kept - 1].second = std::max(runs_[kept - 1].second, run.second);
    else
      runs_[kept++] = run;
  }
  runs_.resize(kept);
}

void Selection::remove(Selection& other) {
  merge_runs();
  other.merge_runs();
  std::vector<Run> left;
  auto hole = other.runs_.begin();
  for (auto [first, end] : runs_) {
    for (; hole != other.runs_.end() && hole->first < end; ++hole) {
      if (first < hole->first) left.emplace_back(first, hole->first);
      first = std::max(first, hole->second);
      if (first > end) break;
    }
    if (first < end) left.emplace_back(first, end);
  }
  runs_ = std::move(left);
}

void Selection::for_each_run(const plan::RunVisitor& visit) {
  merge_runs();
  std::array<long, TOROID_MAX_RANK> index{};
  for (const auto& [first, end] : runs_) {
    __int128_t position = first;
    for (int at = rank_ - 1; at >= 0; --at) {
      const long side = box_.sides[at].size() + 1;
      const __int128_t outer = at == 0 ? 0 : position / side;
      index[at] = box_.sides[at].lo + static_cast<long>(position - outer * side);
      position = outer;
    }
    visit(index.data(), static_cast<long>(end - first));
  }
}

void Selection::append_to(std::vector<Segment>& segments, const Storage& storage,
                          const plan::Array& array) {
  for_each_run(
      [&](const long* index, long length) { append_run(segments, storage, array, index, length); });
}

}  // namespace toroid::runtime

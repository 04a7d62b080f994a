#include "runtime/area.h"

#include <algorithm>
#include <atomic>

namespace toroid::runtime {
namespace {

/// Enough for a loop with several regions, which passes a few buffers round.
constexpr std::size_t kRememberedCalls = 32;
constexpr long kPage = 4096;

long next_mirror() {
  static std::atomic<long> count = 0;
  return ++count;
}

/// A later call often reaches a little further, into a border. Room costs no memory until it is
/// used.
Interval with_room(Interval used) {
  const long room = used.size() / 4 + kPage;
  return {(used.begin - room) / kPage * kPage, used.end + room};
}

}  // namespace

Area::Area(Interval used, int ranks)
    : mirror_(next_mirror()),
      used_(used),
      extent_(with_room(used)),
      custody_(std::make_shared<const Custody>(Custody{{}, std::vector<ByteSet>(ranks)})) {}

bool Area::grow(Interval range) {
  if (extent_.contains(range)) used_ = hull(used_, range);
  return extent_.contains(range);
}

void Area::become(Custody custody) {
  if (custody == *custody_) return;
  const auto known = std::ranges::find_if(
      recent_, [&](const Transition& step) { return *step.before == custody; });
  custody_ =
      known != recent_.end() ? known->before : std::make_shared<const Custody>(std::move(custody));
}

Chore Area::chore_with(std::vector<Move> moves) const {
  Chore chore{mirror_, extent_, std::move(moves)};
  for (const ByteSet& held : custody_->held) chore.held_bytes.push_back(held.size());
  return chore;
}

Chore Area::hand_out(const Signature& signature, const std::function<Usage()>& usage) {
  const auto known = std::ranges::find_if(recent_, [&](const Transition& step) {
    return step.before == custody_ && step.signature == signature;
  });
  if (known != recent_.end()) {
    custody_ = known->after;
    return known->chore;
  }
  const State before = custody_;
  Custody after = *before;
  std::vector<Move> moves = runtime::hand_out(after, usage());
  become(std::move(after));
  if (recent_.size() == kRememberedCalls) recent_.pop_front();
  return recent_.emplace_back(Transition{signature, before, custody_, chore_with(std::move(moves))})
      .chore;
}

std::optional<Chore> Area::take_back(Interval range, bool writes) {
  if (!range.overlaps(used_) || (!writes && (custody_->away & ByteSet({range})).empty())) return {};
  Custody after = *custody_;
  std::vector<Move> moves = runtime::take_back(after, range, writes);
  become(std::move(after));
  return moves.empty() ? std::nullopt : std::optional(chore_with(std::move(moves)));
}

std::optional<Chore> Area::give_up(bool brings_home) {
  if (recent_.empty()) return {};
  Custody last = *custody_;
  return Chore{mirror_, extent_,
               brings_home ? runtime::take_back(last, used_, false) : std::vector<Move>{}};
}

}  // namespace toroid::runtime

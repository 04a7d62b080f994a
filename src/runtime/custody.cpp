#include "runtime/custody.h"

namespace toroid::runtime {
namespace {

/// Takes each byte of `wanted` from the first rank that holds it.
void collect(const Custody& custody, ByteSet wanted, int to, Move::Kind kind,
             std::vector<Move>& moves) {
  for (int from = to == 0 ? 1 : 0; from < std::ssize(custody.held) && !wanted.empty(); ++from)
    if (const ByteSet found = wanted & custody.held[from]; !found.empty()) {
      moves.push_back({kind, from, to, found.stripes()});
      wanted = wanted - found;
    }
}

}  // namespace

std::vector<Move> hand_out(Custody& custody, const Usage& usage) {
  std::vector<Move> moves;
  collect(custody, usage.reads.front() & custody.away, 0, Move::Kind::Entry, moves);
  const ByteSet computed = custody.away | custody.held.front();
  for (int rank = 1; rank < std::ssize(usage.reads); ++rank) {
    const ByteSet lacking = usage.reads[rank] - custody.held[rank];
    collect(custody, lacking & computed, rank, Move::Kind::Entry, moves);
    if (const ByteSet fresh = lacking - computed; !fresh.empty())
      moves.push_back({Move::Kind::Entry, 0, rank, fresh.stripes()});
  }

  const ByteSet written = ByteSet::united(usage.results);
  custody.away = ((custody.away - usage.reads.front()) | written) - usage.results.front();
  for (int rank = 0; rank < std::ssize(custody.held); ++rank) {
    ByteSet& held = custody.held[rank];
    const bool takes_part = rank < std::ssize(usage.reads);
    if (takes_part && rank != 0) held = held | usage.reads[rank];
    held = held - written;
    if (takes_part) held = held | usage.results[rank];
  }
  return moves;
}

std::vector<Move> take_back(Custody& custody, Interval range, bool writes) {
  const ByteSet touched({range});
  std::vector<Move> moves;
  collect(custody, touched & custody.away, 0, Move::Kind::Exit, moves);
  custody.away = custody.away - touched;
  for (ByteSet& held : custody.held)
    if (writes) held = held - touched;
  return moves;
}

}  // namespace toroid::runtime

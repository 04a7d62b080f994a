#include "cost/samples.h"

#include <cmath>
#include <set>
#include <utility>

#include "plan/shared_line.h"

namespace toroid::cost {
namespace {

using namespace plan;

constexpr long kPartners = 8;
/// Of the blocks that one rank has along a cyclic axis.
constexpr long kRounds = 3;

struct CellSample {
  /// Each with the number of ranks that its owner stands for.
  std::vector<std::pair<Cell, double>> cells;
  Thinning thinning = kNoThinning;
};

/// `most` shared out among `axes` factors.
long share_of(long most, std::size_t axes) {
  return std::lround(
      std::ceil(std::pow(most, 1.0 / static_cast<double>(std::max<std::size_t>(1, axes)))));
}

/// The cells along one axis from the first to the last for which `matches` may hold.
Range matching_range(const Placement::Axis& axis, const Matcher& matches) {
  const long count = axis.cuts.count();
  const auto has_match = [&](Range cells) {
    Box box;
    box.empty = (box.sides[axis.side] = axis.cuts.span(cells)).empty();
    return !box.empty && matches(box);
  };
  const auto first_where = [&](const auto& holds) {
    Range open{0, count};
    while (open.lo < open.hi)
      if (const long middle = (open.lo + open.hi) / 2; holds(middle))
        open.hi = middle;
      else
        open.lo = middle + 1;
    return open.lo;
  };
  return {first_where([&](long cell) { return has_match({0, cell}); }),
          first_where([&](long cell) { return !has_match({cell, count - 1}); }) - 1};
}

/// Where many cells match, takes some of the ranks along each axis, and some of each one's rounds.
CellSample sample_cells(const Placement& placement, const Matcher& matches, long most) {
  CellSample sample;
  if (const auto few = placement.find_few_cells(matches, 2 * most)) {
    for (const Cell& cell : *few) sample.cells.emplace_back(cell, 1);
    return sample;
  }
  sample.cells = {{Cell{}, 1}};
  for (std::size_t axis = 0; axis < placement.axes.size(); ++axis) {
    const Range range = matching_range(placement.axes[axis], matches);
    if (range.empty()) return {};
    const long period = std::min(range.size(), placement.period(axis));
    const std::vector<Pick> rounds = pick({0, range.size() / period - 1}, kRounds);
    sample.thinning.at(placement.axes[axis].side) =
        static_cast<double>(range.size()) / static_cast<double>(period * std::ssize(rounds));
    for (auto [cell, ranks] : std::exchange(sample.cells, {}))
      for (const auto& [place, share] :
           pick({0, period - 1}, share_of(most, placement.axes.size())))
        for (const Pick& round : rounds) {
          cell[axis] = range.lo + place + period * round.first;
          sample.cells.emplace_back(cell, ranks * share);
        }
  }
  std::erase_if(sample.cells, [&](const auto& entry) {
    const Box block = placement.block(entry.first);
    return block.empty || !matches(block);
  });
  return sample;
}

void add_transfers(std::vector<Transfer>& sample, const Folding& folding, int phase,
                   const std::vector<Elements>& list, Symbols symbols, long most,
                   const std::optional<Box>& step) {
  if (list.empty()) return;
  const Placement& sources = folding.placement(phase);
  const CellSample senders =
      sample_cells(sources, has_something_of(list, symbols, step.value_or(Box{})), most);
  std::set<int> readers;
  for (const Elements& elements : list) readers.insert(elements.to);

  std::map<std::tuple<int, int, Cell>, Transfer> transfers;
  for (const auto& [source, sender_share] : senders.cells)
    for (const int reader : readers) {
      const Placement& targets = folding.placement(reader);
      symbols.set_block(Symbols::kBlock, intersection(sources.block(source), step.value_or(Box{})));
      const auto is_read = [&](const Elements& elements) {
        return elements.to == reader && !bounding_box(elements.piece, symbols).empty;
      };
      const Matcher reads = [&](const Box& block) {
        symbols.set_block(Symbols::kToBlock, block);
        return std::ranges::any_of(list, is_read);
      };
      const CellSample receivers = sample_cells(targets, reads, kPartners);
      for (const auto& [target, share] : receivers.cells) {
        symbols.set_block(Symbols::kToBlock, targets.block(target));
        const std::vector<int> owners = targets.owners(target);
        for (const auto& [copy, copies] : pick({0, std::ssize(owners) - 1}, kPartners)) {
          const int to = owners[copy];
          const int from = sources.owner(source, to);
          if (from == to) continue;
          Transfer& transfer = transfers
                                   .try_emplace({from, to, step ? source : Cell{}},
                                                Transfer{from, to, Cargo(folding.plan(), false)})
                                   .first->second;
          const Thinning& own = step ? kNoThinning : senders.thinning;
          transfer.senders = sender_share;
          transfer.messages = share * copies * (step ? product_of(senders.thinning) : 1);
          transfer.pairs += product_of(own) * product_of(receivers.thinning);
          for (const Elements& elements : list) {
            if (!is_read(elements)) continue;
            transfer.cargo.add(elements, symbols, own, receivers.thinning);
            transfer.is_shared = transfer.is_shared && !step && is_simple(sources) &&
                                 is_simple(targets) &&
                                 shared_dimensions(elements.piece, targets) != 0;
          }
        }
      }
    }
  for (auto& [route, transfer] : transfers) sample.push_back(std::move(transfer));
}

}  // namespace

std::vector<Pick> pick(Range range, long most) {
  constexpr double kGolden = 0.6180339887;
  const long count = std::min(range.size(), most);
  std::vector<Pick> picks;
  for (long at = 0; at < count; ++at) {
    const Range stretch = even_part(range, at, count);
    const auto length = static_cast<double>(stretch.size());
    const double share = std::fmod(static_cast<double>(at + 1) * kGolden, 1);
    picks.emplace_back(stretch.lo + static_cast<long>(share * length), length);
  }
  return picks;
}

std::vector<Pick> pick_ranks(Grid grid, long most) {
  if (grid.size() <= most) return pick({0, grid.size() - 1}, most);
  const std::array sides{grid.rows, grid.columns, grid.layers};
  const long each = std::max(1L, share_of(most, sides.size() - std::ranges::count(sides, 1)) - 1);
  const auto places = [&](int side) {
    std::vector<Pick> all = pick({1, side - 1}, each);
    all.emplace(all.begin(), 0, 1);
    return all;
  };
  std::vector<Pick> ranks;
  for (const Pick& layer : places(grid.layers))
    for (const Pick& row : places(grid.rows))
      for (const Pick& column : places(grid.columns))
        ranks.emplace_back(grid.rank_at({row.first, column.first, layer.first}),
                           row.second * column.second * layer.second);
  return ranks;
}

BlockSample sample_blocks(const Folding& folding, int phase, int rank, long most) {
  if (folding.grid().size() == 1) return {{Box{}}};
  const Placement& placement = folding.placement(phase);
  BlockSample sample;
  std::vector<Cell> cells = placement.first_cells_of(rank);
  for (std::size_t axis = 0; axis < placement.axes.size(); ++axis) {
    const long period = placement.period(axis);
    const long count = placement.axes[axis].cuts.count();
    for (Cell cell : std::exchange(cells, {})) {
      const long first = cell[axis];
      const long rounds = (count - first + period - 1) / period;
      const long taken = std::min(rounds, share_of(most, placement.axes.size()));
      for (long at = 0; at < taken; ++at) {
        cell[axis] = first + period * ((2 * at + 1) * rounds / (2 * taken));
        cells.push_back(cell);
        sample.thinning.at(placement.axes[axis].side) =
            static_cast<double>(rounds) / static_cast<double>(taken);
      }
    }
  }
  for (const Cell& cell : cells)
    if (const Box block = placement.block(cell); !block.empty) sample.blocks.push_back(block);
  return sample;
}

double dealt_blocks(const Placement& placement) {
  double blocks = 1;
  for (const Placement::Axis& axis : placement.axes)
    blocks *= static_cast<double>(axis.cuts.count());
  return blocks > placement.seating.grid().size() ? blocks : 0;
}

Matcher has_something_of(const std::vector<Elements>& list, const Symbols& symbols,
                         const Box& step) {
  Symbols to_anyone = symbols;
  to_anyone.set_block(Symbols::kToBlock, {});
  return [&list, aimed = to_anyone, step](const Box& block) mutable {
    const Box from = intersection(block, step);
    aimed.set_block(Symbols::kBlock, from);
    return !from.empty && std::ranges::any_of(list, [&](const Elements& elements) {
      return !bounding_box(elements.piece, aimed).empty;
    });
  };
}

std::vector<Transfer> sample_transfers(const Folding& folding, int phase,
                                       const std::vector<Elements>& list, const Symbols& symbols,
                                       long most, const std::optional<Box>& step) {
  const auto has_few_senders = [&](const std::vector<Elements>& some) {
    return folding.placement(phase)
        .find_few_cells(has_something_of(some, symbols, step.value_or(Box{})), 2 * most)
        .has_value();
  };
  std::vector<Transfer> sample;
  if (has_few_senders(list)) {
    add_transfers(sample, folding, phase, list, symbols, most, step);
    return sample;
  }
  // A sample of all senders would miss the one that has a pivot row.
  std::array<std::vector<Elements>, 2> parts;
  for (const Elements& elements : list)
    parts.at(has_few_senders({elements}) ? 1 : 0).push_back(elements);
  for (const std::vector<Elements>& part : parts)
    add_transfers(sample, folding, phase, part, symbols, most, step);
  return sample;
}

}  // namespace toroid::cost

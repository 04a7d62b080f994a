#include "emit/lanes.h"

#include <utility>

namespace toroid {
namespace {

constexpr llvm::StringLiteral kLanes = R"(
enum { toroid_width = 4 * TOROID_VECTOR_BYTES / sizeof($type) };
const long toroid_first = $first, toroid_last = $last;
long toroid_next = toroid_first;
if (toroid_last - toroid_first >= 2 * toroid_width) {
  $type toroid_lanes[toroid_width];
  for (long toroid_lane = 0; toroid_lane < toroid_width; ++toroid_lane) toroid_lanes[toroid_lane] = $identity;
  for (; toroid_next + toroid_width - 1 <= toroid_last; toroid_next += toroid_width) {
    TOROID_VECTORISE
    for (long toroid_lane = 0; toroid_lane < toroid_width; ++toroid_lane) {
      const long $counter = toroid_next + toroid_lane;
      const $type toroid_old = toroid_lanes[toroid_lane], toroid_term = $term;
      toroid_lanes[toroid_lane] = $combined;
    }
  }
  for (long toroid_half = toroid_width / 2; toroid_half > 0; toroid_half /= 2) {
    for (long toroid_lane = 0; toroid_lane < toroid_half; ++toroid_lane) {
      const $type toroid_old = toroid_lanes[toroid_lane], toroid_term = toroid_lanes[toroid_lane + toroid_half];
      toroid_lanes[toroid_lane] = $combined;
    }
  }
  const $type toroid_old = $target, toroid_term = toroid_lanes[0];
  if ($is_in_doubt) toroid_next = toroid_first;
  else $target = $folded;
}
for (long $counter = toroid_next; $counter <= toroid_last; ++$counter) $target = $value;
)";

constexpr llvm::StringLiteral kHeldSums = R"(
enum { toroid_width = 8 * TOROID_VECTOR_BYTES / sizeof($type) };
const long toroid_from = $from, toroid_to = $to, toroid_last = $last;
long toroid_next = $first;
for (; toroid_next + toroid_width - 1 <= toroid_last; toroid_next += toroid_width) {
  $type toroid_sums[toroid_width];
  for (long toroid_lane = 0, $j = toroid_next; toroid_lane < toroid_width; ++toroid_lane, ++$j) toroid_sums[toroid_lane] = $target;
  for (long $k = toroid_from; $k <= toroid_to; ++$k) {
    TOROID_INDEPENDENT
    for (long toroid_lane = 0, $j = toroid_next; toroid_lane < toroid_width; ++toroid_lane, ++$j) toroid_sums[toroid_lane] = $held_value;
  }
  for (long toroid_lane = 0, $j = toroid_next; toroid_lane < toroid_width; ++toroid_lane, ++$j) $target = toroid_sums[toroid_lane];
}
for (long $k = toroid_from; $k <= toroid_to && toroid_next <= toroid_last; ++$k) {
  TOROID_INDEPENDENT
  for (long $j = toroid_next; $j <= toroid_last; ++$j) $target = $value;
}
)";

}  // namespace

void print_lane_reduction(Code& code, const Task& task, const StatementPrinter& printer) {
  const Node& update = printer.statement().body.front();
  const Type type = update.target->type;
  const auto& [level, bounds] = *task.box.begin();
  Reduction reduction = task.reduction.value_or(Reduction{});
  const ExprPtr old = make(Op::Literal, type, {}, 0, "toroid_old");
  const ExprPtr term = make(Op::Literal, type, {}, 0, "toroid_term");
  const std::string folded =
      printer.print(reduce_with(printer.statement(), update, reduction, old, term));

  // In a lane, a comparison passes over a NaN just as fmin and fmax do, and it vectorises.
  const bool was_call = std::exchange(reduction.skips_nan, false);
  const std::string identity = printer.print(identity_of(reduction, type));
  const bool is_extremum = reduction.kind >= Reduction::Kind::Minimum;
  const bool is_minimum = reduction.kind == Reduction::Kind::Minimum;
  const std::string wins =
      was_call ? "TOROID_QUIETLY(" +
                     join({std::string(spelling(type)), "toroid_term", is_minimum ? "<" : ">",
                           "toroid_old"}) +
                     ")"
               : std::string(is_minimum ? "__builtin_isless" : "__builtin_isgreater") +
                     "(toroid_term, toroid_old)";
  code.add(kLanes,
           {{"type", std::string(spelling(type))},
            {"first", printer.print(bounds.first)},
            {"last", printer.print(bounds.second)},
            {"counter", printer.counter(level)},
            {"identity", identity},
            {"term", printer.print(reduction.term)},
            {"combined", is_extremum ? wins + " ? toroid_term : toroid_old" : folded},
            {"is_in_doubt", is_extremum ? "toroid_term == 0 || toroid_term == " + identity : "0"},
            {"folded", folded},
            {"target", printer.print(update.target)},
            {"value", printer.print(update.value)}});
}

void print_held_sums(Code& code, const Task& task, const StatementPrinter& printer) {
  const Node& update = printer.statement().body.front();
  const auto& [summed, terms] = *task.box.begin();
  const auto& [along, row] = *task.box.rbegin();
  const ExprPtr held = make(Op::Literal, update.target->type, {}, 0, "toroid_sums[toroid_lane]");
  const ExprPtr held_value = rewrite(update.value, [&](const ExprPtr& node) {
    return same_value(printer.statement(), node, update.target) ? held : node;
  });
  code.add(kHeldSums, {{"type", std::string(spelling(update.target->type))},
                       {"k", printer.counter(summed)},
                       {"j", printer.counter(along)},
                       {"from", printer.print(terms.first)},
                       {"to", printer.print(terms.second)},
                       {"first", printer.print(row.first)},
                       {"last", printer.print(row.second)},
                       {"target", printer.print(update.target)},
                       {"held_value", printer.print(held_value)},
                       {"value", printer.print(update.value)}});
}

}  // namespace toroid

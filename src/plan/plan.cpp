#include "plan/plan.h"

#include <algorithm>
#include <map>

#include "plan/words.h"

namespace toroid::plan {
namespace {

std::vector<long> numbers_in(std::string_view text) {
  std::vector<long> values;
  for (const std::string_view part : split(text, ",")) values.push_back(to_number(part));
  return values;
}

/// `keyword [subject] [flag | key=value]... [set]`
class Line {
 public:
  explicit Line(std::string_view text) {
    const std::size_t bracket = std::min(text.find('['), text.size());
    words_ = split(text.substr(0, bracket), " ");
    set_ = text.substr(bracket);
  }

  [[nodiscard]] std::string_view keyword() const { return words_.at(0); }
  [[nodiscard]] std::string_view subject() const { return words_.at(1); }
  [[nodiscard]] std::string_view set() const { return set_; }
  [[nodiscard]] bool has(std::string_view flag) const {
    return std::find(words_.begin() + 2, words_.end(), flag) != words_.end();
  }

  [[nodiscard]] std::string_view text(const std::string& key) const {
    const auto word = std::ranges::find_if(
        words_, [&](std::string_view other) { return other.starts_with(key + "="); });
    return word == words_.end() ? "" : word->substr(key.size() + 1);
  }

  [[nodiscard]] std::vector<long> numbers(const std::string& key) const {
    return numbers_in(text(key));
  }

  /// Rows end in ';'.
  [[nodiscard]] Matrix matrix(const std::string& key) const {
    Matrix rows;
    for (const std::string_view row : split(text(key), ";")) rows.push_back(numbers_in(row));
    return rows;
  }

  [[nodiscard]] long number(const std::string& key) const {
    return text(key).empty() ? 0 : to_number(text(key));
  }

  [[nodiscard]] std::optional<int> position(const std::string& key) const {
    return text(key).empty() ? std::nullopt : std::optional(static_cast<int>(number(key)));
  }

 private:
  std::vector<std::string_view> words_;
  std::string_view set_;
};

int position_of(const std::vector<Array>& arrays, std::string_view name) {
  const auto found = std::ranges::find(arrays, name, &Array::name);
  if (found == arrays.end())
    throw std::invalid_argument("unknown array '" + std::string(name) + "'");
  return static_cast<int>(found - arrays.begin());
}

Array parse_array(const Line& line, const std::vector<Array>& earlier) {
  const std::string_view whole = line.text("piece_of");
  return {std::string(line.subject()),
          line.number("bytes"),
          line.numbers("strides"),
          line.numbers("pointers"),
          line.number("offset"),
          line.number("family"),
          line.has("written"),
          line.has("temporary"),
          line.has("narrow"),
          line.has("uncertain"),
          line.has("read_ahead"),
          whole.empty() ? std::nullopt : std::optional(position_of(earlier, whole))};
}

Phase parse_phase(const Line& line) {
  static const std::map<std::string_view, Phase::Kind> kinds{{"serial", Phase::Kind::Serial},
                                                             {"parallel", Phase::Kind::Parallel},
                                                             {"pipeline", Phase::Kind::Pipeline},
                                                             {"modular", Phase::Kind::Modular},
                                                             {"home", Phase::Kind::Home}};
  return {kinds.at(line.subject()), static_cast<int>(line.number("kernel")),
          line.numbers("tile"),     line.numbers("replicated"),
          line.position("stepped"), line.position("contiguous"),
          line.position("summed"),  line.has("few_tiles")};
}

/// Each operand has `NAME=KIND` and `NAME.layout=PATTERN;MOVE`.
void add_turn(Plan& plan, const Line& line) {
  static const std::map<std::string_view, Route::Kind> kinds{{"shift", Route::Kind::Shift},
                                                             {"broadcast", Route::Kind::Broadcast},
                                                             {"reduce", Route::Kind::Reduce}};
  Phase& phase = plan.phases.at(to_number(line.subject()));
  Turn turn{
      line.matrix("inverse"), {}, line.has("gathers"), line.has("square"), line.has("copies")};
  for (const Operand& operand : phase.operands) {
    const std::string& name = plan.arrays[operand.array].name;
    const Matrix layout = line.matrix(name + ".layout");
    turn.routes.push_back(
        {kinds.at(line.text(name)), {layout.begin(), layout.end() - 1}, layout.back()});
  }
  phase.turns.push_back(turn);
}

/// A plan that is `like` an earlier one has the same phases, and turns of its own.
Plan start_plan(const Region& region, const Line& line) {
  const std::optional<int> like = line.position("like");
  Plan plan = like ? region.plans.at(*like) : Plan{"", region.arguments, {}};
  plan.strategy = line.subject();
  plan.is_variant = like.has_value();
  plan.is_farm = line.has("farm");
  plan.keeps_folds = line.has("keeps_folds");
  for (Phase& phase : plan.phases) phase.turns.clear();
  return plan;
}

void add_to_phase(Plan& plan, const Line& line, const std::vector<std::string>& sizes) {
  static const std::map<std::string_view, std::vector<Elements> Phase::*> lists{
      {"holds", &Phase::holds}, {"entry", &Phase::entry},     {"exit", &Phase::exit},
      {"sends", &Phase::sends}, {"streams", &Phase::streams}, {"piece", &Phase::pieces}};
  Phase& phase = plan.phases.at(plan.phases.size() - 1);
  if (line.keyword() == "operand") {
    phase.operands.push_back({position_of(plan.arrays, line.subject()),
                              static_cast<int>(line.number("home")), line.numbers("axes"),
                              line.has("result")});
    return;
  }
  if (line.keyword() == "anchor") {
    phase.anchors.push_back({position_of(plan.arrays, line.subject()), line.numbers("axes"),
                             line.has("read"), line.has("written")});
    return;
  }
  if (line.keyword() == "fold") {
    phase.folds.push_back({static_cast<int>(to_number(line.subject())),
                           static_cast<int>(line.number("dimension")), line.number("cyclic")});
    return;
  }
  const Piece piece = parse_piece(line.set(), sizes);
  if (line.keyword() == "work")
    phase.work.push_back(
        {line.number("picoseconds"), line.number("bytes"), line.number("pace"), piece});
  else if (line.keyword() == "extent")
    phase.extent.push_back(piece);
  else if (line.keyword() == "range")
    phase.folds.at(phase.folds.size() - 1).range.push_back(piece);
  else if (line.keyword() == "times")
    phase.times.push_back(piece);
  else
    (phase.*lists.at(line.keyword()))
        .push_back(
            {position_of(plan.arrays, line.subject()), static_cast<int>(line.number("to")), piece});
}

}  // namespace

Region parse_region(std::span<const std::string_view> lines) {
  Region region;
  for (const std::string_view text : lines) {
    const Line line(text);
    const std::string_view keyword = line.keyword();
    std::vector<Array>& arrays =
        region.plans.empty() ? region.arguments : region.plans.back().arrays;
    if (keyword == "size") {
      region.sizes.emplace_back(line.subject());
      region.size_is_unsigned.push_back(line.has("unsigned"));
    } else if (keyword == "unless") {
      region.violations.push_back(parse_piece(line.set(), region.sizes));
    } else if (keyword == "needs_traps_off") {
      region.needs_traps_off = true;
    } else if (keyword == "array") {
      arrays.push_back(parse_array(line, arrays));
    } else if (keyword == "touches" || keyword == "valid") {
      Array& array = arrays[position_of(arrays, line.subject())];
      (keyword == "touches" ? array.touches : array.valid)
          .push_back(parse_piece(line.set(), region.sizes));
    } else if (keyword == "distributed") {
      arrays[position_of(arrays, line.subject())].parameter = line.text("parameter");
    } else if (keyword == "symmetry") {
      region.symmetries.emplace_back();
    } else if (keyword == "subscript") {
      region.symmetries.at(region.symmetries.size() - 1)
          .subscripts.emplace_back(position_of(arrays, line.subject()), line.number("at"));
    } else if (keyword == "loop") {
      region.symmetries.at(region.symmetries.size() - 1)
          .loops.push_back(parse_piece(line.set(), region.sizes));
    } else if (keyword == "plan") {
      region.plans.push_back(start_plan(region, line));
    } else if (keyword == "turn") {
      add_turn(region.plans.at(region.plans.size() - 1), line);
    } else if (keyword == "phase") {
      region.plans.at(region.plans.size() - 1).phases.push_back(parse_phase(line));
    } else {
      add_to_phase(region.plans.at(region.plans.size() - 1), line, region.sizes);
    }
  }
  return region;
}

Box bounding_box(const Set& set, const Symbols& symbols, const Box& within) {
  Box box = kNoBox;
  for (const Piece& piece : set) box = hull(box, bounding_box(piece, symbols, within));
  return box;
}

Box bounding_box(const std::vector<Elements>& list, int array, const Symbols& symbols) {
  Box box = kNoBox;
  for (const Elements& elements : list)
    if (elements.array == array) box = hull(box, bounding_box(elements.piece, symbols));
  return box;
}

}  // namespace toroid::plan

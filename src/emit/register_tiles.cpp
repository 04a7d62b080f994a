#include "emit/register_tiles.h"

#include <algorithm>

#include "local/calls.h"
#include "local/vector_form.h"

namespace toroid {
namespace {

/// A packed operand: x1, x2, ... for rows and y1, y2, ... for columns.
struct Operand {
  std::string name;
  ExprPtr value;
  bool is_row = false;

  [[nodiscard]] std::string type() const { return std::string(spelling(value->type)); }
};

std::string operand_name(std::int64_t local) {
  return (local > 0 ? "toroid_x" : "toroid_y") + std::to_string(std::abs(local));
}

std::vector<Operand> operands_of(const VectorForm& form) {
  std::vector<Operand> operands;
  operands.reserve(form.row_operands.size() + form.column_operands.size());
  for (std::int64_t at = 0; at < std::ssize(form.row_operands); ++at)
    operands.push_back({operand_name(at + 1), form.row_operands[at], true});
  for (std::int64_t at = 0; at < std::ssize(form.column_operands); ++at)
    operands.push_back({operand_name(-at - 1), form.column_operands[at], false});
  return operands;
}

/// A complex number takes two lanes.
Type lane_type(Type type) { return is_complex(type) ? part_type(type) : type; }

std::string vector_type(Type type) {
  std::string name = "vector_" + std::string(spelling(lane_type(type)));
  std::ranges::replace(name, ' ', '_');
  return name;
}

std::string spell_vector(const Expr& expr) {
  std::vector<std::string> parts;
  parts.reserve(expr.operands.size());
  for (const ExprPtr& part : expr.operands) parts.push_back(print_operand(part, spell_vector));
  const std::string type = vector_type(expr.type);
  if (expr.op == Op::Local) return expr.id == 0 ? "sum[row][at]" : operand_name(expr.id) + "_lanes";
  if (expr.op == Op::Multiply && is_complex(expr.type)) {
    if (expr.operands[0]->id < 0) std::swap(parts[0], parts[1]);
    return "TOROID_PAIRS_PRODUCT(" + type + ", " + join(parts) + ")";
  }
  if (expr.op == Op::Cast) return "__builtin_convertvector(" + parts[0] + ", " + type + ")";
  if (expr.op == Op::Select) return "TOROID_VECTOR_SELECT(" + type + ", " + join(parts) + ")";
  if (expr.op == Op::And || expr.op == Op::Or)
    return "(" + join(parts, expr.op == Op::And ? " & " : " | ") + ")";
  if (expr.op == Op::Not) return "~" + parts[0];
  if (expr.op >= Op::MultiplyAdd)
    return multiply_add_macro(expr.op) + "(" + type + ", " + join(parts) + ")";
  if (is_absolute_value(expr))
    return (is_integer(expr.type) ? "TOROID_VECTOR_ABS(" : "TOROID_VECTOR_FABS(") + type + ", " +
           parts[0] + ")";
  if (expr.op != Op::Call) return "";
  std::string text = "__extension__({ ";
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const std::string name =
        "argument" + std::to_string(at) + "_" + std::to_string(node_count(expr.operands[at], 1000));
    text += "const " + join({type, name, "=", parts[at]}, " ") + "; ";
    parts[at] = name + "[toroid_lane]";
  }
  return text + "TOROID_EACH_LANE(" + type + ", __builtin_" + expr.text + "(" + join(parts) +
         ")); })";
}

constexpr llvm::StringLiteral kTile = R"(
/* Adds `terms` terms to a tile of sums, which stay in registers meanwhile. */
TOROID_INLINE void @_of(const int vectors, long terms, $parameters, $type *const *result) {
  enum { lanes = TOROID_VECTOR_BYTES / $lane_bytes };
  $vector_types
  $vector sum[TOROID_TILE_ROWS][TOROID_TILE_VECTORS];
  TOROID_UNROLL
  for (int row = 0; row < TOROID_TILE_ROWS; ++row) {
    TOROID_UNROLL
    for (int at = 0; at < vectors; ++at) sum[row][at] = (($vector *)result[row])[at];
  }
  for (long term = 0; term < terms; ++term) {
    TOROID_UNROLL
    for (int row = 0; row < TOROID_TILE_ROWS; ++row) {
      TOROID_UNROLL
      for (int at = 0; at < vectors; ++at) {
        $loads
        sum[row][at] = $update;
      }
    }
  }$recovery
  TOROID_UNROLL
  for (int row = 0; row < TOROID_TILE_ROWS; ++row) {
    TOROID_UNROLL
    for (int at = 0; at < vectors; ++at) (($vector *)result[row])[at] = sum[row][at];
  }
}

/* A tile at the edge of the result goes through a buffer, padded with copies of its last elements. */
static __attribute__((noinline)) void @(long rows, long columns, long terms, $parameters, $type *const *result) {
  enum { lanes = TOROID_VECTOR_BYTES / $lane_bytes, width = lanes * TOROID_TILE_VECTORS };
  $type edge[TOROID_TILE_ROWS][width];
  $type *tile[TOROID_TILE_ROWS];
  const long vectors = (columns + lanes - 1) / lanes;
  const long in_place = columns % lanes == 0 ? rows : 0;
  for (long row = 0; row < TOROID_TILE_ROWS; ++row) {
    tile[row] = row < in_place ? result[row] : edge[row];
    if (row < in_place) continue;
    for (long at = 0; at < width; ++at) edge[row][at] = result[row][columns - 1];
    __builtin_memcpy(edge[row], result[row], columns * sizeof($type));
  }
  if (vectors == TOROID_TILE_VECTORS) @_of(TOROID_TILE_VECTORS, terms, $arguments, tile);
  else if (vectors == 1) @_of(1, terms, $arguments, tile);
#if TOROID_TILE_VECTORS == 4
  else if (vectors == 2) @_of(2, terms, $arguments, tile);
  else @_of(3, terms, $arguments, tile);
#endif
  for (long row = in_place; row < rows; ++row) __builtin_memcpy(result[row], edge[row], columns * sizeof($type));
}
)";

constexpr llvm::StringLiteral kRecovery = R"(
  /* A tile whose results are in doubt starts again, one element at a time. */
  __typeof__(sum[0][0] != sum[0][0]) doubts = sum[0][0] != sum[0][0];
  long has_doubt = 0;
  TOROID_UNROLL
  for (int row = 0; row < TOROID_TILE_ROWS; ++row) {
    TOROID_UNROLL
    for (int at = 0; at < vectors; ++at) doubts |= $is_in_doubt;
  }
  for (unsigned at = 0; at < sizeof doubts / sizeof doubts[0]; ++at) has_doubt |= doubts[at];
  if (has_doubt) {
    for (long at = 0; at < TOROID_TILE_ROWS * vectors * lanes; ++at) {
      const long row = at % TOROID_TILE_ROWS, column = at / TOROID_TILE_ROWS;
      for (long term = 0; term < terms; ++term) result[row][column] = $update;
    }
    return;
  })";

std::string spell_scalar(const Expr& expr) {
  if (expr.op != Op::Local) return "";
  if (expr.id == 0) return "result[row][column]";
  return operand_name(expr.id) +
         (expr.id > 0 ? "[row * terms + term]" : "[term * TOROID_TILE_VECTORS * lanes + column]");
}

std::string recovery_of(const VectorForm& form) {
  // C recovers an infinity from some complex products that come out as NaN.
  std::string is_in_doubt = "(sum[row][at] != sum[row][at])";
  if (extreme_term(form))
    is_in_doubt += " | (sum[row][at] == 0)";
  else if (!is_complex(form.update->type))
    return "";
  return filled(kRecovery, {{"is_in_doubt", is_in_doubt},
                            {"update", print_expression(form.update, spell_scalar)}});
}

/// For an update that takes the lesser or the greater of two whole vectors, as the processor does:
/// the second, unless the first wins.
std::optional<std::string> spell_pick(const VectorForm& form) {
  const Expr& choice = *form.update;
  if (choice.op != Op::Select || !is_comparison(choice.operands[0]->op) ||
      size_in_bytes(choice.type) != form.lane_bytes ||
      (choice.type != Type::Int32 && !is_float_or_double(choice.type)))
    return {};
  const Expr& test = *choice.operands[0];
  const auto compares = [&](int first, int second) {
    return same(test.operands[0], choice.operands[first]) &&
           same(test.operands[1], choice.operands[second]);
  };
  // Equal integers are the same, but equal zeros may not be.
  const bool is_ordering = test.op == Op::Less || test.op == Op::Greater ||
                           (is_integer(choice.type) && test.op <= Op::GreaterEqual);
  if (!is_ordering || (!compares(1, 2) && !compares(2, 1))) return {};
  const bool takes_lesser = compares(1, 2) == (test.op <= Op::LessEqual);
  return "TOROID_VECTOR_PICK(" +
         join({vector_type(choice.type), takes_lesser ? "min" : "max",
               print_expression(choice.operands[1], spell_vector), takes_lesser ? "<" : ">",
               print_expression(choice.operands[2], spell_vector)}) +
         ")";
}

std::string vector_update(const VectorForm& form) {
  if (const std::optional<std::string> pick = spell_pick(form)) return *pick;
  const ExprPtr term = extreme_term(form);
  if (!term) return print_expression(form.update, spell_vector);
  return "TOROID_VECTOR_EXTREME(" +
         join({vector_type(term->type), comparison_of(*form.update), "sum[row][at]",
               print_expression(term, spell_vector)}) +
         ")";
}

std::string define_tile(Definitions& definitions, const VectorForm& form) {
  std::set<Type> types;
  for_each_node(form.update, [&](const Expr& node) {
    if (node.type != Type::Bool) types.insert(node.type);
  });
  const bool has_pairs = is_complex(form.update->type);
  std::vector<std::string> typedefs;
  typedefs.reserve(types.size());
  for (const Type type : types)
    typedefs.push_back("TOROID_VECTOR_TYPE(" +
                       join({vector_type(type), std::string(spelling(lane_type(type))),
                             has_pairs ? "2 * lanes" : "lanes"}) +
                       ");");

  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  Code loads;
  for (const Operand& operand : operands_of(form)) {
    parameters.push_back("const " + operand.type() + " *" + operand.name);
    arguments.push_back(operand.name);
    const llvm::StringRef row_load =
        has_pairs
            ? "const $type ${name}_lanes = $name[row * terms + term];"
            : "const $vector ${name}_lanes = TOROID_SPLAT($vector, $name[row * terms + term]);";
    loads.add(
        operand.is_row
            ? row_load
            : "const $vector ${name}_lanes = ((const $vector *)$name)[term * TOROID_TILE_VECTORS + "
              "at];",
        {{"type", operand.type()},
         {"vector", vector_type(operand.value->type)},
         {"name", operand.name}});
  }
  Code code;
  code.add(kTile, {{"parameters", join(parameters)},
                   {"arguments", join(arguments)},
                   {"type", std::string(spelling(form.update->type))},
                   {"vector", vector_type(form.update->type)},
                   {"lane_bytes", std::to_string(form.lane_bytes)},
                   {"vector_types", join(typedefs, "\n")},
                   {"loads", llvm::StringRef(loads.text()).trim().str()},
                   {"recovery", recovery_of(form)},
                   {"update", vector_update(form)}});
  return definitions.define("tile", code.text());
}

// $k is the outermost summed loop. A pass takes whole iterations of it.
constexpr llvm::StringLiteral kPasses = R"(
$bounds
const long toroid_width = TOROID_VECTOR_BYTES / $lane_bytes * TOROID_TILE_VECTORS;
const long toroid_inner = $inner;
const long toroid_span = toroid_even_part(toroid_last_$k - toroid_first_$k + 1, TOROID_PASS_TERMS / toroid_inner, 1);
const long toroid_rows = toroid_even_part(toroid_last_$i - toroid_first_$i + 1, TOROID_PASS_ROWS, TOROID_TILE_ROWS);
const long toroid_columns = toroid_even_part(toroid_last_$j - toroid_first_$j + 1, TOROID_PASS_BYTES / ($column_bytes * toroid_span * toroid_inner), toroid_width);
$buffers
for (long toroid_top = toroid_first_$i; toroid_top <= toroid_last_$i; toroid_top += toroid_rows) {
  const long toroid_bottom = toroid_min(toroid_top + toroid_rows - 1, toroid_last_$i);
  for (long toroid_from = toroid_first_$k; toroid_from <= toroid_last_$k; toroid_from += toroid_span) {
    const long toroid_to = toroid_min(toroid_from + toroid_span - 1, toroid_last_$k);
    const long toroid_terms = (toroid_to - toroid_from + 1) * toroid_inner;
    /* Pack the rows; the last one repeats to fill a tile. */
    for (long toroid_row = 0; toroid_row < toroid_round_up(toroid_bottom - toroid_top + 1, TOROID_TILE_ROWS); ++toroid_row) {
      const long $i = toroid_min(toroid_top + toroid_row, toroid_bottom);
      long toroid_at = toroid_row * toroid_terms;
      $open_terms
      $pack_rows
      ++toroid_at;
      $close_terms
    }
    for (long toroid_left = toroid_first_$j; toroid_left <= toroid_last_$j; toroid_left += toroid_columns) {
      const long toroid_right = toroid_min(toroid_left + toroid_columns - 1, toroid_last_$j);
      /* Pack the columns, in panels as wide as a tile. */
      long toroid_term = 0;
      $open_terms
      for (long toroid_column = toroid_left; toroid_column <= toroid_right; toroid_column += toroid_width) {
        const long toroid_start = (toroid_column - toroid_left) * toroid_terms + toroid_term * toroid_width;
        if (toroid_column + toroid_width - 1 <= toroid_right) {
          TOROID_INDEPENDENT
          for (long toroid_lane = 0; toroid_lane < toroid_width; ++toroid_lane) {
            const long $j = toroid_column + toroid_lane, toroid_at = toroid_start + toroid_lane;
            $pack_columns
          }
        } else {
          long toroid_at = toroid_start;
          TOROID_INDEPENDENT
          for (long $j = toroid_column; $j <= toroid_right; ++$j, ++toroid_at) {
            $pack_columns
          }
          /* The last column repeats to fill a vector. */
          for (const long $j = toroid_right; toroid_at % (toroid_width / TOROID_TILE_VECTORS) != 0; ++toroid_at) {
            $pack_columns
          }
        }
      }
      ++toroid_term;
      $close_terms
      for (long toroid_row = toroid_top; toroid_row <= toroid_bottom; toroid_row += TOROID_TILE_ROWS) {
        for (long $j = toroid_left; $j <= toroid_right; $j += toroid_width) {
          $type *toroid_result[TOROID_TILE_ROWS];
          for (long toroid_at = 0; toroid_at < TOROID_TILE_ROWS; ++toroid_at) {
            const long $i = toroid_min(toroid_row + toroid_at, toroid_bottom);
            toroid_result[toroid_at] = &$target;
            TOROID_PREFETCH_NEXT_TILE(toroid_result[toroid_at], toroid_width);
          }
          $tile(toroid_min(TOROID_TILE_ROWS, toroid_bottom - toroid_row + 1), toroid_min(toroid_width, toroid_right - $j + 1), toroid_terms, $panels, toroid_result);
        }
      }
    }
  }
}
)";

}  // namespace

void print_contraction(Code& code, Definitions& definitions, const Scop& scop, const Task& task,
                       const StatementPrinter& printer, int first_slot) {
  const Contraction contraction = task.contraction.value_or(Contraction{});
  const VectorForm form =
      find_vector_form(scop, printer.statement(), contraction).value_or(VectorForm{});
  std::map<std::string, std::vector<std::string>> lines;
  for (const auto& [level, bounds] : task.box)
    lines["bounds"].push_back("const long toroid_first_" + printer.counter(level) + " = " +
                              printer.print(bounds.first) + ", toroid_last_" +
                              printer.counter(level) + " = " + printer.print(bounds.second) + ";");

  std::string inner = "1";
  for (const int level : contraction.summed) {
    const std::string& counter = printer.counter(level);
    const bool is_outer = level == contraction.summed.front();
    const std::string first = is_outer ? "toroid_from" : "toroid_first_" + counter;
    const std::string last = is_outer ? "toroid_to" : "toroid_last_" + counter;
    lines["open_terms"].push_back(join(
        {"for (long", counter, "=", first + ";", counter, "<=", last + ";", "++" + counter + ") {"},
        " "));
    lines["close_terms"].emplace_back("}");
    if (!is_outer) inner += " * (" + join({last, first}, " - ") + " + 1)";
  }

  const std::string& column = printer.counter(contraction.columns);
  std::vector<std::string> panels;
  int column_bytes = 0;
  for (const Operand& operand : operands_of(form)) {
    const std::string type = operand.type();
    lines["buffers"].push_back(join({type, "*const", operand.name, "= (" + type,
                                     "*)toroid_scratch(" + std::to_string(first_slot++) + ",",
                                     operand.is_row ? "toroid_rows" : "toroid_columns",
                                     "* toroid_span * toroid_inner * sizeof(" + type + "));"},
                                    " "));
    lines[operand.is_row ? "pack_rows" : "pack_columns"].push_back(
        operand.name + "[toroid_at] = " + printer.print(operand.value) + ";");
    panels.push_back(
        operand.name +
        (operand.is_row ? " + (toroid_row - toroid_top)" : " + (" + column + " - toroid_left)") +
        " * toroid_terms");
    if (!operand.is_row) column_bytes += size_in_bytes(operand.value->type);
  }

  std::map<std::string, std::string> values{
      {"i", printer.counter(contraction.rows)},
      {"j", column},
      {"k", printer.counter(contraction.summed.front())},
      {"inner", inner},
      {"type", std::string(spelling(form.update->type))},
      {"lane_bytes", std::to_string(form.lane_bytes)},
      {"column_bytes", std::to_string(column_bytes)},
      {"target", printer.print(printer.statement().body.front().target)},
      {"panels", join(panels)},
      {"tile", define_tile(definitions, form)}};
  for (const auto& [name, parts] : lines) values[name] = join(parts, "\n");
  code.add(kPasses, values);
}

}  // namespace toroid

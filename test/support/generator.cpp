#include "support/generator.h"

#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "emit/code.h"

namespace toroid::testing {
namespace {

// Counters stay within [-1, 42], so a sum of two of them and an offset stays inside the margins.
constexpr const char* kPrologue = R"(
#include <stdio.h>
#include <stdlib.h>
#define SIDE 160
#define MARGIN 56
#define MIN(a, b) ((a) < (b) ? (a) : (b))
typedef $type T;
static T grids[3][SIDE][SIDE], lines[2][SIDE], total, last;
static T *rows[SIDE];

static void show(void) {
  unsigned long hash = 0;
  for (size_t at = 0; at < sizeof grids; at++) hash = hash * 31 + ((unsigned char *)grids)[at];
  for (size_t at = 0; at < sizeof lines; at++) hash = hash * 31 + ((unsigned char *)lines)[at];
  printf("%lx %a %a\n", hash, (double)total, (double)last);
}

static void reset(void) {
  total = last = 1;
  for (int i = 0; i < SIDE; i++) {
    rows[i] = &grids[2][SIDE - 1 - i][MARGIN];
    for (int j = 0; j < SIDE; j++)
      for (int g = 0; g < 3; g++) lines[g % 2][j] = grids[g][i][j] = (T)((i * 7 + j * j * 3 + g) % 29) / ($scale);
  }
}
)";

class Generator {
 public:
  explicit Generator(unsigned seed)
      : random_(seed),
        type_(pick({"unsigned", "double", "float", "unsigned long", "unsigned char"})) {}

  std::string program(int regions) {
    code_.add(kPrologue, {{"type", type_}, {"scale", is_float() ? "(T)29" : "1"}});
    std::string calls;
    for (int region = 0; region < regions; ++region) {
      const std::string name = "region" + std::to_string(region);
      code_.add("static void " + name +
                "(int n, int m, int ld, T (*a)[SIDE], T *b, T **c, T *x, T *y) {");
      code_.add("T s = 1;\nint z = -5;\n#pragma scop");
      for (int nest = below(3); nest >= 0; --nest) add_nest();
      code_.add("#pragma endscop");
      code_.add(chance(30) ? "printf(\"%a %d\\n\", (double)s, z);\n}" : "}");
      for (const std::string second : {"1", "0"})
        if (second == "1" || chance(15))
          calls +=
              "reset();\n" + name +
              "(n, m, SIDE, (T(*)[SIDE]) & grids[0][MARGIN][MARGIN], &grids[" + second +
              "][MARGIN][MARGIN], rows + MARGIN, &lines[0][MARGIN], &lines[1][MARGIN]);\nshow();\n";
    }
    code_.add(
        "int main(int argc, char **argv) {\nconst int n = atoi(argv[1]), m = atoi(argv[argc - "
        "1]);\n" +
        calls + "return 0;\n}");
    return code_.text();
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool chance(int percent) { return below(100) < percent; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }
  [[nodiscard]] bool is_float() const { return type_ == "double" || type_ == "float"; }

  std::string subscript() {
    if (counters_.empty() || chance(6)) return pick({"0", "1", "n"});
    std::string counter = pick(counters_);
    if (chance(62)) return counter;
    if (chance(60)) return counter + pick({" + 1", " - 1", " + 2", " - 3"});
    return pick({"n - " + counter, counter + " % 2", counter + " / 2", "2 * " + counter,
                 counter + " + " + pick(counters_), counter + " - " + pick(counters_)});
  }

  std::string element(const std::string& array, const std::string& row, const std::string& column) {
    if (array == "b") return "b[(" + row + ") * ld + " + column + "]";
    return array == "x" || array == "y" ? array + "[" + column + "]"
                                        : array + "[" + row + "][" + column + "]";
  }

  /// Mostly near the innermost counters, as real code is.
  std::string element(bool is_target) {
    const std::string array = pick({"a", "a", "b", "b", "c", "x", "y"});
    if (counters_.size() >= 2 && chance(is_target ? 80 : 55)) {
      const auto near = [&](std::size_t back) {
        return counters_[counters_.size() - back] +
               (is_target ? "" : pick({"", "", " - 1", " + 1"}));
      };
      const std::string row = near(2);
      return element(array, row, near(1));
    }
    const std::string row = subscript();
    return element(array, row, subscript());
  }

  std::string value() {
    if (chance(8)) return counters_.empty() ? "s" : "(T)" + pick(counters_);
    return chance(8) ? "s" : element(false);
  }

  /// Floating-point values stay finite, since the payload of a NaN is not promised.
  std::string expression() {
    const std::string first = value();
    const std::string second = value();
    if (is_float())
      return pick({first + " * (T)0.5 + " + second + " * (T)0.25",
                   "(" + first + " - " + second + ") / 3", "MIN(" + first + ", " + second + ")"});
    return pick({first + " * 3 + " + second, first + " ^ (" + second + " + 1)",
                 first + " * " + second + " + 1", "MIN(" + first + ", " + second + ")"});
  }

  void add_statement() {
    const std::string target = element(true);
    const std::string right = expression();
    const int kind = below(100);
    if (kind < 62) {
      code_.add(target + " = " + right + ";");
    } else if (kind < 72) {
      code_.add(is_float() ? target + " = " + target + " * (T)0.5 + (" + right + ") / 4;"
                           : target + " += " + right + ";");
    } else if (kind < 80) {
      code_.add("s = " + right + ";\n" + target + " = s;");
    } else if (kind < 85) {
      code_.add(pick({"total += " + right + ";", "total = MIN(" + target + ", total);",
                      "last = " + right + ";"}));
    } else if (kind < 92 || counters_.empty()) {
      code_.add("if (" + value() + " > (T)0.4) " + target + " = " + right + ";");
    } else {
      const std::string test =
          pick(counters_) + pick({" > 2", " % 3 == 1", " < m - 1", " != " + pick(counters_)});
      code_.add("if (" + test + ") " + target + " = " + right + ";\nelse " + element(true) +
                " = 1;");
    }
  }

  void open_loop() {
    const bool uses_outer_counter = counters_.empty() && chance(15);
    const std::string counter =
        uses_outer_counter ? "z" : std::string(1, static_cast<char>('i' + counters_.size()));
    const std::string outer = counters_.empty() ? "0" : counters_.back();
    const std::string first = chance(15) ? outer : pick({"0", "0", "1"});
    const std::string end = chance(15) && first != outer ? pick({outer, "MIN(" + outer + ", m)"})
                                                         : pick({"n", "n", "m", "n - 1"});
    const std::string step = chance(12) ? pick({"2", "3"}) : "1";
    code_.add(chance(12) ? "for ($type$i = $end - 1; $i >= $first; $i -= $step) {"
                         : "for ($type$i = $first; $i < $end; $i += $step) {",
              {{"type", uses_outer_counter ? "" : pick({"int ", "int ", "long "})},
               {"i", counter},
               {"first", first},
               {"end", end},
               {"step", step}});
    counters_.push_back(counter);
  }

  void close_loop() {
    counters_.pop_back();
    code_.add("}");
  }

  void add_product() {
    for (int level = 0; level < 3; ++level) open_loop();
    std::vector<std::string> roles = counters_;
    std::swap(roles[2], roles[below(3)]);
    std::swap(roles[1], roles[below(2)]);
    const std::string target = element("a", roles[0], roles[1]);
    const std::string left = element(chance(15) ? "a" : "b", roles[0], roles[2]);
    const std::string right =
        chance(70) ? element("c", roles[2], roles[1]) : element("b", roles[1], roles[2]);
    const bool stays_finite = !is_float() || !left.starts_with("a");
    code_.add(stays_finite && chance(75)
                  ? target + pick({" += ", " -= "}) + left + " * " + right + ";"
                  : target + " = MIN(" + target + ", " + left + " + " + right + ");");
    for (int level = 0; level < 3; ++level) close_loop();
  }

  void add_loops(int depth) {
    open_loop();
    if (depth > 1 && chance(20)) add_statement();
    for (int part = chance(30) ? 2 : 1; part > 0; --part) {
      if (depth > 1)
        add_loops(depth - 1);
      else
        add_statement();
    }
    if (depth > 1 && chance(15)) add_statement();
    close_loop();
  }

  void add_nest() {
    if (chance(20))
      add_product();
    else
      add_loops(chance(25) ? 3 : (chance(85) ? 2 : 1));
  }

  std::mt19937 random_;
  std::string type_;
  std::vector<std::string> counters_;
  Code code_;
};

}  // namespace

std::vector<unsigned> long_run_seeds() {
  const auto setting = [](const char* name, unsigned otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? static_cast<unsigned>(std::stoul(value)) : otherwise;
  };
  std::vector<unsigned> seeds(setting("SEEDS", 100));
  std::iota(seeds.begin(), seeds.end(), setting("FIRST_SEED", 1000));
  return seeds;
}

std::string random_program(unsigned seed, int regions) { return Generator(seed).program(regions); }

}  // namespace toroid::testing

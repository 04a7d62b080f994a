#include "cost/machine_file.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <set>

#include "plan/words.h"

namespace toroid::cost {
namespace {

constexpr std::string_view kMagic = "toroid-machine";
constexpr std::string_view kVersion = "1";
constexpr std::size_t kMaxFileBytes = 1 << 16;

/// The limits are far from any real machine. They catch a wrong unit or a number cut short.
struct Field {
  std::string_view name;
  double Machine::* member;
  double least;
  double most;
  std::string_view meaning;
};

constexpr std::array kFields{
    Field{"message_seconds", &Machine::message_seconds, 1e-9, 1, "One short message, one way"},
    Field{"network_bytes_per_second", &Machine::network_bytes_per_second, 1e3, 1e15,
          "Long messages between two ranks"},
    Field{"border_bytes_per_second", &Machine::border_bytes_per_second, 1e3, 1e15,
          "Entry and exit, which write to new pages"},
    Field{"wake_seconds", &Machine::wake_seconds, 1e-9, 10,
          "Waking the parked ranks and hearing from them"},
    Field{"fork_seconds", &Machine::fork_seconds, 1e-9, 1, "Starting threads for one loop"},
    Field{"memory_bytes_per_second", &Machine::memory_bytes_per_second, 1e3, 1e15,
          "One core streaming from memory, while all ranks do"},
    Field{"cache_bytes", &Machine::cache_bytes, 1e3, 1e12, "What stays in one core's caches"},
    Field{"scalar_operations_per_second", &Machine::scalar_operations_per_second, 1e3, 1e15,
          "Loads, stores and arithmetic of one core in a recurrence"},
    Field{"vector_operations_per_second", &Machine::vector_operations_per_second, 1e3, 1e15,
          "The same in a loop that vectorises"},
    Field{"tile_operations_per_second", &Machine::tile_operations_per_second, 1e3, 1e15,
          "The same in a register tile of a product"}};

/// The program may have set a locale with a decimal comma, which to_chars ignores.
std::string number_text(double value) {
  std::array<char, 32> digits{};
  constexpr int kDigits = 4;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                       std::chars_format::general, kDigits)
                             .ptr};
}

/// For a message: short, and without the control characters of a file that is not text.
std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::vector<std::string_view> words_of(std::string_view text) { return plan::split(text, " \t\r"); }

void check_header(std::string_view line) {
  const std::vector<std::string_view> words = words_of(line);
  if (words.size() != 2 || words[0] != kMagic)
    throw std::invalid_argument("not a machine file: it must start with '" + std::string(kMagic) +
                                " " + std::string(kVersion) + "'; toroid-calibrate writes one");
  if (words[1] != kVersion)
    throw std::invalid_argument("the format version is " + quote(words[1]) +
                                ", but this toroid reads only version " + std::string(kVersion));
}

void set_field(Machine& machine, std::string_view line, std::set<std::string_view>& seen) {
  const std::size_t sign = std::min(line.find('='), line.size());
  const std::vector<std::string_view> key = words_of(line.substr(0, sign));
  const std::vector<std::string_view> value =
      words_of(line.substr(std::min(sign + 1, line.size())));
  if (key.size() != 1 || value.size() != 1)
    throw std::invalid_argument("expected 'NAME = NUMBER', but found " + quote(line));
  const auto* const field = std::ranges::find(kFields, key[0], &Field::name);
  if (field == kFields.end()) throw std::invalid_argument("unknown name " + quote(key[0]));
  if (!seen.insert(field->name).second)
    throw std::invalid_argument(quote(key[0]) + " is given twice");

  double number = 0;
  const std::string digits(value[0]);
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr != end)
    throw std::invalid_argument(quote(value[0]) + " is not a number");
  if (std::isnan(number) || number < field->least || number > field->most)
    throw std::invalid_argument(quote(key[0]) + " must be between " + number_text(field->least) +
                                " and " + number_text(field->most) + ", but is " + quote(value[0]));
  machine.*field->member = number;
}

}  // namespace

Machine parse_machine(std::string_view text, const std::string& name, Machine machine) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::set<std::string_view> seen;
  bool has_header = false;
  int number = 1;
  try {
    for (; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find_first_of("#\n"));
      text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
      if (words_of(line).empty()) continue;
      if (has_header)
        set_field(machine, line, seen);
      else
        check_header(line);
      has_header = true;
    }
    if (!has_header) check_header("");
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(name + ":" + std::to_string(number) + ": " + problem.what());
  }
  return machine;
}

Machine read_machine_file(const std::string& path, const Machine& machine) {
  if (path.empty()) return machine;
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  std::string text(kMaxFileBytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0)
    throw std::invalid_argument("cannot read the machine file '" + path +
                                "': " + std::strerror(errno));
  if (text.size() > kMaxFileBytes)
    throw std::invalid_argument(path + ": not a machine file: it is longer than " +
                                std::to_string(kMaxFileBytes) + " bytes");
  return parse_machine(text, path, machine);
}

std::string machine_text(const Machine& machine) {
  std::string text = std::string(kMagic) + " " + std::string(kVersion) + "\n";
  for (const Field& field : kFields)
    text += "\n# " + std::string(field.meaning) + ".\n" + std::string(field.name) + " = " +
            number_text(std::clamp(machine.*field.member, field.least, field.most)) + "\n";
  return text;
}

}  // namespace toroid::cost

#include "bench_chart.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <cmath>

namespace toroid {
namespace {

constexpr int kWidth = 720;
constexpr int kLeft = 170;
constexpr int kRight = 670;
constexpr int kTop = 44;
constexpr int kBar = 9;
constexpr int kRow = 2 * kBar + 6;
constexpr std::array kColours{"#2166ac", "#e08214"};

}  // namespace

std::string bench_chart(const std::vector<BenchRow>& rows, unsigned cores) {
  // The axis runs over whole powers of two.
  double first = 0;
  double last = 1;
  for (const BenchRow& row : rows)
    for (const double ratio : row.ratios) {
      first = std::min(first, std::floor(std::log2(ratio)));
      last = std::max(last, std::ceil(std::log2(ratio)));
    }
  const auto place = [&](double ratio) {
    return kLeft + (kRight - kLeft) * (std::log2(ratio) - first) / (last - first);
  };
  const long bottom = kTop + kRow * std::ssize(rows);

  std::string picture;
  llvm::raw_string_ostream out(picture);
  const auto box = [&](double x, long y, double width, long height, const char* colour) {
    out << llvm::formatv(R"(<rect x="{0:F1}" y="{1}" width="{2:F1}" height="{3}" fill="{4}"/>)", x,
                         y, width, height, colour)
        << "\n";
  };
  const auto label = [&](double x, long y, const char* anchor, int size, const std::string& text) {
    out << llvm::formatv(R"(<text x="{0:F1}" y="{1}" text-anchor="{2}" font-size="{3}">)", x, y,
                         anchor, size);
    llvm::printHTMLEscaped(text, out);
    out << "</text>\n";
  };
  out << llvm::formatv(
             R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" font-family="sans-serif">)",
             kWidth, bottom + 44)
      << "\n";
  box(0, 0, kWidth, bottom + 44, "white");
  for (const int kind : {0, 1}) {
    const int x = kLeft + 220 * kind;
    box(x, 16, kBar, kBar, kColours.at(kind));
    label(x + 2 * kBar, 25, "start", 12,
          llvm::formatv(kind == 0 ? "one rank, {0} threads" : "{0} ranks, one thread each", cores));
  }
  for (auto power = static_cast<int>(first); power <= last; ++power) {
    const double ratio = std::exp2(power);
    box(place(ratio), kTop - 4, 1, bottom - kTop + 4, power == 0 ? "black" : "#ddd");
    label(place(ratio), bottom + 14, "middle", 12,
          llvm::formatv(power < 0 ? "{0:F2}" : "{0:F0}", ratio));
  }
  label((kLeft + kRight) / 2.0, bottom + 34, "middle", 12, "speed over the best peer's");
  long y = kTop;
  for (const BenchRow& row : rows) {
    label(kLeft - 8, y + kBar + 4, "end", 12, row.name);
    for (const long kind : {0, 1}) {
      const double ratio = row.ratios.at(kind);
      box(place(std::min(ratio, 1.0)), y + kind * kBar, std::abs(place(ratio) - place(1)), kBar,
          kColours.at(kind));
      label(place(std::max(ratio, 1.0)) + 4, y + (kind + 1) * kBar - 1, "start", 9,
            llvm::formatv("{0:F1}", ratio));
    }
    y += kRow;
  }
  out << "</svg>\n";
  return picture;
}

}  // namespace toroid

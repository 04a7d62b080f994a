#include "runtime/selection.h"

#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <set>
#include <span>

namespace toroid::runtime {
namespace {

using Point = std::array<long, 3>;

long below(std::mt19937& random, long limit) { return static_cast<long>(random() % limit); }

/// A box, which may be cut by a plane or thinned by a stride.
plan::Piece random_piece(std::mt19937& random) {
  const auto number = [&](long limit) { return std::to_string(below(random, limit)); };
  const bool is_strided = below(random, 4) == 0;
  std::string text =
      is_strided ? "[x0, x1, x2] with e0 : e0 >= 0, e0 <= 5, x1 = 2*e0" : "[x0, x1, x2] : x0 >= 0";
  for (const char* name : {"x0", "x1", "x2"})
    text.append(", ")
        .append(name)
        .append(" >= " + number(5) + ", ")
        .append(name)
        .append(" <= " + number(9) + " + 2");
  if (below(random, 2) == 0) text += ", x2 <= x" + number(2) + " + " + number(4);
  return plan::parse_piece(text, {});
}

std::vector<char*> addresses_in(const std::vector<Segment>& segments) {
  std::vector<char*> addresses;
  for_each_row(segments, [&](char* row, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; ++at) addresses.push_back(row + at);
  });
  return addresses;
}

/// Segments over `memory` that do not overlap, and have `bytes` in all.
std::vector<Segment> random_segments(std::mt19937& random, char* memory, std::size_t bytes) {
  std::vector<Segment> segments;
  while (bytes > 0) {
    const std::size_t length = std::min<std::size_t>(bytes, 1 + below(random, 9));
    const std::size_t rows = std::min<std::size_t>(bytes / length, 1 + below(random, 5));
    const Segment next{memory, length, rows, static_cast<long>(length) + below(random, 3)};
    append(segments, next);
    memory = next.row(rows);
    bytes -= rows * length;
  }
  return segments;
}

}  // namespace

TEST_CASE("a selection has each element once, in the order of subscripts") {
  std::mt19937 random(11);
  const plan::Box box{{plan::Range{0, 8}, plan::Range{1, 9}, plan::Range{0, 7}}};
  for (int trial = 0; trial < 400; ++trial) {
    std::array selections{Selection(box, 3), Selection(box, 3)};
    std::array<std::set<Point>, 2> points;
    for (long count = below(random, 7); count > 0; --count) {
      const plan::Piece piece = random_piece(random);
      const long which = below(random, 4) / 3;
      selections[which].add(piece, {});
      const auto add = [&](const long* first, long length) {
        for (long at = 0; at < length; ++at)
          points[which].insert({first[0], first[1], first[2] + at});
      };
      plan::for_each_run(piece, {}, add, box);
    }
    selections[0].remove(selections[1]);
    std::vector<Point> expected;
    std::ranges::set_difference(points[0], points[1], std::back_inserter(expected));
    std::vector<Point> selected;
    selections[0].for_each_run([&](const long* first, long length) {
      for (long at = 0; at < length; ++at) selected.push_back({first[0], first[1], first[2] + at});
    });
    REQUIRE(selected == expected);
  }
}

TEST_CASE("a box is found in one step, and a triangle in one for each row") {
  const auto boxes_of = [](const char* text) {
    long count = 0;
    plan::for_each_box(plan::parse_piece(text, {}), {}, [&](const plan::Range*) { ++count; });
    return count;
  };
  CHECK(boxes_of("[x0, x1] : x0 >= 0, x0 <= 1000000, x1 >= 0, x1 <= 1000000") == 1);
  CHECK(boxes_of("[x0, x1] : x0 >= 0, x0 <= 99, x1 >= 0, x1 <= x0") == 100);
}

TEST_CASE("segments keep the order of their bytes when they are cut up or copied") {
  std::mt19937 random(13);
  for (int trial = 0; trial < 400; ++trial) {
    const std::size_t bytes = 1 + below(random, 200);
    std::vector<char> source(3 * bytes);
    std::iota(source.begin(), source.end(), char{});
    const std::vector<Segment> from = random_segments(random, source.data(), bytes);
    const std::vector<char*> addresses = addresses_in(from);
    REQUIRE(total_bytes(from) == bytes);

    std::vector<char*> taken;
    for (Chunks chunks(from); !chunks.empty();) {
      const std::size_t most = 1 + below(random, 30);
      const std::vector<char*> chunk = addresses_in(chunks.take(most));
      REQUIRE(chunk.size() == std::min(most, bytes - taken.size()));
      taken.insert(taken.end(), chunk.begin(), chunk.end());
    }
    REQUIRE(std::ranges::equal(taken, addresses));

    std::vector<char> target(3 * bytes);
    const std::vector<Segment> to = random_segments(random, target.data(), bytes);
    copy_segments(to, from);
    std::vector<char> packed(bytes);
    gather(packed.data(), to);
    for (std::size_t at = 0; at < bytes; ++at) REQUIRE(packed[at] == *addresses[at]);

    Sweep sweep;
    std::vector<char> swept(2 * bytes);
    sweep.add(to, swept.data());
    sweep.add(from, swept.data() + bytes);
    sweep.gather();
    REQUIRE(std::ranges::equal(std::span(swept).first(bytes), packed));
    REQUIRE(std::ranges::equal(std::span(swept).last(bytes), packed));
    std::ranges::reverse(swept);
    sweep.scatter();
    for (std::size_t at = 0; at < bytes; ++at) REQUIRE(*addresses[at] == packed[bytes - 1 - at]);
  }
}

TEST_CASE("a sweep copies columns that share rows, each with its own buffer") {
  std::mt19937 random(17);
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t bytes = std::size_t{1} << below(random, 5);
    const std::size_t rows = 1 + below(random, 9);
    const std::size_t count = 1 + below(random, 4);
    const auto stride = static_cast<std::ptrdiff_t>(count * bytes + 1);
    std::vector<char> memory(rows * stride);
    std::iota(memory.begin(), memory.end(), char{});
    std::vector<char> buffers(count * rows * bytes);
    std::vector<char*> addresses;
    Sweep sweep;
    for (std::size_t at = 0; at < count; ++at) {
      const std::vector<Segment> column{{&memory[(count - 1 - at) * bytes], bytes, rows, stride}};
      sweep.add(column, &buffers[addresses.size()]);
      std::ranges::copy(addresses_in(column), std::back_inserter(addresses));
    }
    const auto holds_buffers = [&] {
      return std::ranges::equal(addresses, buffers, {}, [](const char* byte) { return *byte; });
    };
    sweep.gather();
    REQUIRE(holds_buffers());
    std::ranges::reverse(buffers);
    sweep.scatter();
    REQUIRE(holds_buffers());
  }
}

}  // namespace toroid::runtime

#include "cost/machine_file.h"

#include <catch2/catch.hpp>

namespace toroid::cost {

TEST_CASE("a machine file gives back the speeds that were written") {
  const Machine measured{.scalar_operations_per_second = 1.5e9,
                         .tile_operations_per_second = 3.25e11,
                         .message_seconds = 1.25e-5,
                         .cache_bytes = 2e6};
  const Machine read = parse_machine(machine_text(measured), "m", {.ranks = 7});
  CHECK(machine_text(read) == machine_text(measured));
  CHECK(read.message_seconds == 1.25e-5);
  CHECK(read.tile_operations_per_second == 3.25e11);
  CHECK(read.ranks == 7);
}

// This is format version 1 as it was first released. It must open whole in every later release.
TEST_CASE("a machine file of version 1 opens, however an editor saved it") {
  const Machine machine = parse_machine(
      "\xEF\xBB\xBF# \xE8\xA8\x88\xE7\xAE\x97\xE6\xA9\x9F\r\n"
      "toroid-machine 1\r\n\r\n"
      "message_seconds\t=\t1e-06 # measured\r\n"
      "network_bytes_per_second=2e9\r\n"
      "border_bytes_per_second = 3e9\r\n"
      "wake_seconds = 0.004\r\n"
      "fork_seconds = 5e-06\r\n"
      "memory_bytes_per_second = 6e+09\r\n"
      "cache_bytes = 7000000\r\n"
      "scalar_operations_per_second = 8e9\r\n"
      "vector_operations_per_second = 9e9\r\n"
      "  tile_operations_per_second = 1e10",
      "m");
  CHECK(std::vector{machine.message_seconds, machine.network_bytes_per_second,
                    machine.border_bytes_per_second, machine.wake_seconds, machine.fork_seconds,
                    machine.memory_bytes_per_second, machine.cache_bytes,
                    machine.scalar_operations_per_second, machine.vector_operations_per_second,
                    machine.tile_operations_per_second} ==
        std::vector{1e-6, 2e9, 3e9, 4e-3, 5e-6, 6e9, 7e6, 8e9, 9e9, 1e10});
  CHECK(machine_text(parse_machine("toroid-machine 1", "m")) == machine_text({}));
}

TEST_CASE("a broken machine file gets a message with its line and the cause") {
  const std::string head = "toroid-machine 1\n";
  const std::vector<std::pair<std::string, std::string>> problems{
      {"", "m:1: not a machine file"},
      {"{\"regions\": []}", "m:1: not a machine file"},
      {"toroid-machine 2\n", "m:1: the format version is '2'"},
      {head + "latency = 1e-6", "m:2: unknown name 'latency'"},
      {head + "\nmessage_seconds 1e-6", "m:3: expected 'NAME = NUMBER'"},
      {head + "message_seconds =", "m:2: expected 'NAME = NUMBER'"},
      {head + "message_seconds = 1,5e-6", "m:2: '1,5e-6' is not a number"},
      {head + "message_seconds = 2e", "m:2: '2e' is not a number"},
      {head + "message_seconds = nan", "m:2: 'message_seconds' must be between"},
      {head + "cache_bytes = 1e999", "m:2: 'cache_bytes' must be between"},
      {head + "network_bytes_per_second = 0", "must be between 1000 and 1e+15, but is '0'"},
      {head + "cache_bytes = 1e6\ncache_bytes = 2e6", "m:3: 'cache_bytes' is given twice"}};
  for (const auto& [text, message] : problems)
    CHECK_THROWS_WITH(parse_machine(text, "m"), Catch::Contains(message));
  CHECK_THROWS_WITH(read_machine_file(TOROID_SOURCE_DIR "/no such file"),
                    Catch::Contains("no such file': No such file"));
  CHECK_THROWS_WITH(read_machine_file(TOROID_SOURCE_DIR), Catch::Contains("Is a directory"));
  CHECK_THROWS_WITH(read_machine_file(TOROID_BINARY_DIR "/bin/toroid"),
                    Catch::Contains("longer than 65536 bytes"));
}

}  // namespace toroid::cost

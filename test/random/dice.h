#pragma once

#include <initializer_list>
#include <random>
#include <vector>

namespace toroid::random {

/// The same throws for the same seed, with any standard library. Throw in separate statements or
/// in a braced list, since compilers differ in the order of a call's arguments.
class Dice {
 public:
  explicit Dice(std::initializer_list<unsigned> seeds) {
    std::seed_seq sequence(seeds);
    engine_.seed(sequence);
  }

  long below(std::size_t limit) { return static_cast<long>(engine_() % limit); }
  long between(long least, long most) { return least + below(most - least + 1); }
  bool chance(int percent) { return below(100) < percent; }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return pick(std::vector(choices));
  }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace toroid::random

#pragma once

// Resident data as the ranks see it. A rank other than 0 keeps a mirror of each stretch of rank 0's
// memory that has resident arrays. It is laid out alike, so any region can use it with any
// subscripts, and it costs only the pages that the rank touches.

#include "runtime/custody.h"
#include "runtime/home.h"

namespace toroid::runtime {

/// What rank 0 tells all ranks to do with one mirror.
struct Chore {
  long mirror = 0;
  /// The addresses that the mirror stands for.
  Interval extent;
  std::vector<Move> moves;
  /// For each rank, the bytes that it holds afterwards. Empty if the mirror is given up.
  std::vector<long> held_bytes;
};

/// An argument of a call that lies in a mirror, with rank 0's addresses.
struct Resident {
  int array = 0;
  long mirror = 0;
  toroid_view view{};
  plan::Box box;
  std::vector<char*> rows;
};

struct Errand {
  std::vector<Chore> chores;
  std::vector<Resident> residents;

  [[nodiscard]] std::vector<char> packed() const;
  static Errand unpacked(const std::vector<char>& bytes);
};

/// This rank's part of the chores. Collective.
Counters run_chores(const Errand& errand, Network& network);

/// The errand's residents are where its chores put them. The other arrays are on rank 0.
class ResidentHome final : public RootHome {
 public:
  explicit ResidentHome(const Errand& errand) : errand_(&errand) {}

  void enter(Workspace& workspace) override;
  [[nodiscard]] bool keeps(int array) const override;

 private:
  const Errand* errand_;
};

}  // namespace toroid::runtime

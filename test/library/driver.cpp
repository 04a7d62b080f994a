// Calls the routines of routines.c on distributed arrays, and compares each result with that of the
// function itself. Usage: driver SCENE. Rank 0 prints what it did.
#include <toroid/array.h>

#include <cstdio>
#include <cstring>
#include <random>
#include <string>

#include "routines_mpi.h"

struct particle {
  float mass;
  int label;
  double place;
};

extern "C" {
void integers(int, const int*, const int*, int*);
void ordered(int, const double*, const double*, double*);
void reassociated(int, const double*, const double*, double*);
void two_sided(int, const int*, const int*, const int*, int*);
double sweep(int, double, const double*, const double*, double*);
void smooth(int, int, double*, double*);
void push(int, particle*, double**);
}

namespace {

using toroid::block;
using toroid::check;
using toroid::cyclic;
using toroid::layout;

MPI_Comm world = MPI_COMM_WORLD;
int rank = 0;
int ranks = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "rank %d: wrong %s\n", rank, what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/// A matrix that each rank has whole, and also in a layout. Small integers add exactly in any
/// order.
template <typename T>
struct Matrix {
  Matrix(const toroid_layout& how, int seed, double divisor = 1, long margin = 0)
      : n(how.dimension[0].extent), whole(n * n), spread(world, how, margin) {
    for (long at = 0; at < n * n; ++at) whole[at] = (seed * at * at + at) % 19 / divisor - 7;
    spread.for_each([&](const auto& at, T& element) { element = whole[at[0] * n + at[1]]; });
  }
  void compare(const char* what) {
    spread.for_each(
        [&](const auto& at, T& element) { expect(element == whole[at[0] * n + at[1]], what); });
  }
  long n;
  std::vector<T> whole;
  toroid::Array<T> spread;
};

template <typename T, typename Routine>
void multiply(Routine routine, void (*plain)(int, const T*, const T*, T*), const toroid_layout* how,
              double divisor = 1) {
  Matrix<T> a(how[0], 3, divisor), b(how[1], 5, divisor), c(how[2], 7);
  check(routine(world, a.n, a.spread, b.spread, c.spread));
  plain(a.n, a.whole.data(), b.whole.data(), c.whole.data());
  for (Matrix<T>* matrix : {&a, &b, &c}) matrix->compare("product");
}

/// Standard input has the patterns of a, b and c, row by row. They get a common offset too.
void triples() {
  int count = 0;
  for (int numbers[13];; ++count) {
    numbers[12] = 1;
    for (int at = 0; rank == 0 && at < 12; ++at) numbers[12] &= std::scanf("%d", &numbers[at]) == 1;
    MPI_Bcast(numbers, 13, MPI_INT, 0, world);
    if (numbers[12] == 0) break;
    toroid_layout how[3];
    for (int array = 0; array < 3; ++array) {
      how[array] = layout({block(31), block(31)}, {3, 3});
      for (int at = 0; at < 4; ++at) how[array].pattern[at / 2][at % 2] = numbers[4 * array + at];
      how[array].offset[0] = count % 3;
    }
    multiply(integers_mpi, integers, how);
    multiply(reassociated_mpi, reassociated, how);
    multiply(shifted_mpi, integers, how);
    multiply(ordered_mpi, ordered, how, 7);
  }
  if (rank == 0) std::printf("%d triples\n", count);
}

void chain() {
  const toroid_layout how = layout({block(30), block(30)}, {3, 3});
  Matrix<int> left(how, 3), middle(how, 5), right(how, 7), result(how, 1);
  check(two_sided_mpi(world, 30, left.spread, middle.spread, right.spread, result.spread));
  two_sided(30, left.whole.data(), middle.whole.data(), right.whole.data(), result.whole.data());
  result.compare("chain");
}

toroid_layout random_layout(std::mt19937& random, int n) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto cut = [&] {
    return below(2) == 0 ? block(n) : cyclic(n, 1 + below(below(3) == 0 ? n + 1 : 4));
  };
  int rows = 1 + below(ranks);
  while (ranks % rows != 0) --rows;
  const int kind = below(8);
  toroid_layout how = layout({kind == 0 || kind == 2 ? toroid::whole(n) : cut(),
                              kind == 1 || kind == 2 ? toroid::whole(n) : cut()},
                             {rows, ranks / rows});
  if (kind == 3) how.pattern[0][1] = how.pattern[1][0] = 1;
  if (kind == 4 && rows * rows == ranks)
    how.pattern[0][0] = how.pattern[1][0] = -(how.pattern[1][1] = 1);
  if (below(3) == 0) how.offset[below(2)] = below(5) - 2;
  return how;
}

void random_layouts(int seed, int trials) {
  std::mt19937 random(seed);
  for (int trial = 0; trial < trials; ++trial) {
    const int n = random() % 24;
    toroid_layout how[3];
    for (toroid_layout& one : how)
      one = &one != how && random() % 2 == 0 ? how[0] : random_layout(random, n);
    multiply(integers_mpi, integers, how);
    multiply(ordered_mpi, ordered, how, 7);

    Matrix<double> a(how[0], 3, 7, trial % 2), b(how[1], 5, 3, trial % 3),
        c(how[2], 7, 1, trial % 3);
    double most = -1;
    check(sweep_mpi(world, n, 0.3, a.spread, b.spread, c.spread, &most));
    expect(most == sweep(n, 0.3, a.whole.data(), b.whole.data(), c.whole.data()), "maximum");
    c.compare("sweep");
    check(smooth_mpi(world, n, 3, c.spread, b.spread));
    smooth(n, 3, c.whole.data(), b.whole.data());
    b.compare("stencil");
    c.spread = c.spread.in_layout(random_layout(random, n));
    c.compare("copy");

    const auto make = [](long at) {
      return particle{at * 0.3F, static_cast<int>(at), 1.0 / (at + 1)};
    };
    toroid::Array<particle> particles(world, layout({cyclic(n, 1 + trial % 3)}));
    particles.for_each([&](const auto& at, particle& one) { one = make(at[0]); });
    check(push_mpi(world, n, particles, a.spread));
    std::vector<particle> all;
    std::vector<double*> rows;
    for (int at = 0; at < n; ++at) all.push_back(make(at)), rows.push_back(&a.whole[at * n]);
    push(n, all.data(), rows.data());
    particles.for_each([&](const auto& at, particle& one) {
      expect(std::memcmp(&one, &all[at[0]], sizeof one) == 0, "particle");
    });
  }
}

/// Calls with the same layouts, of which a rank can work in place on other arrays each time.
void changing_margins() {
  const toroid_layout how = layout({block(17), block(17)}, {2, 2});
  for (int call = 0; call < 8; ++call) {
    Matrix<double> u(how, 3 + call, 7, (call + rank) % 2), v(how, 5, 1, call / 2 % 2);
    check(smooth_mpi(world, 17, 3, u.spread, v.spread));
    smooth(17, 3, u.whole.data(), v.whole.data());
    u.compare("stencil");
    v.compare("stencil");
  }
}

/// On the odd ranks only, while a message of the caller's waits on the same communicator.
void stencil_apart() {
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2 == 1 ? 0 : MPI_UNDEFINED, rank, &world);
  if (world == MPI_COMM_NULL) return;
  MPI_Request waiting = MPI_REQUEST_NULL;
  int letter = 0;
  MPI_Irecv(&letter, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &waiting);
  const toroid_layout how = layout({block(62), block(62)}, {2, 2});
  Matrix<double> u(how, 3, 7, /*margin=*/1), v(how, 5);
  check(smooth_mpi(world, 62, 5, u.spread, v.spread));
  smooth(62, 5, u.whole.data(), v.whole.data());
  u.compare("stencil");
  MPI_Send(&rank, 1, MPI_INT, rank / 2, 0, world);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  expect(letter == rank, "letter");
  MPI_Comm_free(&world);
}

/// Each mistake gives all ranks the same text, and changes nothing.
void mistakes() {
  const toroid_layout how = layout({block(12), cyclic(12, 2)}, {2, 2});
  Matrix<int> a(how, 3), b(how, 5), c(how, 7);
  const auto attempt = [&](int n, auto spoil) {
    toroid_array spoilt = *static_cast<toroid_array*>(b.spread);
    spoil(spoilt);
    expect(integers_mpi(world, n, a.spread, &spoilt, c.spread) == TOROID_ERROR, "status");
    char text[200];
    std::snprintf(text, sizeof text, "%s", toroid_error_text());
    MPI_Bcast(text, sizeof text, MPI_CHAR, 0, world);
    expect(std::strcmp(text, toroid_error_text()) == 0, "error text");
    c.compare("result after an error");
    if (rank == 0) std::puts(text);
  };
  attempt(13, [](toroid_array&) {});
  attempt(rank == 2 ? 11 : 12, [](toroid_array&) {});
  attempt(12, [](toroid_array& x) { x.layout.dimension[1].block += rank == 3; });
  attempt(12, [](toroid_array& x) { x.layout.grid[1] = 3; });
  attempt(12, [](toroid_array& x) { x.element_bytes = 8; });
  attempt(12, [](toroid_array& x) { x.layout.dimensions = 1; });
  attempt(12, [](toroid_array& x) { x.data = rank == 1 ? nullptr : x.data; });
  attempt(12, [](toroid_array& x) { x.stride[0] = rank == 3 ? 5 : 0; });
  attempt(12, [](toroid_array& x) {
    x.layout.pattern[0][0] = x.layout.pattern[0][1] = x.layout.pattern[1][0] =
        x.layout.pattern[1][1] = 1;
  });
  attempt(12, [&](toroid_array& x) { x.data = c.spread.data(); });
  const toroid_layout all[3] = {how, how, how};
  multiply(integers_mpi, integers, all);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  const std::string scene = argv[1];
  if (scene == "triples") triples();
  if (scene == "chain") chain();
  if (scene == "random") random_layouts(std::stoi(argv[2]), argc > 3 ? std::stoi(argv[3]) : 25);
  if (scene == "margins") changing_margins();
  if (scene == "apart") stencil_apart();
  if (scene == "mistakes") mistakes();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::puts("done");
  MPI_Finalize();
}

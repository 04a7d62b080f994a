#include "runtime/agreement.h"

#include <array>
#include <string_view>

#include "runtime/waiting.h"

namespace toroid::runtime {
namespace {

std::size_t hash_of(const std::vector<long>& numbers) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(long)});
}

struct Verdict {
  bool is_unanimous;
  /// The number of ranks if none has one.
  int first_with_problem;
};

Verdict vote(const Network& network, std::size_t hash, bool has_problem) {
  // The least of the complements is the complement of the greatest.
  std::array<unsigned long, 3> least{
      hash, ~hash, static_cast<unsigned long>(has_problem ? network.rank() : network.size())};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_UNSIGNED_LONG, MPI_MIN,
                 network.all(), &request);
  wait_for(request);
  return {least[0] == ~least[1], static_cast<int>(least[2])};
}

}  // namespace

std::size_t hash_of(const std::vector<Claim>& claims) {
  std::vector<long> hashes;
  hashes.reserve(claims.size());
  for (const Claim& claim : claims) hashes.push_back(static_cast<long>(hash_of(claim.numbers)));
  return hash_of(hashes);
}

std::optional<std::string> find_disagreement(const Network& network,
                                             const std::optional<std::string>& problem,
                                             const std::vector<Claim>& claims) {
  const Verdict verdict = vote(network, hash_of(claims), problem.has_value());
  if (!verdict.is_unanimous)
    for (const Claim& claim : claims)
      if (!vote(network, hash_of(claim.numbers), false).is_unanimous)
        return "the ranks differ in " + claim.subject;
  if (verdict.first_with_problem == network.size()) return {};

  std::string text = problem.value_or("");
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, verdict.first_with_problem, network.all());
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, verdict.first_with_problem, network.all());
  return text;
}

}  // namespace toroid::runtime

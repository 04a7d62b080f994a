// The C interface of library mode.

#include "cost/layout_choice.h"
#include "runtime/company.h"
#include "runtime/layout_home.h"
#include "runtime/rank.h"
#include "runtime/routine_arguments.h"

namespace toroid::runtime {
namespace {

std::string& error_text() {
  thread_local std::string text;
  return text;
}

/// Bad arguments become an error code. Any other failure ends the job, since the other ranks would
/// wait for this one.
template <typename Action>
int reporting(const Action& action) {
  try {
    action();
    return 0;
  } catch (const std::invalid_argument& problem) {
    error_text() = problem.what();
    return TOROID_ERROR;
  } catch (const std::bad_alloc&) {
    fail("a rank is out of memory");
  } catch (const std::exception& problem) {
    fail(problem.what());
  }
}

/// Collective: what `read` returns, unless it throws on some rank or the ranks differ in `claims`.
template <typename Read>
auto agreed(Company& company, const std::vector<Claim>& claims, const Read& read) {
  std::optional<std::string> problem = company.problem();
  decltype(read()) result;
  try {
    result = read();
  } catch (const std::invalid_argument& own) {
    problem = own.what();
  }
  if (const auto text = find_disagreement(company.network(), problem, claims))
    throw std::invalid_argument(*text);
  return result;
}

Decision decide(const plan::Region& plans, const RoutineArguments& arguments,
                const Company::Terms& terms) {
  cost::Layouts layouts;
  for (const auto& [array, field] : arguments.fields) layouts.emplace(array, field.layout.owners);
  auto [choice, folding] = cost::choose_for_layouts(plans, arguments.sizes, layouts, terms.machine,
                                                    terms.wishes, terms.plan);
  return {choice.plan, std::move(folding), choice.estimate.seconds()};
}

Traces run_collectively(Company& company, toroid_region* region, const long* sizes,
                        const toroid_argument* arguments, const std::fenv_t& environment) {
  const long start = now_nanoseconds();
  RegionState& state = RegionState::of(region);
  Network& network = company.network();
  const Company::Terms& terms = company.terms();
  const std::vector<Claim> claims = claims_of(*region, state.plans(), sizes, arguments);
  RoutineArguments given = agreed(
      company, claims, [&] { return read_arguments(state.plans(), sizes, arguments, network); });
  auto& [decision, crossings] =
      company.precedent(hash_of(claims), [&] { return decide(state.plans(), given, terms); });

  const Call call{region,   decision.plan, &decision.folding, terms.machine.threads,
                  &network, environment,   terms.keeps_stats};
  LayoutHome home(std::move(given.fields), crossings);
  toroid_rank rank(call, home, given.sizes, given.storage);
  rank.run();
  if (!terms.keeps_stats) return rank.traces();

  std::vector<Counters> counters(network.rank() == 0 ? network.size() : 0);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Igather(&rank.counters(), sizeof(Counters), MPI_BYTE, counters.data(), sizeof(Counters),
              MPI_BYTE, 0, network.all(), &request);
  wait_for(request);
  if (network.rank() == 0) {
    state.record(&decision, true, counters);
    state.record_time(sizes, start);
  }
  return rank.traces();
}

Field whole_elements(const toroid_array* array, const std::string& name,
                     const Network& network) try {
  if (array == nullptr) throw std::invalid_argument("it is a null pointer");
  if (array->element_bytes < 1) throw std::invalid_argument("its elements have no size");
  return view_field(*array, read_layout(array->layout, network.size()), network.rank(), 0,
                    array->element_bytes);
} catch (const std::invalid_argument& problem) {
  throw std::invalid_argument("'" + name + "' cannot be used: " + problem.what());
}

void copy(Company& company, const toroid_array* from, const toroid_array* to) {
  std::vector<Claim> claims{{"the routine that they call", {}}};
  for (const auto& [array, name] : {std::pair(from, "'from'"), std::pair(to, "'to'")})
    claims.push_back({std::string("the layout of ") + name,
                      array != nullptr ? layout_numbers(*array) : std::vector<long>{}});
  const auto [source, target] = agreed(company, claims, [&] {
    std::pair fields(whole_elements(from, "from", company.network()),
                     whole_elements(to, "to", company.network()));
    if (fields.first.layout.extents != fields.second.layout.extents ||
        from->element_bytes != to->element_bytes)
      throw std::invalid_argument("'from' and 'to' differ in their extents or their elements");
    if (from->data == to->data && from->data != nullptr)
      throw std::invalid_argument("'from' and 'to' share memory");
    return fields;
  });
  copy_field(company.network(), source, target);
}

}  // namespace
}  // namespace toroid::runtime

using namespace toroid::runtime;

int toroid_run_collectively(toroid_call* call, toroid_region* region, const long* sizes,
                            const toroid_argument* arguments) {
  std::fenv_t environment{};
  std::fegetenv(&environment);
  Traces traces;
  {
    const Undisturbed scope;
    call->status = reporting([&] {
      traces = run_collectively(Company::of(*static_cast<const MPI_Comm*>(call->communicator)),
                                region, sizes, arguments, environment);
    });
  }
  traces.leave();
  return call->status == 0 ? 1 : 0;
}

const char* toroid_error_text() { return error_text().c_str(); }

int toroid_find_part(MPI_Comm communicator, const toroid_layout* layout, toroid_part* part) {
  return reporting([&] {
    check_communicator(communicator);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &ranks);
    try {
      *part = part_of(read_layout(*layout, ranks), rank);
    } catch (const std::invalid_argument& problem) {
      throw std::invalid_argument(std::string("the layout cannot be used: ") + problem.what());
    }
  });
}

int toroid_copy(MPI_Comm communicator, const toroid_array* from, toroid_array* to) {
  return reporting([&] { copy(Company::of(communicator), from, to); });
}

toroid_array toroid_scalapack_array(void* data, long element_bytes, const int descriptor[9],
                                    int rows, int columns, char order) {
  enum Entry : std::uint8_t {
    Rows = 2,
    Columns,
    RowBlock,
    ColumnBlock,
    FirstRow,
    FirstColumn,
    Leading
  };
  const toroid_dimension across{descriptor[Columns], TOROID_CYCLIC, descriptor[ColumnBlock]};
  const toroid_dimension down{descriptor[Rows], TOROID_CYCLIC, descriptor[RowBlock]};
  // Ranks that count down the columns count along the rows of the transposed grid.
  const toroid_layout layout = order == 'C' || order == 'c'
                                   ? toroid_layout{2,
                                                   {across, down},
                                                   {columns, rows},
                                                   {},
                                                   {descriptor[FirstColumn], descriptor[FirstRow]}}
                                   : toroid_layout{2,
                                                   {across, down},
                                                   {rows, columns},
                                                   {{0, 1}, {1, 0}},
                                                   {descriptor[FirstRow], descriptor[FirstColumn]}};
  return {layout, element_bytes, data, {descriptor[Leading], 1}};
}

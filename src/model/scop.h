#pragma once

#include <map>

#include "model/inspector.h"
#include "poly/isl.h"

namespace toroid {

constexpr int kMaxLoopDepth = 12;
constexpr int kMaxArrayRank = 8;
constexpr int kMaxStatements = 500;
constexpr int kMaxParameters = 64;

/// The most elements of an array of unknown size that a region may update through an index array.
constexpr int kMaxBins = 16384;

/// Positions are spaced out, so that a pass can put a new statement next to an old one.
constexpr int kPositionsPerStatement = 1024;

/// An integer that the region does not change, such as a size.
struct Parameter {
  std::string name;
  ExprPtr value;  ///< Its Loads are of variables, with constant subscripts.
  /// It first appears in a condition that is the same for all instances.
  bool is_switch = false;
};

/// Something that the model relies on and the runtime checks.
struct Assumption {
  Location location;
  std::string claim;   ///< "an unsigned value does not wrap around"
  isl::set violation;  ///< The parameter values for which the claim is false.
};

struct Loop {
  int position = 0;  ///< In the text. Statements with the same position here share the loop.
  std::string counter;
  bool counts_down = false;
  /// It was made by cutting a loop of the program into chunks.
  bool is_over_chunks = false;
};

struct Access {
  int variable = 0;
  bool is_write = false;
  /// { instance -> element }. Exact for affine subscripts; any other covers its whole dimension,
  /// or the range that an inspector finds.
  /// A write that may not happen comes with a read of the same elements, and so counts as storing
  /// the old value again. A private variable's elements start with the counters of its loops.
  isl::map relation;
  /// No condition on data guards it, so its elements exist.
  bool is_certain = true;
};

struct Statement {
  std::string name;  ///< "S1"; also the name of its instances in isl.
  Location location;
  std::vector<Loop> loops;
  int position = 0;
  isl::set domain;
  /// Loop-free, apart from loops whose bounds are data.
  Block body;
  std::vector<Access> accesses;
  std::vector<isl::pw_aff> affine;
  /// Of each counter, at Scop::typical.
  std::vector<double> typical_extents;

  [[nodiscard]] int depth() const { return static_cast<int>(loops.size()); }
  [[nodiscard]] std::vector<std::string> counters() const;
};

/// The polyhedral model of a region. Statements are in textual order.
struct Scop {
  Location location;
  std::vector<Variable> variables;
  std::vector<Parameter> parameters;
  std::vector<Statement> statements;
  std::vector<Assumption> assumptions;
  /// All values of the parameters.
  isl::set context;
  /// One choice of large sizes. Heuristics measure on it; no result depends on it.
  isl::set typical;
  /// They run in this order, and give values to some of the parameters.
  std::vector<Inspector> inspectors;
  Residency residency;
  /// Its kernels do arithmetic ahead of the conditions on it, so that they vectorise.
  bool speculates = false;
  /// It may do floating-point operations that the program skips.
  bool needs_traps_off = false;
};

/// Positions in Scop::statements, ascending.
using Group = std::vector<int>;

/// Throws Refusal.
Scop build_scop(isl::ctx context, Program program);

Group all_statements(const Scop& scop);

/// The number of loops around all of `group`.
int common_depth(const Scop& scop, const Group& group);

/// The members of `group` that are inside loop `level` of `statement`.
Group in_same_loop(const Scop& scop, Group group, int statement, int level);

/// Splits `group`, which shares `depth` loops, into the loops and statements directly inside them.
std::vector<Group> children_at(const Scop& scop, const Group& group, int depth);

/// { instance -> time } in the sequential program, for the statements that have some of
/// `instances`.
isl::union_map sequential_order(const Scop& scop, const isl::union_set& instances);

/// How many values each dimension of `instances` takes at typical sizes.
std::vector<double> typical_extents(const Scop& scop, const isl::set& instances);

/// The subscripts of a Load in `statement`, if they are all affine.
std::optional<std::vector<isl::pw_aff>> affine_subscripts(const Statement& statement,
                                                          const Expr& load);

/// Visits each Load of `statement`, targets included.
void for_each_load(const Statement& statement, const std::function<void(const Expr&)>& visit);

/// Whether the value of `expr` can change with the counter of loop `level`.
bool varies_with(const Scop& scop, const Statement& statement, const ExprPtr& expr, int level);

/// { instance -> variable[leading counters, subscripts] }, from { instance -> [subscripts] }.
isl::map element_relation(const Variable& variable, const isl::map& subscripts);

/// The reverse: `relation` without the leading counters of a private variable, and without its
/// name.
isl::map stored_elements(const Variable& variable, const isl::map& relation);

/// The stored elements of `variable` that statements may touch, or with `certain_only` surely do.
isl::set touched_elements(const Scop& scop, int variable, bool certain_only);

/// Whether the elements of `access` exist even where a condition on data keeps it from them.
bool surely_exists(const Scop& scop, const Access& access);

/// The statements that access each variable, by the variable's position.
std::map<int, Group> users_by_variable(const Scop& scop, const Group& group);

bool is_written(const Scop& scop, int variable);

/// Whether it is a scalar of the user's that the region only reads. Such a value reaches every rank
/// with the call itself.
bool is_passed_by_value(const Scop& scop, int variable);

/// Adds `function` to the statement's table unless it is there, and returns the node that stands
/// for it.
ExprPtr add_affine(Statement& statement, const isl::pw_aff& function);

/// The `id` of a node of `statement`, or for a Load its variable. Nodes that agree in this, in
/// their other fields and in their operands have the same value.
std::int64_t subject_of(const Statement& statement, const Expr& node);

/// Narrows the instances of `statement` to `subset`.
void restrict_to(Statement& statement, const isl::set& subset);

/// Points one access of `statement` at the same element of `variable`.
void redirect(const Scop& scop, Statement& statement, int access, int variable);

/// Likewise for all accesses of `group` to the variable `from`.
void redirect(Scop& scop, const Group& group, int from, int to);

/// Changes the name of `statement` and of its instances.
void rename(Statement& statement, const std::string& name);

/// Adds `statement` where its position puts it. Groups made before this no longer hold.
void insert_statement(Scop& scop, const Statement& statement);

/// Adds `variable` under a name that nothing else in `scop` has, and returns its position.
int add_variable(Scop& scop, Variable variable);

/// The loops of `statement`, from `depth` inwards, whose counters the outer ones do not determine.
std::vector<int> free_loops(const Scop& scop, int statement, int depth);

/// The statements that decide the run time of `group` inside `depth` loops, heaviest first.
std::vector<int> heavy_statements(const Scop& scop, const Group& group, int depth);

/// The affine subscripts of the first array element that `statement` writes.
std::vector<isl::pw_aff> written_subscripts(const Statement& statement);

/// The position of the statement called `name`.
int statement_named(const Scop& scop, const std::string& name);

/// The position of the variable whose elements `elements` has.
int variable_of(const Scop& scop, const isl::set& elements);

}  // namespace toroid

#pragma once

// Owning versions of the isl functions that isl/cpp.h lacks. All throw isl::exception on failure.

#include <isl/cpp.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poly/matrix.h"

namespace toroid::poly {

/// Owns an isl context, and must outlive every object made in it.
class Context {
 public:
  Context();
  [[nodiscard]] isl::ctx get() const { return context_.get(); }

 private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
};

/// While it lives, no quota of this thread lasts beyond `limit` of the thread's CPU time. Quotas
/// give the same outcome on any machine; this is for a region that nearly spends many of them.
class Deadline {
 public:
  explicit Deadline(std::chrono::seconds limit);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();
};

/// Allows `operations` more of isl's steps, arithmetic in proportion, and 1 GiB of numbers. After
/// that, every isl call throws until the next quota. With 0, steps are not counted.
void set_quota(isl::ctx context, unsigned long operations);

/// The slices of arithmetic that this thread has done under quotas: a measure of work that does not
/// depend on the machine.
long slices_spent();

bool is_over_quota(isl::ctx context);

int dimensions(const isl::set& set);
std::string name_of(const isl::set& set);
isl::set named(const isl::set& set, const std::string& name);
isl::set universe(isl::ctx context, int dimensions);
isl::set add_dimensions(const isl::set& set, int count);
isl::set project_out(const isl::set& set, int first, int count);
isl::set parameter_set(const isl::set& set);
std::vector<std::string> parameter_names(const isl::set& set);

/// Functions on the space of `domain`.
isl::aff constant(const isl::set& domain, std::int64_t value);
isl::aff variable(const isl::set& domain, int position);
isl::aff parameter(const isl::set& domain, const std::string& name);

/// `function` on the space of `domain`, which has the same leading dimensions.
isl::pw_aff lifted(const isl::pw_aff& function, const isl::set& domain);

/// { x -> [functions(x)] : x in domain }
isl::map graph(const isl::set& domain, const std::vector<isl::pw_aff>& functions);

/// The pairs of `map` whose first `count` coordinates agree.
isl::map equate_prefix(const isl::map& map, int count);

/// The pairs of `map` that differ at `position`.
isl::map differing_at(const isl::map& map, int position);

/// Turns the leading dimensions of `set` into parameters with these names.
isl::set as_parameters(const isl::set& set, const std::vector<std::string>& names);
isl::pw_aff as_parameters(const isl::pw_aff& function, const std::vector<std::string>& names);

/// The least or greatest value of one coordinate, as a function of the parameters.
isl::pw_aff lowest(const isl::set& set, int position);
isl::pw_aff highest(const isl::set& set, int position);

/// The coefficients of the dimensions of `function`, if it is a single affine piece without
/// divisions.
std::optional<Row> linear_part(const isl::pw_aff& function);

bool depends_on(const isl::pw_aff& function, int position);

/// Unlike `unite`, this does not copy `all`.
void add_to(isl::union_map& all, const isl::union_map& more);

std::vector<isl::basic_set> pieces(const isl::set& set);
std::vector<isl::set> members(const isl::union_set& sets);
std::vector<isl::map> members(const isl::union_map& maps);

/// Rows over (1, parameters, dimensions). Requires that `set` has no existential variables.
Matrix equalities(const isl::basic_set& set);
Matrix inequalities(const isl::basic_set& set);

/// Throws std::overflow_error unless `value` is an integer that fits.
std::int64_t to_integer(const isl::val& value);

std::string to_string(const isl::set& set);
std::string to_string(const isl::map& map);

}  // namespace toroid::poly

#include "analysis/dataflow.h"

#include <isl/flow.h>

#include <algorithm>

namespace toroid {
namespace {

/// With fewer writers than this, isl needs no help in ruling some out.
constexpr std::size_t kManyWriters = 4;

/// How many of the following writers are tried as the one that hides a writer.
constexpr std::size_t kLookAhead = 8;

/// A statement's place in time, which may run backwards.
struct Place {
  /// Of its loops, and then of itself.
  std::vector<int> positions;
  /// Negates the counters that go down, so that time is their lexicographic order.
  std::optional<isl::multi_aff> mirror;

  [[nodiscard]] int depth() const { return static_cast<int>(positions.size()) - 1; }
};

Place place_of(const Statement& statement, bool backwards) {
  const int sign = backwards ? -1 : 1;
  Place place;
  for (int level = 0; level < statement.depth(); ++level) {
    place.positions.push_back(sign * statement.loops[level].position);
    if (statement.loops[level].counts_down == backwards) continue;
    const isl::multi_aff mirror =
        place.mirror ? *place.mirror : statement.domain.space().identity_multi_aff_on_domain();
    place.mirror = mirror.set_at(level, mirror.at(level).neg());
  }
  place.positions.push_back(sign * statement.position);
  return place;
}

int shared_loops(const Place& first, const Place& second) {
  int shared = 0;
  while (shared < std::min(first.depth(), second.depth()) &&
         first.positions[shared] == second.positions[shared])
    ++shared;
  return shared;
}

/// As isl_access_level_before.
int level_before(void* first_place, void* second_place) {
  const Place& first = *static_cast<const Place*>(first_place);
  const Place& second = *static_cast<const Place*>(second_place);
  const int shared = shared_loops(first, second);
  return 2 * shared + (first.positions[shared] < second.positions[shared] ? 1 : 0);
}

isl::map mirrored(const isl::map& relation, const Place& place) {
  return place.mirror ? relation.preimage_domain(*place.mirror) : relation;
}

using FixedSubscripts = std::vector<std::optional<long>>;

FixedSubscripts fixed_subscripts(const isl::map& relation) {
  FixedSubscripts fixed(relation.range_tuple_dim());
  for (unsigned at = 0; at < fixed.size(); ++at)
    if (const isl::val value =
            isl::manage(isl_map_plain_get_val_if_fixed(relation.get(), isl_dim_out, at));
        value.is_int())
      fixed[at] = poly::to_integer(value);
  return fixed;
}

bool may_meet(const FixedSubscripts& left, const FixedSubscripts& right) {
  return std::ranges::equal(left, right, [](const auto& first, const auto& second) {
    return !first || !second || first == second;
  });
}

/// All that one statement writes of a variable.
struct Writer {
  Place place;
  /// From mirrored instances.
  isl::map elements;
  FixedSubscripts fixed;
  /// A later writer that overwrites all of this, in the same iteration of the loops that they
  /// share.
  const Writer* cover = nullptr;

  /// Whether no value of this writer lasts until a statement at `reader` runs.
  [[nodiscard]] bool is_hidden_from(const Place& reader) const {
    if (cover == nullptr) return false;
    const int shared = shared_loops(place, cover->place);
    return shared_loops(place, reader) < shared ||
           reader.positions[shared] < place.positions[shared] ||
           reader.positions[shared] > cover->place.positions[shared];
  }
};

bool covers(const Writer& later, const Writer& earlier) {
  const int shared = shared_loops(later.place, earlier.place);
  const auto by_iteration = [&](const Writer& writer) {
    return isl::manage(
        isl_map_reset_tuple_id(isl_map_project_out(writer.elements.copy(), isl_dim_in, shared,
                                                   writer.place.depth() - shared),
                               isl_dim_in));
  };
  return earlier.place.positions[shared] < later.place.positions[shared] &&
         may_meet(earlier.fixed, later.fixed) &&
         by_iteration(earlier).is_subset(by_iteration(later));
}

/// In the order of time.
std::vector<Writer> writers_of(const Scop& scop, int variable, bool backwards,
                               bool with_pieces = false) {
  std::vector<Writer> writers;
  for (const Statement& statement : scop.statements) {
    std::optional<isl::map> elements;
    for (const Access& access : statement.accesses)
      if (access.is_write && (access.variable == variable ||
                              (with_pieces && scop.variables[access.variable].view_of == variable)))
        elements = elements ? elements->unite(access.relation) : access.relation;
    if (!elements) continue;
    const Place place = place_of(statement, backwards);
    writers.push_back({place, mirrored(*elements, place), fixed_subscripts(*elements)});
  }
  if (backwards) std::ranges::reverse(writers);
  if (writers.size() >= kManyWriters)
    for (std::size_t at = 0; at < writers.size(); ++at)
      for (std::size_t next = at + 1;
           next < std::min(writers.size(), at + 1 + kLookAhead) && writers[at].cover == nullptr;
           ++next)
        if (covers(writers[next], writers[at])) writers[at].cover = &writers[next];
  return writers;
}

bool never_overlap(const std::vector<const Writer*>& writers) {
  for (auto writer = writers.begin(); writer != writers.end(); ++writer)
    if (!(*writer)->elements.is_injective() ||
        std::any_of(writers.begin(), writer, [&](const Writer* other) {
          return may_meet((*writer)->fixed, other->fixed) &&
                 !(*writer)->elements.range().is_disjoint(other->elements.range());
        }))
      return false;
  return true;
}

struct Sources {
  /// { writer -> sink }, for each writer that has any.
  std::vector<isl::map> pairs;
  /// { sink -> element }
  isl::map unwritten;
};

/// `sink` is { instance -> element }. Its instances are mirrored, and stay so in the result.
Sources find_sources(const isl::map& sink, Place place, std::vector<Writer>& writers) {
  const FixedSubscripts fixed = fixed_subscripts(sink);
  std::vector<Writer*> candidates;
  for (Writer& writer : writers)
    if (may_meet(writer.fixed, fixed) && !writer.is_hidden_from(place))
      candidates.push_back(&writer);
  if (candidates.empty()) return {{}, sink};

  // This part of isl takes it that all maps have the same parameters.
  isl::space space = sink.space();
  for (const Writer* writer : candidates)
    space =
        isl::manage(isl_space_align_params(space.release(), writer->elements.space().release()));
  const auto aligned = [&](const isl::map& map) {
    return isl_map_align_params(map.copy(), space.copy());
  };
  isl_access_info* accesses = isl_access_info_alloc(aligned(sink), &place, level_before,
                                                    static_cast<int>(candidates.size()));
  for (Writer* writer : candidates)
    accesses = isl_access_info_add_source(accesses, aligned(writer->elements), 1, &writer->place);
  const std::unique_ptr<isl_flow, isl_flow* (*)(isl_flow*)> flow(
      isl_access_info_compute_flow(accesses), isl_flow_free);
  if (!flow) isl::exception::throw_last_error(sink.ctx());

  Sources sources{{}, isl::manage(isl_flow_get_no_source(flow.get(), 1))};
  const auto add = [](isl_map* pairs, int /*must*/, void* writer, void* all) {
    try {
      static_cast<Sources*>(all)->pairs.push_back(
          mirrored(isl::manage(pairs), *static_cast<const Place*>(writer)));
      return isl_stat_ok;
    } catch (const std::exception&) {
      return isl_stat_error;
    }
  };
  if (isl_flow_foreach(flow.get(), add, &sources) != isl_stat_ok)
    isl::exception::throw_last_error(sink.ctx());
  return sources;
}

/// The relations of the accesses to `variable`, each once. isl is far quicker with these than with
/// their union, which it would first cut into disjoint pieces.
std::vector<isl::map> distinct_accesses(const Statement& statement, int variable,
                                        bool with_writes) {
  std::vector<isl::map> relations;
  for (const Access& access : statement.accesses)
    if (access.variable == variable && (with_writes || !access.is_write) &&
        std::ranges::none_of(relations, [&](const isl::map& known) {
          return isl_map_plain_is_equal(known.get(), access.relation.get()) == isl_bool_true;
        }))
      relations.push_back(access.relation);
  return relations;
}

}  // namespace

Dataflow find_dataflow(const Scop& scop, int variable) {
  const isl::union_map none = isl::union_map::empty(scop.context.ctx());
  Dataflow flow{none, none, none};
  std::vector<Writer> writers = writers_of(scop, variable, false);
  for (const Statement& statement : scop.statements)
    for (const isl::map& read : distinct_accesses(statement, variable, false)) {
      const Place place = place_of(statement, false);
      const isl::map sink = mirrored(read, place);
      // isl names only the instance that gets a value. Where that leaves the element open, each
      // pair of the two counts as an instance.
      const bool is_one_element = writers.empty() || sink.is_single_valued();
      const Sources sources = find_sources(
          is_one_element ? sink : isl::manage(isl_map_range_map(sink.copy())), place, writers);
      poly::add_to(flow.live_in, mirrored(is_one_element ? sources.unwritten
                                                         : sources.unwritten.domain().unwrap(),
                                          place));
      for (const isl::map& pairs : sources.pairs) {
        // { reader -> [writer -> element] }
        const isl::map values = mirrored(is_one_element ? pairs.reverse().range_product(sink)
                                                        : pairs.reverse().curry().range_reverse(),
                                         place);
        poly::add_to(flow.pairs, values.range_factor_domain().reverse());
        poly::add_to(flow.values, values.range_reverse().uncurry().reverse());
      }
    }
  return flow;
}

// With time reversed, the last write before an access is the next one after it.
isl::union_map find_overwrites(const Scop& scop, int variable) {
  isl::union_map overwrites = isl::union_map::empty(scop.context.ctx());
  std::vector<Writer> writers = writers_of(scop, variable, true);
  if (writers.empty()) return overwrites;
  for (const Statement& statement : scop.statements)
    for (const isl::map& access : distinct_accesses(statement, variable, true)) {
      const Place place = place_of(statement, true);
      for (const isl::map& pairs : find_sources(mirrored(access, place), place, writers).pairs)
        poly::add_to(overwrites, mirrored(pairs.reverse(), place));
    }
  return overwrites;
}

isl::union_map last_writes(const Scop& scop, int variable) {
  const std::vector<Writer> writers = writers_of(scop, variable, false, true);
  std::vector<const Writer*> lasting;
  isl::union_map writes = isl::union_map::empty(scop.context.ctx());
  for (const Writer& writer : writers) {
    if (writer.cover != nullptr) continue;
    lasting.push_back(&writer);
    poly::add_to(writes, mirrored(writer.elements, writer.place));
  }
  if (never_overlap(lasting)) return writes;
  const isl::union_map order = sequential_order(scop, writes.domain());
  return writes.reverse()
      .apply_range(order)
      .lexmax()
      .apply_range(order.reverse())
      .reverse()
      .coalesce();
}

bool is_written_once(const Scop& scop, int variable) {
  const std::vector<Writer> writers = writers_of(scop, variable, false);
  std::vector<const Writer*> all;
  all.reserve(writers.size());
  for (const Writer& writer : writers) all.push_back(&writer);
  return never_overlap(all);
}

}  // namespace toroid

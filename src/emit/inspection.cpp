#include "emit/inspection.h"

#include <algorithm>

#include "emit/blocks.h"
#include "emit/expression.h"
#include "emit/invariants.h"

namespace toroid {
namespace {

/// Extremes start beyond any subscript, and within the sizes that the guard takes.
constexpr const char* kFarAway = "(1L << 47)";

/// Whether `read` may be an array that was written with one of `types`.
bool may_be_any(const Variable& read, const std::set<Type>& types) {
  return read.rank() > 0 && std::ranges::any_of(types, [&](Type written) {
           const auto [fewer, more] =
               std::minmax({size_in_bytes(written), size_in_bytes(read.type)});
           return fewer == 1 || (is_integer(written) == is_integer(read.type) &&
                                 (fewer == more || !is_integer(written)));
         });
}

std::set<Type> written_types(const Scop& scop) {
  std::set<Type> types;
  for (int variable = 0; variable < std::ssize(scop.variables); ++variable)
    if (const Variable& own = scop.variables[variable];
        !own.is_temporary() && own.by_name.empty() && is_written(scop, variable))
      types.insert(own.type);
  return types;
}

class InspectorPrinter {
 public:
  InspectorPrinter(const Scop& scop, const Inspector& inspector, std::string region,
                   std::string sizes)
      : scop_(&scop),
        inspector_(&inspector),
        variables_(&inspector.program.variables),
        loaded_(loaded_in(inspector.program.body)),
        region_(std::move(region)),
        sizes_(std::move(sizes)) {}

  std::string run() {
    // Only the last inspector follows indices, and it has all other sizes.
    const std::set<std::int64_t> suspects = inspector_ == &scop_->inspectors.back()
                                                ? arrays_like(written_types(*scop_))
                                                : std::set<std::int64_t>();
    choose_watched(suspects);
    Code loops;
    print_nodes(loops, inspector_->program.body,
                [&](const ExprPtr& expr) { return print_expression(expr, speller_); });

    Code code;
    const auto for_each_result = [&](llvm::StringRef text) {
      for (const Extremes& result : inspector_->results)
        code.add(text, {{"least", result.least->text},
                        {"greatest", result.greatest->text},
                        {"far", kFarAway}});
    };
    if (!arrays_like(scop_->residency.types).empty()) code.add("toroid_fetch_all();");
    for_each_result("long $least = 0, $greatest = -1;");
    code.add("{");
    if (!suspects.empty())
      code.add("const long toroid_sizes_so_far[] = {" + sizes_ + "};\nif (toroid_guards_hold(&" +
               region_ + ", toroid_sizes_so_far, toroid_arguments)) {");
    code.add((watched_.empty() ? "" : "__label__ toroid_inspected;\n") + declarations_);
    for_each_result("$least = $far, $greatest = -$far;");
    code.add(loops.text() + (watched_.empty() ? "" : "toroid_inspected:"));
    for_each_result("if ($greatest < $least) $least = 0, $greatest = -1;");
    code.add(suspects.empty() ? "}" : "}\n}");
    return code.text();
  }

 private:
  [[nodiscard]] std::set<std::int64_t> arrays_like(const std::set<Type>& types) const {
    std::set<std::int64_t> arrays = loaded_;
    std::erase_if(arrays, [&](std::int64_t id) { return !may_be_any((*variables_)[id], types); });
    return arrays;
  }

  /// The guard that runs first misses the elements at subscripts that are yet to be found. Where
  /// the inspector reads such elements, it tests each of those reads, and all others too if the
  /// region writes such elements.
  void choose_watched(const std::set<std::int64_t>& suspects) {
    std::set<std::int64_t> followed;
    for (const auto& [least, greatest, array] : inspector_->results) {
      if (!array) continue;
      if (loaded_.contains(*array)) followed.insert(*array);
      if (is_written(*scop_, static_cast<int>(*array)))
        widths_written_.push_back("(" + greatest->text + " - " + least->text + ")");
    }
    for (const std::int64_t id : suspects)
      if (widths_written_.empty() ? followed.contains(id) : !followed.empty()) watched_.insert(id);
  }

  /// Everything that comes from the user's scope is read once, into a variable.
  std::string local(const std::string& name, const std::string& type, const std::string& value) {
    const auto [entry, is_new] =
        names_.try_emplace(name + value, "toroid_" + name + "_" + std::to_string(names_.size()));
    if (is_new) declarations_ += join({type, entry->second, "=", value}, " ") + ";\n";
    return entry->second;
  }

  std::string size(const ExprPtr& value) {
    const std::string text = print_invariant(*variables_, value);
    return value->op == Op::Integer ? text : local("size", "const long", text);
  }

  std::string load(const Expr& node) {
    const Variable& variable = (*variables_)[node.id];
    const std::string type(spelling(node.type));
    if (node.operands.empty())
      return local(variable.name, type,
                   variable.is_temporary()
                       ? "0"
                       : print_invariant(*variables_, make(Op::Load, node.type, {}, node.id)));
    std::string address =
        local(variable.name, "const char* const", "(const char*)(" + variable.address + ")");
    for (int at = 0; at < variable.rank(); ++at) {
      const Dimension& dimension = variable.dimensions[at];
      address +=
          " + " + print_operand(node.operands[at], speller_) + " * " + size(dimension.stride);
      if (dimension.pointer_offset)
        address =
            "toroid_row_at(" + address + " + " + std::to_string(*dimension.pointer_offset) + ")";
    }
    if (variable.offset != 0) address += " + " + std::to_string(variable.offset);
    if (watched_.contains(node.id))
      address =
          "TOROID_UNWRITTEN(" +
          join({address, "sizeof(" + type + ")",
                local(variable.name + "_window", "toroid_window", "{1, 0, 0}"),
                widths_written_.empty() ? "0" : join(widths_written_, " + "), region_, sizes_}) +
          ")";
    return "TOROID_LOAD(" + type + ", " + address + ")";
  }

  std::string spell(const Expr& node) {
    if (node.op == Op::Load) return load(node);
    const bool is_result = std::ranges::any_of(inspector_->results, [&](const Extremes& result) {
      return node.text == result.least->text || node.text == result.greatest->text;
    });
    return node.op == Op::Outside && !is_result ? local("size", "const long", node.text) : "";
  }

  const Scop* scop_;
  const Inspector* inspector_;
  const std::vector<Variable>* variables_;
  std::set<std::int64_t> loaded_;
  std::string region_;
  std::string sizes_;
  std::set<std::int64_t> watched_;
  std::vector<std::string> widths_written_;
  Speller speller_ = [this](const Expr& node) { return spell(node); };
  std::map<std::string, std::string> names_;
  std::string declarations_;
};

}  // namespace

std::string print_inspectors(const Scop& scop, const std::string& region,
                             const std::string& sizes) {
  std::string text;
  for (const Inspector& inspector : scop.inspectors)
    text += InspectorPrinter(scop, inspector, region, sizes).run();
  return text;
}

}  // namespace toroid

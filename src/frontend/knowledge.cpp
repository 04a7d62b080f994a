#include "frontend/knowledge.h"

namespace toroid::frontend {
namespace {

/// Two objects of one class are either the same or apart.
bool are_aligned(const Object& left, const Object& right) {
  return &left == &right || (left.type->isRecordType() &&
                             left.type->getAsRecordDecl() == right.type->getAsRecordDecl());
}

}  // namespace

Value Value::member(std::int64_t bytes) const {
  if (!is_address()) return {};
  return {kind, object, offset ? std::optional(*offset + bytes) : offset, false, spelling};
}

Value Value::somewhere() const {
  return is_address() ? Value{kind, object, {}, is_in_array, spelling} : Value{};
}

bool may_overlap(const Cell& left, const Cell& right) {
  const auto [lesser, greater] = std::minmax(left.object->kind, right.object->kind);
  if (left.object != right.object && greater != Object::Kind::Captured &&
      (greater != Object::Kind::Indirect || lesser == Object::Kind::Own))
    return false;
  return !left.offset || !right.offset || !are_aligned(*left.object, *right.object) ||
         (*left.offset < *right.offset + right.bytes && *right.offset < *left.offset + left.bytes);
}

Value Knowledge::load(const Value& address, std::int64_t bytes) const {
  const auto cell = cells_.find({address.object, address.offset, bytes});
  return cell != cells_.end() ? cell->second : Value{};
}

void Knowledge::store(const Value& address, std::int64_t bytes, const Value& value) {
  const Cell written{address.object, address.offset, bytes};
  std::erase_if(cells_, [&](const auto& entry) {
    const auto& [cell, old] = entry;
    const bool stays_either_way = old == value && cell.offset == written.offset &&
                                  cell.bytes == bytes && are_aligned(*cell.object, *written.object);
    return may_overlap(cell, written) && !stays_either_way;
  });
  if (address.offset && value.is_known()) cells_[written] = value;
}

void Knowledge::copy(const Value& to, const Value& from, std::int64_t bytes) {
  const std::map<Cell, Value> before = cells_;
  store(to, bytes, {});
  for (const auto& [cell, value] : before)
    if (const auto& [object, offset, size] = cell; object == from.object && from.offset &&
                                                   *offset >= *from.offset &&
                                                   *offset + size <= *from.offset + bytes)
      store(to.member(*offset - *from.offset), size, value);
}

void Knowledge::meet(const Knowledge& other) {
  std::erase_if(cells_, [&](const auto& entry) {
    const auto twin = other.cells_.find(entry.first);
    return twin == other.cells_.end() || twin->second != entry.second;
  });
}

}  // namespace toroid::frontend

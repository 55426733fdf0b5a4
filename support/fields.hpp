#pragma once

// A struct that is saved lists its fields once, right below its definition:
//
//   STEPBENCH_FIELDS(Op) {
//     STEPBENCH_FIELD(name, key);
//     STEPBENCH_FIELD(count, sum);
//   }
//
// Writing and reading JSON, the schema and merging all follow from that list. A key that a file
// lacks keeps the member's default, so a new field needs no new format number.

#include <cstdint>
#include <type_traits>

namespace stepbench {

/// How a field's values are combined when results from several processes are merged into one.
enum class Merge : std::uint8_t {
  first,       ///< the first part's value
  first_set,   ///< the first value that is not empty
  sum,         ///< of numbers, or entry by entry of a ledger or a map
  ranked_sum,  ///< a sum that also orders its list, the largest first
  least,
  most,
  mean,
  per_step,  ///< a mean in which each part counts by its samples, and as 0 where it has no value
  append,    ///< lists, one after the other
  unite,     ///< lists, without repeating an element
  each,      ///< a struct, field by field. In a list, the elements with equal keys are merged
  key,       ///< identifies an element of such a list
  derived,   ///< computed again from the merged fields, in result/merge.cpp
};

template <Merge Rule, bool OfLedger>
struct FieldRule {
  static constexpr Merge merge = Rule;
  /// The field describes the steps that have a ledger. It is merged only from the parts whose
  /// ledgers can be added up, so that dividing it by the number of steps stays right.
  static constexpr bool of_ledger = OfLedger;
};

/// Calls `visit(name, pointer to member, FieldRule)` for each field of `T`, in the order of its
/// list.
template <class T, class Visit>
void for_each_field(Visit&& visit) {
  list_fields(std::type_identity<T>{}, visit);
}

}  // namespace stepbench

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define STEPBENCH_FIELDS(Type)              \
  template <class Visit, class Self = Type> \
  void list_fields(std::type_identity<Type> /*type*/, Visit&& visit)
#define STEPBENCH_FIELD(member, rule) \
  visit(#member, &Self::member, ::stepbench::FieldRule<::stepbench::Merge::rule, false>{})
#define STEPBENCH_LEDGER_FIELD(member, rule) \
  visit(#member, &Self::member, ::stepbench::FieldRule<::stepbench::Merge::rule, true>{})
// NOLINTEND(bugprone-macro-parentheses)

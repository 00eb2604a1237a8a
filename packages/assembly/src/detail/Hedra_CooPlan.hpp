#pragma once
// Sums a list of values into a matrix's or a vector's entries. Each entry gathers its values in the list's order, so
// the result is reproducible and there are no atomics. CPU threads get the same sums by bands.
// Bytes: 12 for each value, and 8 for each entry, or 12 if some entry has no value or several.

#include "detail/Hedra_Bands.hpp"
#include "detail/Hedra_MatrixState.hpp"

namespace Hedra::Detail {

template <class Node>
class CooPlan {
  using Exec = typename Node::execution_space;

 public:
  // Value i goes to entry entryOf(i), or nowhere if that is negative.
  CooPlan(const DeviceArray<const std::int64_t, Node>& entryOf, std::int64_t entries);

  std::size_t size() const { return size_; }

  void requireCount(std::size_t values) const;

  template <class Scalar>
  void sumAll(const Exec& exec, const Scalar* values, const FillTargets<Scalar>& targets, Combine combine);

  // Adds values first, ..., first + count - 1 of the list. The first call allocates 4 bytes for each value.
  template <class Scalar>
  void addBatch(const Exec& exec, std::size_t first, std::size_t count, const Scalar* batch,
                const FillTargets<Scalar>& targets);

 private:
  static constexpr int run = 512;  // the values in each part of the list that bands_ refers to
  std::size_t size_;
  int entries_;
  DeviceArray<int, Node> sources_, starts_, entryOf_;  // starts_ is empty if each entry has exactly one value
  std::vector<Band> bands_;
};

}  // namespace Hedra::Detail

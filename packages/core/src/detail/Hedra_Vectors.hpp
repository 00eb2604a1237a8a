#pragma once
// Tpetra vectors as kernels see them. Hedra keeps pointers and never views: while a view of the device's side is
// alive, Tpetra refuses access to the host's.

#include <Tpetra_Vector.hpp>
#include <optional>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {

template <class View, class MultiVector>
auto* columnOf(const View& view, const MultiVector& x, std::size_t j) {
  return view.data() + view.stride(1) * (x.isConstantStride() ? j : Tpetra::getMultiVectorWhichVectors(x)[j]);
}

template <class MultiVector>
const auto* readable(const MultiVector& x, std::size_t j = 0) {
  return columnOf(x.getLocalViewDevice(Tpetra::Access::ReadOnly), x, j);
}

template <class MultiVector>
auto* writable(MultiVector& x, std::size_t j = 0) {
  return columnOf(x.getLocalViewDevice(Tpetra::Access::ReadWrite), x, j);
}

// For a caller that overwrites all of x, so that newer values on the host need not come to the device.
template <class MultiVector>
auto* overwritable(MultiVector& x, std::size_t j = 0) {
  return x.isConstantStride() ? columnOf(x.getLocalViewDevice(Tpetra::Access::OverwriteAll), x, j) : writable(x, j);
}

// The y of y = ... + beta y.
template <class MultiVector, class Scalar>
auto* resultOf(MultiVector& y, std::size_t j, Scalar beta) {
  return beta == 0 ? overwritable(y, j) : writable(y, j);
}

template <class MultiVector>
int lengthOf(const MultiVector& x) {
  return static_cast<int>(x.getLocalLength());
}

// Whether any columns share memory.
template <class MultiVector>
bool overlap(const MultiVector& x, const MultiVector& y) {
  if (!x.aliases(y) && !y.aliases(x)) return false;
  for (std::size_t i = 0; i < x.getNumVectors(); ++i) {
    for (std::size_t j = 0; j < y.getNumVectors(); ++j) {
      const auto *a = readable(x, i), *b = readable(y, j);
      if (a < b + lengthOf(y) && b < a + lengthOf(x)) return true;
    }
  }
  return false;
}

// Zeros that live on the device. The host's side is reserved and never touched, so it takes neither time nor pages.
template <class MultiVector>
MultiVector workVector(const std::string& label, const RCP<const typename MultiVector::map_type>& map,
                       std::size_t columns = 1) {
  using Dual = typename MultiVector::dual_view_type;
  const std::size_t rows = localSize(*map);
  const typename Dual::t_dev device(label, rows, columns);
  if constexpr (std::is_same_v<typename Dual::t_dev::memory_space, typename Dual::t_host::memory_space>) {
    return MultiVector(map, Dual(device, device));
  } else {
    Dual dual(device, typename Dual::t_host(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), rows, columns));
    dual.modify_device();
    return MultiVector(map, dual);
  }
}

// A work vector that is made when it is first needed, and again if the number of columns changes.
template <class MultiVector>
class LazyVector {
 public:
  explicit LazyVector(const char* label) : label_(label) {}

  MultiVector& on(const RCP<const typename MultiVector::map_type>& map, std::size_t columns = 1) {
    if (!vector_ || vector_->getNumVectors() != columns) vector_.emplace(workVector<MultiVector>(label_, map, columns));
    return *vector_;
  }

 private:
  const char* label_;
  std::optional<MultiVector> vector_;
};

template <class Map>
std::string describeMap(const Map& map) {
  return text(map.getGlobalNumElements(), " entries, ", localSize(map), " of them on rank ", map.getComm()->getRank());
}

// Local. Throws unless an operand's map holds, on this rank, the same indices in the same order as the expected one.
template <class Map>
void requireMap(const Map& found, const Map& expected, const char* operand, const char* expectedName) {
  if (&found == &expected || found.locallySameAs(expected)) return;
  const bool sameSizes = describeMap(found) == describeMap(expected);
  throw Error(text(operand, " must be on ", expectedName, " (", describeMap(expected), "), but its map has ",
                   sameSizes ? "other global indices" : describeMap(found), ". Make it from that map."));
}

// requireMap for a hot path. Comparing two map objects can take a pass over them, so it remembers the last match.
template <class Map>
class MapCheck {
 public:
  MapCheck(RCP<const Map> expected, const char* name) : expected_(std::move(expected)), name_(name) {}

  const RCP<const Map>& map() const { return expected_; }

  void require(const RCP<const Map>& found, const char* operand) const {
    if (found.get() == expected_.get() || found.get() == matched_.get()) return;
    requireMap(*found, *expected_, operand, name_);
    if (found.has_ownership()) matched_ = found;
  }

 private:
  RCP<const Map> expected_;
  const char* name_;
  mutable RCP<const Map> matched_;
};

// The communicator over which a vector's entries are summed; none if each rank holds them all.
template <class Map>
const Comm* reductionComm(const Map& map) {
  return map.isDistributed() ? map.getComm().get() : nullptr;
}

}  // namespace Hedra::Detail

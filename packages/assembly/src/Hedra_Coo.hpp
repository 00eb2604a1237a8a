#pragma once
/// \file
/// Assembly from lists of indices and values. The indices are given once, as std::vectors or Kokkos views of any
/// integer type, on the host or the device. They are global, and may name rows of other ranks. Repeats are summed, in
/// the list's order; an entry with a negative index is skipped. A rank may give fewer than 2^31 of them.

#include <functional>

#include "Hedra_FixedMatrix.hpp"
#include "detail/Hedra_CooPlan.hpp"

namespace Hedra {

/// A COO fill whose values come a part at a time, so that only one part need exist.
template <class Scalar = DefaultScalar, class Node = DefaultNode>
class [[nodiscard]] CooBatches {
 public:
  using execution_space = typename Node::execution_space;

  /// Coo and CooVector make these.
  CooBatches(std::shared_ptr<Detail::CooPlan<Node>> plan, RCP<const Comm> comm, const execution_space& exec,
             const Detail::FillTargets<Scalar>& targets, std::function<void()> finish)
      : plan_(std::move(plan)), comm_(std::move(comm)), exec_(exec), targets_(targets), finish_(std::move(finish)) {}

  /// A fill can be moved, but not copied.
  CooBatches(CooBatches&&) noexcept = default;

  /// Local. The next values of the list, on the device. Kernels on the same instance may overwrite them afterwards.
  void add(const DeviceSpan<const Scalar, Node>& values);

  /// Collective. Ends the fill; throws on all ranks if any gave more or fewer values than indices.
  void close();

 private:
  std::shared_ptr<Detail::CooPlan<Node>> plan_;
  RCP<const Comm> comm_;
  execution_space exec_;
  Detail::FillTargets<Scalar> targets_;
  std::function<void()> finish_;
  std::size_t given_ = 0;
};

/// A matrix's entries as lists of rows and columns. Copies are cheap and share the plan.
template <class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal, class Node = DefaultNode>
class Coo {
 public:
  using map_type = Tpetra::Map<LO, GO, Node>;
  using execution_space = typename Node::execution_space;

  /// Collective. Builds the graph and the plan. The domain map is the row map unless one is given.
  template <class Rows, class Columns>
  Coo(const RCP<const map_type>& rowMap, const Rows& rows, const Columns& columns,
      const RCP<const map_type>& domainMap = Teuchos::null)
      : Coo(Indices{Detail::indicesOnDevice<GO, Node>(rows), Detail::indicesOnDevice<GO, Node>(columns)}, rowMap,
            domainMap.is_null() ? rowMap : domainMap) {}

  /// The graph for this list's matrices. An entry whose values sum to zero stays in it.
  const FixedGraph<LO, GO, Node>& graph() const { return graph_; }

  /// Collective. Fills A, a matrix on graph(), from device values in the order of the indices.
  template <class Scalar>
  void fill(FixedMatrix<Scalar, LO, GO, Node>& A, const std::common_type_t<DeviceSpan<const Scalar, Node>>& values,
            Combine combine = Combine::Replace, const execution_space& exec = {}) const;

  /// Collective. Opens a fill that gives the same bits as fill(). A refuses reads and other fills until it is closed.
  template <class Scalar>
  CooBatches<Scalar, Node> inBatches(FixedMatrix<Scalar, LO, GO, Node>& A, Combine combine = Combine::Replace,
                                     const execution_space& exec = {}) const;

 private:
  struct Indices {
    DeviceArray<const GO, Node> rows, columns;
  };
  Coo(const Indices& indices, const RCP<const map_type>& rowMap, const RCP<const map_type>& domainMap);
  void requireOwnGraph(const FixedGraph<LO, GO, Node>& graph) const;

  FixedGraph<LO, GO, Node> graph_;
  std::shared_ptr<Detail::CooPlan<Node>> plan_;
};

/// A vector's entries as a list of indices.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class CooVector {
 public:
  using map_type = Tpetra::Map<LO, GO, Node>;
  using vector_type = Tpetra::Vector<Scalar, LO, GO, Node>;
  using execution_space = typename Node::execution_space;

  /// Collective.
  template <class Rows>
  CooVector(const RCP<const map_type>& map, const Rows& rows) : map_(map, "the map of the COO indices") {
    plan(Detail::indicesOnDevice<GO, Node>(rows));
  }

  /// Collective. Fills b from device values in the order of the indices.
  void fill(vector_type& b, const DeviceSpan<const Scalar, Node>& values, Combine combine = Combine::Replace,
            const execution_space& exec = {}) const;

  /// Collective. Opens a fill in batches. b must live until it is closed. Several vectors' fills may be open at once.
  CooBatches<Scalar, Node> inBatches(vector_type& b, Combine combine = Combine::Replace,
                                     const execution_space& exec = {}) const;

 private:
  void plan(const DeviceArray<const GO, Node>& rows);
  using Shared = std::shared_ptr<Detail::Halo<Scalar, Node>>;
  std::pair<Detail::FillTargets<Scalar>, Shared> open(vector_type& b, Combine combine,
                                                      const execution_space& exec) const;

  Detail::MapCheck<map_type> map_;
  std::shared_ptr<Detail::CooPlan<Node>> plan_;
  std::shared_ptr<const Detail::HaloPlan<Node>> haloPlan_;
  std::shared_ptr<std::vector<Shared>> buffers_;  // for other ranks' entries; an open fill holds one
};

}  // namespace Hedra

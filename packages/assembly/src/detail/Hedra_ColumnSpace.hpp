#pragma once
// A rank's columns: first those that it owns, in the order of the domain map, then the ghosts.

#include <Tpetra_CrsGraph.hpp>

#include "Hedra_Ghosted.hpp"
#include "detail/Hedra_Groups.hpp"
#include "detail/Hedra_Vectors.hpp"

namespace Hedra::Detail {

Origin newOrigin();

template <class LO, class GO, class Node>
class ColumnSpace {
 public:
  using Map = Tpetra::Map<LO, GO, Node>;
  using Exec = typename Node::execution_space;

  // Collective. All of the domain map, then the given distinct indices of other ranks, by owner.
  ColumnSpace(const RCP<const Map>& domainMap, std::vector<GO> ghosts);

  // Collective. A graph's columns. Owned ones that are out of the domain map's order count as ghosts.
  explicit ColumnSpace(const Tpetra::CrsGraph<LO, GO, Node>& graph);

  const RCP<const Map>& domainMap() const { return domain_.map(); }
  const RCP<const Map>& columnMap() const { return columnMap_; }
  Origin origin() const { return origin_; }
  int owned() const { return owned_; }
  int size() const { return localSize(*columnMap_); }
  const std::shared_ptr<const HaloPlan<Node>>& haloPlan() const { return haloPlan_; }

  // Collective. The graph with these sorted local rows.
  RCP<const Tpetra::CrsGraph<LO, GO, Node>> makeGraph(const RCP<const Map>& rowMap,
                                                      const Groups<int, Node>& rows) const;

  // Collective.
  template <class Scalar>
  Ghosted<Scalar> ghosted(const Tpetra::Vector<Scalar, LO, GO, Node>& x, bool rowIsEntry);

  // Collective. Exchanges the ghosts of every Ghosted that is alive.
  void refreshReaders(const Exec& exec);

 private:
  struct Reader {
    virtual ~Reader() = default;
    virtual void refresh(const Exec& exec) = 0;
    Kokkos::View<char, Kokkos::HostSpace> lease{"Hedra::ghosted reader"};
  };
  template <class Scalar>
  struct ReaderOf;

  Origin origin_ = newOrigin();
  MapCheck<Map> domain_;
  RCP<const Map> columnMap_;
  int owned_;
  std::vector<int> ghostOwners_;
  std::shared_ptr<const HaloPlan<Node>> haloPlan_;
  std::vector<std::unique_ptr<Reader>> readers_;
};

}  // namespace Hedra::Detail

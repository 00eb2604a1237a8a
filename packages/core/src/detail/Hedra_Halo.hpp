#pragma once
// Ghost values: copies of chosen entries of a distributed vector, in a small buffer of their own.

#include <optional>

#include "detail/Hedra_Channel.hpp"
#include "detail/Hedra_Owners.hpp"
#include "detail/Hedra_Scatter.hpp"

namespace Hedra::Detail {

// Who sends what. It never changes, so any number of Halo objects share one.
template <class Node>
struct HaloPlan {
  // Collective. Ghost g is a copy of the entry at places[g], which may be on this rank. Repeats are allowed.
  HaloPlan(const RCP<const Comm>& comm, const std::vector<Place>& places);

  int ghosts() const { return static_cast<int>(sources.size()); }

  Routes routes;
  DeviceArray<int, Node> sent;     // the owned entry for each outgoing item
  DeviceArray<int, Node> sources;  // for each ghost: an owned entry, or the complement of an incoming item
};

// Reads ghosts where they have arrived.
template <class Scalar>
struct Arrivals {
  const int* sources;
  const Scalar *owned, *incoming;
  std::size_t stride;
  int columns;

  KOKKOS_FUNCTION Scalar operator()(int ghost, int j = 0) const {
    const int source = sources[ghost];
    return source >= 0 ? owned[source + j * stride] : incoming[static_cast<std::size_t>(~source) * columns + j];
  }
};

// A vector as kernels read it by local column: owned entries from the vector itself, the others from a Halo.
template <class Scalar>
struct Operand {
  const Scalar *owned, *ghosts;
  int ownedCount;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int column) const {
    return *(column < ownedCount ? owned + column : ghosts + (column - ownedCount));
  }
};

// The same, for columns that are all owned.
template <class Scalar>
struct OwnedOperand {
  const Scalar* x;
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int column) const { return x[column]; }
};

// One user's buffers. The exchanges are collective.
template <class Scalar, class Node>
class Halo {
  using Exec = typename Node::execution_space;

 public:
  explicit Halo(std::shared_ptr<const HaloPlan<Node>> plan);

  const HaloPlan<Node>& plan() const { return *plan_; }

  // Column j starts at j * plan().ghosts(). It moves only when start() is given more columns than ever before.
  Scalar* ghosts() const { return ghosts_.data(); }

  // Sends this rank's part. If there is any to send or receive, it waits for exec.
  void start(const Exec& exec, const Scalar* owned, int columns = 1, std::size_t stride = 0);

  // Waits for the messages. arrive() leaves ghosts() to the caller; finish() fills it.
  Arrivals<Scalar> arrive();
  void finish(const Exec& exec);

  void exchange(const Exec& exec, const Scalar* owned) {
    start(exec, owned);
    finish(exec);
  }

  // The transpose of an exchange: adds ghosts() to the entries that they are copies of.
  void addToOwners(const Exec& exec, Scalar* owned);

 private:
  struct Reverse {
    explicit Reverse(const HaloPlan<Node>& plan);
    Channel<Scalar, Node> channel;
    Scatter<Node> fromOthers, fromSelf;
  };

  std::shared_ptr<const HaloPlan<Node>> plan_;
  Channel<Scalar, Node> channel_;
  DeviceArray<Scalar, Node> ghosts_;
  Arrivals<Scalar> arrivals_{};
  std::optional<Reverse> reverse_;
};

}  // namespace Hedra::Detail

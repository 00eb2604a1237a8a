#pragma once
// Runs a pass over the points of an expression, by the cheapest traversal that its type allows.

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_BoxTraversal.hpp"
#include "detail/Hedra_Tree.hpp"

namespace Hedra::Detail {

// Gives a pass its points from their numbers.
template <class Pass, bool Indexed>
struct OnNumberedPoints : Pass {
  Triple extents;
  bool lastIndexFastest;

  KOKKOS_FORCEINLINE_FUNCTION auto point(int i) const {
    if constexpr (Indexed) {
      const int fastest = extents[lastIndexFastest ? 2 : 0], line = i / fastest;
      const int low = i % fastest, high = line / extents[1];
      return IndexedPoint{i, {{lastIndexFastest ? high : low, line % extents[1], lastIndexFastest ? low : high}}};
    } else {
      return FlatPoint{i};
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION auto load(int i) const { return Pass::load(point(i)); }
  template <class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto store(int i, const Loaded& loaded) const {
    return Pass::store(point(i), loaded);
  }
};

template <class E>
inline constexpr bool runsOnBox = E::traits.needsPosition || (E::traits.dim > 0 && E::traits.hasIndexedViews);

template <class E>
constexpr int ghostsNeeded() {
  if constexpr (E::traits.location == Location::Faces) {
    return std::max({reachOf<E, 0>().ghosts, reachOf<E, smaller(1, E::traits.dim - 1)>().ghosts,
                     reachOf<E, E::traits.dim - 1>().ghosts});
  } else {
    return reachOf<E, atCell>().ghosts;
  }
}

template <class E>
void finishBinding(Binder& binder) {
  binder.finish(ghostsNeeded<E>(), E::traits.location == Location::Faces ? E::traits.dim : 0);
}

template <class E, int Face, class Pass>
void evaluateOnBox(const char* label, const typename NodeOf<E>::execution_space& exec, const Comm* comm,
                   const Geometry& geometry, const Pass& pass) {
  constexpr Reach reach = reachOf<E, Face>();
  runOnBox<E::traits.dim, Face, (reach.ghosts > 0), reach.reads, NodeOf<E>>(label, exec, comm, geometry, reach, pass);
}

// A box of faces is traversed once for each direction; passFor(n) is the pass of traversal n.
// E is an expression that has all of the statement's leaves.
template <class E, class PassFor>
void evaluate(const char* label, const typename NodeOf<E>::execution_space& exec, const Comm* comm,
              const Binder& binder, const PassFor& passFor) {
  using Pass = decltype(passFor(0));
  if constexpr (runsOnBox<E> && E::traits.location == Location::Faces) {
    evaluateOnBox<E, 0>(label, exec, comm, binder.geometry(), passFor(0));
    if constexpr (E::traits.dim > 1) evaluateOnBox<E, 1>(label, exec, comm, binder.geometry(), passFor(1));
    if constexpr (E::traits.dim > 2) evaluateOnBox<E, 2>(label, exec, comm, binder.geometry(), passFor(2));
  } else if constexpr (runsOnBox<E>) {
    evaluateOnBox<E, atCell>(label, exec, comm, binder.geometry(), passFor(0));
  } else {
    if constexpr (E::traits.hasViews) {
      if (!binder.allDense()) {
        Triple extents{{1, 1, 1}};
        for (int axis = 0; axis < binder.shape().rank; ++axis)
          extents[axis] = static_cast<int>(binder.shape().extents[axis]);
        return runPointwise<NodeOf<E>>(label, exec, comm, binder.points(),
                                       OnNumberedPoints<Pass, true>{passFor(0), extents, binder.lastIndexFastest()});
      }
    }
    runPointwise<NodeOf<E>>(label, exec, comm, binder.points(), OnNumberedPoints<Pass, false>{passFor(0), {}, false});
  }
}

}  // namespace Hedra::Detail

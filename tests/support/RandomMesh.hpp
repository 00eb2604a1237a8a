#pragma once
// Triangles and quadrilaterals on random nodes and random ranks, with two unknowns at a node.

#include "support/Testing.hpp"

namespace Support {

// Its values depend on the element's number in the whole mesh, so not on the ranks.
template <int Nodes>
struct RandomElement {
  static constexpr int size = 2 * Nodes;
  Hedra::DeviceArray<const int> numbers;

  KOKKOS_FUNCTION static double entry(int number, int i, int j) {
    return uniform((number * 16 + i) * 16 + j + Nodes * 1000000) - 0.5;
  }
  KOKKOS_FUNCTION static double load(int number, int i) { return entry(number, i, 15); }

  KOKKOS_FUNCTION void operator()(Hedra::ElementRow<Nodes, 2>& row) const {
    for (int j = 0; j < size; ++j) row[j] += entry(numbers(row.element()), 2 * row.node() + row.component(), j);
    row.load() += load(numbers(row.element()), row.index());
  }
  KOKKOS_FUNCTION void operator()(Hedra::ElementMatrix<Nodes, 2>& K) const {
    for (int k = 0; k < size * size; ++k) K(k / size, k % size) += entry(numbers(K.element()), k / size, k % size);
    for (int i = 0; i < size; ++i) K.load(i) += load(numbers(K.element()), i);
  }
  KOKKOS_FUNCTION void operator()(Hedra::ElementAction<Nodes, 2>& action) const {
    for (int k = 0; k < size * size; ++k)
      action.y[k / size] += entry(numbers(action.element), k / size, k % size) * action.x[k % size];
  }
};

struct RandomMesh {
  // Odd seeds give Hedra a map of owners, and even ones let it choose. With a hub, one node is in most triangles.
  RandomMesh(unsigned seed, GO nodes, bool hub = false)
      : expected{2 * nodes, 2 * nodes}, loads(2 * nodes), random_(seed), nodes_(nodes) {
    const std::vector<Hedra::ElementBlock<>> blocks{{generate(triangles, hub), 3},
                                                    {generate(quadrilaterals, false), 4}};
    mesh = seed % 2 != 0 ? Hedra::ElementMesh<>(scatteredMap(nodes, seed), blocks, 2)
                         : Hedra::ElementMesh<>(world(), blocks, 2);
  }

  RandomElement<3> triangles;
  RandomElement<4> quadrilaterals;
  std::optional<Hedra::ElementMesh<>> mesh;
  Sparse expected;
  Values loads;

 private:
  // Element e has node e, so all nodes are used. Some elements name a node twice, as collapsed ones do.
  template <int Nodes>
  std::vector<GO> generate(RandomElement<Nodes>& functor, bool hub) {
    std::vector<GO> mine;
    std::vector<int> numbers;
    for (int e = 0; e < nodes_; ++e) {
      std::array<GO, Nodes> corner{e};
      for (int a = 1; a < Nodes; ++a) corner[a] = hub && a == 1 ? 0 : static_cast<GO>((e + random_() % 9) % nodes_);
      for (int i = 0; i < 2 * Nodes; ++i) {
        loads[2 * corner[i / 2] + i % 2] += functor.load(e, i);
        for (int j = 0; j < 2 * Nodes; ++j)
          expected.entries[{2 * corner[i / 2] + i % 2, 2 * corner[j / 2] + j % 2}] += functor.entry(e, i, j);
      }
      if (static_cast<int>(random_() % ranks()) != rank()) continue;
      mine.insert(mine.end(), corner.begin(), corner.end());
      numbers.push_back(e);
    }
    functor.numbers = Hedra::Detail::toDevice<Hedra::DefaultNode>("numbers", numbers);
    return mine;
  }

  std::mt19937 random_;
  GO nodes_;
};

inline constexpr std::array strategies{Hedra::Strategy::Default, Hedra::Strategy::Gathered, Hedra::Strategy::Coloured,
                                       Hedra::Strategy::Atomic};

// A chain of two-node elements, dealt to the ranks in turn.
inline std::vector<GO> chain(const std::vector<GO>& nodes) {
  std::vector<GO> mine;
  for (std::size_t e = rank(); e + 1 < nodes.size(); e += ranks()) mine.insert(mine.end(), {nodes[e], nodes[e + 1]});
  return mine;
}

struct Spring {
  KOKKOS_FUNCTION void operator()(Hedra::ElementMatrix<2>& K) const {
    K(0, 0) = K(1, 1) = 1;
    K(0, 1) = K(1, 0) = -1;
    K.load(0) = K.load(1) = 0.5;
  }
};

}  // namespace Support

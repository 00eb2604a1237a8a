#pragma once
/// \file
/// Assembly from elements.

#include "detail/Hedra_ElementFill.hpp"

namespace Hedra {

/// Elements in global node numbers, spread over ranks in any way, and the plan that assembles them. Unknown c of node n
/// has the global index n * unknownsPerNode + c. Copies are cheap and are the same mesh.
template <class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal, class Node = DefaultNode>
class ElementMesh {
 public:
  using map_type = Tpetra::Map<LO, GO, Node>;
  using block_type = ElementBlock<GO, Node>;
  using execution_space = typename Node::execution_space;

  /// Collective. `owners` is a communicator or a Tpetra::Map of the nodes. With a communicator, a node is owned by
  /// the lowest rank that has an element on it. With a map, a rank may have elements on any nodes, whoever owns them.
  template <class Owners>
  ElementMesh(const RCP<Owners>& owners, const std::vector<block_type>& blocks, int unknownsPerNode = 1) {
    if constexpr (std::is_base_of_v<Comm, Owners>) {
      build(owners, Teuchos::null, blocks, unknownsPerNode);
    } else {
      build(Detail::nonNull(owners, "a node map")->getComm(), owners, blocks, unknownsPerNode);
    }
  }

  /// The owners of the nodes.
  const RCP<const map_type>& nodeMap() const { return state_->nodeMap; }

  /// The map of the unknowns, for vectors.
  const RCP<const map_type>& map() const { return state_->columns->domainMap(); }

  /// Collective when first called, which builds it. The graph for this mesh's matrices.
  const FixedGraph<LO, GO, Node>& graph() const { return state_->graph(); }

  /// The number of this rank's elements in a block.
  int elements(int block = 0) const { return state_->block(block).elements; }

  /// A block's nodes, for kernels.
  ElementNodes nodes(int block = 0) const { return state_->nodesOf(state_->block(block)); }

  /// Local; made on the host when first asked for. A block's colours, for kernels that use an Inserter.
  const Colouring<Node>& colouring(int block = 0) const { return state_->block(block).colouring(state_->localNodes()); }

  /// Collective. Reads x, which is on map(), at the unknowns of this rank's elements.
  template <class Scalar>
  Ghosted<Scalar> ghosted(const Tpetra::Vector<Scalar, LO, GO, Node>& x) const {
    return state_->columns->ghosted(x, true);
  }

  /// Local. The device memory of what the strategies used so far have planned; nodes() is not counted.
  std::size_t planBytes() const;

  /// How a fill runs.
  struct Options {
    Combine combine = Combine::Replace;  ///< Whether the matrix and vector start from zero or from their values.
    execution_space exec = {};           ///< The instance to run on.
  };

  /// Collective. Assembles A, a matrix on graph(), from one functor for each block: see byRow() and byElement().
  template <class Scalar, class... Kernels>
  void fill(FixedMatrix<Scalar, LO, GO, Node>& A, const Kernels&... kernels) const {
    fill(Options(), A, kernels...);
  }
  /// The same, with the load vector b in the same pass.
  template <class Scalar, class... Kernels>
  void fill(FixedMatrix<Scalar, LO, GO, Node>& A, Tpetra::Vector<Scalar, LO, GO, Node>& b,
            const Kernels&... kernels) const {
    fill(Options(), A, b, kernels...);
  }
  /// With options.
  template <class Scalar, class... Kernels>
  void fill(const Options& options, FixedMatrix<Scalar, LO, GO, Node>& A, const Kernels&... kernels) const {
    assemble<Scalar>(options, A.state(), nullptr, kernels...);
  }
  /// With options and the load vector.
  template <class Scalar, class... Kernels>
  void fill(const Options& options, FixedMatrix<Scalar, LO, GO, Node>& A, Tpetra::Vector<Scalar, LO, GO, Node>& b,
            const Kernels&... kernels) const {
    assemble<Scalar>(options, A.state(), &b, kernels...);
  }

  /// \cond
  using State = Detail::MeshState<LO, GO, Node>;
  State& state() const { return *state_; }
  /// \endcond

 private:
  void build(const RCP<const Comm>& comm, const RCP<const map_type>& nodeMap, const std::vector<block_type>& blocks,
             int unknowns);

  template <class Scalar, class... Kernels>
  void assemble(const Options& options, Detail::MatrixState<Scalar, LO, GO, Node>& A,
                Tpetra::Vector<Scalar, LO, GO, Node>* b, const Kernels&... kernels) const {
    Detail::guarded(state_->comm(), [&] {
      state_->template requireFit<Kernels...>();
      if (!(A.graph == graph()))
        throw Error("A mesh fills matrices on its own graph: make the matrix from mesh.graph().");
      const auto targets = A.open(options.exec, options.combine, b);
      int next = 0;
      const auto add = [&](const auto& kernel) {
        const Combine combine = next == 0 ? options.combine : Combine::Add;
        Detail::fillBlock(options.exec, *state_, state_->blocks[next++], A, targets, b != nullptr, combine, kernel);
      };
      (add(kernels), ...);
      A.send(options.exec, targets, b != nullptr);
      A.close(options.exec);
    });
  }

  std::shared_ptr<State> state_;
};

}  // namespace Hedra

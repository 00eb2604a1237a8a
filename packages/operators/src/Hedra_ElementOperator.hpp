#pragma once
/// \file
/// A matrix-free operator from element functors.

#include "Hedra_ElementMesh.hpp"
#include "detail/Hedra_ElementSums.hpp"

namespace Hedra {

/// The operator that ElementMesh::fill() would make of some functors, with neither values nor a graph: each apply calls
/// them again. Wrap it in Constrained for Dirichlet conditions. See elementOperator().
template <class Scalar, class LO, class GO, class Node, class... Kernels>
class ElementOperator : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;

 public:
  using typename Base::execution_space;
  using typename Base::multivector_type;

  /// Collective.
  explicit ElementOperator(const ElementMesh<LO, GO, Node>& mesh, const Kernels&... kernels)
      : Base(mesh.map(), mesh.map()), mesh_(mesh), kernels_(kernels...), operand_(makeHalo()), result_(makeHalo()) {
    Detail::together(this->comm(), [&] { mesh.state().template requireFit<Kernels...>(); });
  }

  /// Collective. The same operator with its values stored.
  FixedMatrix<Scalar, LO, GO, Node> assemble() const {
    FixedMatrix<Scalar, LO, GO, Node> A(mesh_.graph());
    assemble(A);
    return A;
  }
  /// Collective. Refills a matrix on the mesh's graph.
  void assemble(FixedMatrix<Scalar, LO, GO, Node>& A) const {
    std::apply([&](const auto&... kernels) { mesh_.fill(A, kernels...); }, kernels_);
  }

  /// It knows the blocks of any size that divides the unknowns at a node.
  bool copyDiagonalBlocks(multivector_type& blocks) const override {
    const int size = static_cast<int>(blocks.getNumVectors());
    if (mesh_.state().unknowns % size != 0) return false;
    for (int j = 0; j < size; ++j)
      sumInto({}, Detail::overwritable(blocks, j), 0, Detail::ElementBlockEntry<Scalar>{size, j});
    return true;
  }

 private:
  using Halo = Detail::Halo<Scalar, Node>;

  std::shared_ptr<Halo> makeHalo() const { return std::make_shared<Halo>(mesh_.state().columns->haloPlan()); }

  void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y, Teuchos::ETransp,
                Scalar alpha, Scalar beta) const override {
    for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
      const Scalar* x = Detail::readable(X, j);
      operand_->exchange(exec, x);
      sumInto(exec, Detail::resultOf(Y, j, beta), beta,
              Detail::ElementProduct<Scalar>{{x, operand_->ghosts(), Detail::lengthOf(X)}, alpha});
    }
  }

  template <class Use>
  void sumInto(const execution_space& exec, Scalar* y, Scalar beta, const Use& use) const {
    using Vectors = Detail::VectorKernels<Scalar, Node>;
    auto& mesh = mesh_.state();
    mesh.columns->refreshReaders(exec);
    if (beta == 0) Vectors::fill(exec, mesh.columns->owned(), y, 0);
    if (beta != 0 && beta != 1) Vectors::update(exec, mesh.columns->owned(), y, beta, y, 0);
    Vectors::fill(exec, result_->plan().ghosts(), result_->ghosts(), 0);
    int next = 0;
    std::apply(
        [&](const auto&... kernels) {
          (Detail::addElementSums(exec, mesh, mesh.blocks[next++], kernels, use, y, result_->ghosts()), ...);
        },
        kernels_);
    result_->addToOwners(exec, y);
  }

  ElementMesh<LO, GO, Node> mesh_;
  std::tuple<Kernels...> kernels_;
  std::shared_ptr<Halo> operand_, result_;
};

/// Collective. The matrix-free operator of one functor for each block of a mesh: see byRow(), byElement() and
/// byAction().
template <class Scalar = DefaultScalar, class LO, class GO, class Node, class... Kernels>
ElementOperator<Scalar, LO, GO, Node, Kernels...> elementOperator(const ElementMesh<LO, GO, Node>& mesh,
                                                                  const Kernels&... kernels) {
  return ElementOperator<Scalar, LO, GO, Node, Kernels...>(mesh, kernels...);
}

}  // namespace Hedra

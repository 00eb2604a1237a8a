#include "Hedra_Stratimikos.hpp"

#include <Teuchos_AbstractFactoryStd.hpp>
#include <Thyra_DefaultPreconditioner.hpp>
#include <Thyra_LinearOpSourceBase.hpp>
#include <Thyra_LinearOpWithSolveBase.hpp>
#include <Thyra_PreconditionerFactoryBase.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>

#include "Hedra_Solver.hpp"
#include "detail/Hedra_CallersPreconditioner.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class Scalar, class LO, class GO, class Node>
struct ThyraSolver final : Thyra::LinearOpWithSolveBase<Scalar> {
  using Extract = Thyra::TpetraOperatorVectorExtraction<Scalar, LO, GO, Node>;
  using Vectors = Thyra::MultiVectorBase<Scalar>;
  using Criteria = Teuchos::Ptr<const Thyra::SolveCriteria<Scalar>>;

  RCP<const Thyra::VectorSpaceBase<Scalar>> range() const override {
    return source.is_null() ? Teuchos::null : source->getOp()->range();
  }
  RCP<const Thyra::VectorSpaceBase<Scalar>> domain() const override {
    return source.is_null() ? Teuchos::null : source->getOp()->domain();
  }
  bool opSupportedImpl(Thyra::EOpTransp mode) const override { return source->getOp()->opSupported(mode); }
  void applyImpl(Thyra::EOpTransp mode, const Vectors& X, const Teuchos::Ptr<Vectors>& Y, Scalar alpha,
                 Scalar beta) const override {
    source->getOp()->apply(mode, X, Y, alpha, beta);
  }

  bool solveSupportsImpl(Thyra::EOpTransp mode) const override { return Thyra::real_trans(mode) == Thyra::NOTRANS; }
  bool solveSupportsNewImpl(Thyra::EOpTransp mode, Criteria criteria) const override {
    return solveSupportsSolveMeasureTypeImpl(
        mode, criteria.is_null() ? Thyra::SolveMeasureType() : criteria->solveMeasureType);
  }
  bool solveSupportsSolveMeasureTypeImpl(Thyra::EOpTransp mode, const Thyra::SolveMeasureType& measure) const override {
    const bool ofResidual = measure.numerator == Thyra::SOLVE_MEASURE_NORM_RESIDUAL &&
                            measure.denominator != Thyra::SOLVE_MEASURE_NORM_SOLUTION;
    return solveSupportsImpl(mode) && (measure.useDefault() || ofResidual);
  }

  Thyra::SolveStatus<Scalar> solveImpl(Thyra::EOpTransp mode, const Vectors& B, const Teuchos::Ptr<Vectors>& X,
                                       Criteria criteria) const override {
    if (!solveSupportsNewImpl(mode, criteria))
      throw Error("Hedra's Thyra solver has no transposed solve, and measures residuals only.");
    const bool asks = !criteria.is_null() && !criteria->solveMeasureType.useDefault() &&
                      criteria->requestedTol != Thyra::SolveCriteria<Scalar>::unspecifiedTolerance();
    const auto b = Extract::getConstTpetraMultiVector(Teuchos::rcpFromRef(B));
    const auto x = Extract::getTpetraMultiVector(Teuchos::rcpFromPtr(X));
    const Teuchos::Array<Scalar> references = asks ? referenceNorms(criteria->solveMeasureType.denominator, B, *X)
                                                   : Teuchos::Array<Scalar>(B.domain()->dim());
    Thyra::SolveStatus<Scalar> status;
    status.solveStatus = Thyra::SOLVE_STATUS_CONVERGED;
    status.achievedTol = 0;
    int iterations = 0;
    for (int j = 0; j < references.size(); ++j) {
      const Result result = solver->solve(*b->getVector(j), *x->getVectorNonConst(j),
                                          asks ? Tolerances{0, criteria->requestedTol * references[j]} : Tolerances{});
      const auto achieved =
          static_cast<Scalar>(references[j] > 0 ? result.residualNorm / references[j] : result.relativeResidual);
      if (achieved > status.achievedTol || std::isnan(achieved)) status.achievedTol = achieved;
      if (status.solveStatus == Thyra::SOLVE_STATUS_CONVERGED) status.message = text(result.method, ": ", result);
      if (!result.converged()) status.solveStatus = Thyra::SOLVE_STATUS_UNCONVERGED;
      iterations = std::max(iterations, result.iterations);
    }
    status.extraParameters = Teuchos::parameterList();
    status.extraParameters->set("Iteration Count", iterations);
    return status;
  }

  // What a requested tolerance is relative to, for each column.
  Teuchos::Array<Scalar> referenceNorms(Thyra::ESolveMeasureNormType denominator, const Vectors& B,
                                        const Vectors& X) const {
    Teuchos::Array<Scalar> norms(B.domain()->dim(), 1);
    if (denominator == Thyra::SOLVE_MEASURE_ONE) return norms;
    const RCP<Vectors> reference = B.clone_mv();
    if (denominator == Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL) applyImpl(Thyra::NOTRANS, X, reference.ptr(), -1, 1);
    reference->norms_2(norms());
    return norms;
  }

  RCP<const Thyra::LinearOpSourceBase<Scalar>> source;
  RCP<const Thyra::PreconditionerBase<Scalar>> given;
  RCP<Thyra::PreconditionerBase<Scalar>> built;
  RCP<const Tpetra::Operator<Scalar, LO, GO, Node>> A, M;
  Teuchos::ParameterList deck;
  mutable std::optional<Solver<Scalar, LO, GO, Node>> solver;
};

template <class Scalar, class LO, class GO, class Node>
class ThyraFactory final : public Thyra::LinearOpWithSolveFactoryBase<Scalar> {
  using Product = ThyraSolver<Scalar, LO, GO, Node>;
  using Base = Thyra::LinearOpWithSolveBase<Scalar>;
  using Source = RCP<const Thyra::LinearOpSourceBase<Scalar>>;
  using Prec = RCP<const Thyra::PreconditionerBase<Scalar>>;
  using PrecFactory = RCP<Thyra::PreconditionerFactoryBase<Scalar>>;

 public:
  void setParameterList(const RCP<Teuchos::ParameterList>& deck) override { deck_ = deck; }
  RCP<Teuchos::ParameterList> getNonconstParameterList() override { return deck_; }
  RCP<const Teuchos::ParameterList> getParameterList() const override { return deck_; }
  RCP<Teuchos::ParameterList> unsetParameterList() override { return std::exchange(deck_, Teuchos::null); }
  RCP<const Teuchos::ParameterList> getValidParameters() const override { return Teuchos::parameterList(); }

  bool acceptsPreconditionerFactory() const override { return true; }
  void setPreconditionerFactory(const PrecFactory& factory, const std::string&) override { preconditioners_ = factory; }
  PrecFactory getPreconditionerFactory() const override { return preconditioners_; }
  bool supportsPreconditionerInputType(Thyra::EPreconditionerInputType type) const override {
    return type == Thyra::PRECONDITIONER_INPUT_TYPE_AS_OPERATOR;
  }

  bool isCompatible(const Thyra::LinearOpSourceBase<Scalar>& source) const override {
    return dynamic_cast<const Thyra::TpetraLinearOp<Scalar, LO, GO, Node>*>(source.getOp().get()) != nullptr;
  }
  RCP<Base> createOp() const override { return Teuchos::rcp(new Product); }

  void initializeOp(const Source& source, Base* target, Thyra::ESupportSolveUse) const override {
    auto& product = dynamic_cast<Product&>(*target);
    if (!preconditioners_.is_null()) {
      if (product.built.is_null()) product.built = preconditioners_->createPrec();
      preconditioners_->initializePrec(source, product.built.get());
    }
    product.given = Teuchos::null;
    connect(product, source, product.built);
  }

  void initializePreconditionedOp(const Source& source, const Prec& prec, Base* target,
                                  Thyra::ESupportSolveUse) const override {
    auto& product = dynamic_cast<Product&>(*target);
    connect(product, source, product.given = prec);
  }

  void uninitializeOp(Base* target, Source* source, Prec* prec, Source* approximation,
                      Thyra::ESupportSolveUse* use) const override {
    auto& product = dynamic_cast<Product&>(*target);
    if (source != nullptr) *source = product.source;
    if (prec != nullptr) *prec = product.given;
    if (approximation != nullptr) *approximation = Teuchos::null;
    if (use != nullptr) *use = Thyra::SUPPORT_SOLVE_UNSPECIFIED;
    product.source = Teuchos::null;
  }

 private:
  // NOX initialises before every solve, mostly with the same operator, whose solver is then kept.
  void connect(Product& product, const Source& source, const Prec& prec) const {
    if (!isCompatible(*source)) throw Error("Hedra's Thyra solver needs an operator that wraps one of Tpetra's.");
    RCP<const Thyra::LinearOpBase<Scalar>> side;
    if (!prec.is_null()) {
      for (const auto& candidate : {prec->getLeftPrecOp(), prec->getRightPrecOp(), prec->getUnspecifiedPrecOp()}) {
        if (!candidate.is_null()) side = candidate;
      }
    }
    const auto A = Product::Extract::getConstTpetraOperator(source->getOp());
    const auto M = side.is_null() ? Teuchos::null : Product::Extract::getConstTpetraOperator(side);
    const Teuchos::ParameterList deck = deck_.is_null() ? Teuchos::ParameterList() : *deck_;
    if (!product.solver || A != product.A || M != product.M || !Teuchos::haveSameValues(deck, product.deck)) {
      Solver<Scalar, LO, GO, Node> solver(A, deck);
      if (!M.is_null())
        solver.setPreconditioner(CallersPreconditioner<Scalar, LO, GO, Node>(A->getDomainMap(), Teuchos::null, M));
      product.solver = std::move(solver);
    }
    product.deck = deck;
    product.source = source;
    product.A = A;
    product.M = M;
  }

  RCP<Teuchos::ParameterList> deck_;
  PrecFactory preconditioners_;
};

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
RCP<const Teuchos::AbstractFactory<Thyra::LinearOpWithSolveFactoryBase<Scalar>>> thyraFactories() {
  return Teuchos::abstractFactoryStd<Thyra::LinearOpWithSolveFactoryBase<Scalar>,
                                     Detail::ThyraFactory<Scalar, LO, GO, Node>>();
}

#define HEDRA_INSTANCE(S, LO, GO, N) \
  template RCP<const Teuchos::AbstractFactory<Thyra::LinearOpWithSolveFactoryBase<S>>> thyraFactories<S, LO, GO, N>();
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra

#include "Hedra_Solver.hpp"

#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include "Hedra_BlockJacobi.hpp"
#include "Hedra_Chebyshev.hpp"
#include "Hedra_Jacobi.hpp"
#include "Hedra_StockPreconditioner.hpp"
#include "detail/Hedra_Files.hpp"
#include "detail/Hedra_Frame.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_MarketWriter.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class S, class LO, class GO, class N>
RCP<Preconditioner<S, LO, GO, N>> makePreconditioner(const OperatorRef<S, LO, GO, N>& P,
                                                     const PreconditionerSettings& settings) {
  using Kind = PreconditionerSettings::Kind;
  switch (settings.kind) {
    case Kind::None: return Teuchos::null;
    case Kind::Jacobi: return Teuchos::rcp(new Jacobi<S, LO, GO, N>(P, settings.keys));
    case Kind::BlockJacobi: return Teuchos::rcp(new BlockJacobi<S, LO, GO, N>(P, settings.keys));
    case Kind::Chebyshev: return Teuchos::rcp(new Chebyshev<S, LO, GO, N>(P, settings.keys));
    default: return Teuchos::rcp(new StockPreconditioner<S, LO, GO, N>(P, settings.type, settings.keys));
  }
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
struct Solver<Scalar, LO, GO, Node>::State {
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;
  using Frame = Detail::Frame<Scalar, LO, GO, Node>;

  State(const operator_ref& op, const Deck& deck)
      : A(op), comm(op->getDomainMap()->getComm()), settings(deck.loaded(*comm).list(), deck.name(), *comm) {}

  void use(const RCP<Preconditioner<Scalar, LO, GO, Node>>& M) {
    frame = std::make_unique<Frame>(Detail::System<Scalar, LO, GO, Node>{A, M}, settings);
    if (!M.is_null() && settings.reusePreconditioner) M->setReuse(true);
    stockPreconditioner = dynamic_cast<const StockPreconditioner<Scalar, LO, GO, Node>*>(M.get()) != nullptr;
  }

  static void addToBasis(std::vector<Vector>& basis, Vector v) {
    const Scalar before = norm2(v).value();
    Detail::projectOut(basis, v);
    Detail::projectOut(basis, v);
    const Scalar after = norm2(v).value();
    if (!(after > std::sqrt(std::numeric_limits<Scalar>::epsilon()) * before)) {
      throw Error("The vectors of a null space must be finite, not zero, and independent of each other.");
    }
    v.scale(1 / after);
    basis.push_back(v);
  }

  Teuchos::ParameterList asDeck() const {
    Teuchos::ParameterList deck = settings.asDeck();
    for (const char* key : {"Preconditioner Type", "Ifpack2", "MueLu"}) {
      if (callersPreconditioner) deck.remove(key, false);
    }
    if (callersNullSpace) deck.remove("Null Space");
    return deck;
  }

  void writeFailedSystem(const multivector_type& b, const multivector_type& start, const Tolerances& tolerances) const {
    const std::string& prefix = settings.failedSystemPrefix;
    Detail::writeMarket(prefix + "A.mtx", *A.crsMatrix());
    Detail::writeMarket(prefix + "b.mtx", b);
    Detail::writeMarket(prefix + "x0.mtx", start);
    Teuchos::ParameterList deck = asDeck();
    deck.remove("Write Failed System");
    deck.set("Convergence Tolerance", tolerances.relative.value_or(settings.tolerance));
    deck.set("Absolute Tolerance", tolerances.absolute.value_or(settings.absoluteTolerance));
    Detail::together(*comm, [&] {
      if (comm->getRank() != 0) return;
      Detail::ReplacingFile file(prefix + "deck.xml");
      Teuchos::writeParameterListToXmlOStream(deck, file.stream());
      file.commit();
      std::cerr << "Hedra: the solve failed. To repeat it: hedra-solve --matrix=" << prefix << "A.mtx --rhs=" << prefix
                << "b.mtx --guess=" << prefix << "x0.mtx --deck=" << prefix << "deck.xml\n";
      if (callersPreconditioner || callersSource || callersNullSpace)
        std::cerr << "Hedra: these files lack the preconditioner or the null space that the program gave the solver.\n";
    });
  }

  operator_ref A;
  RCP<const Comm> comm;
  Detail::Settings settings;
  std::unique_ptr<Frame> frame;
  bool stockPreconditioner = false;
  bool callersPreconditioner = false, callersSource = false, callersNullSpace = false;  // which no deck can give
  std::vector<Vector> nullSpace;
  Monitor monitor;
  Detail::LazyVector<multivector_type> guess{"Hedra::initial guess"};
};

template <class Scalar, class LO, class GO, class Node>
Solver<Scalar, LO, GO, Node>::Solver(const operator_ref& A, const Deck& deck, const operator_ref& P)
    : state_(Detail::setUp("Hedra::Solver", *A->getDomainMap()->getComm(),
                           [&] { return Detail::makeOwned<State>(A, deck); })) {
  using namespace Detail;
  const Comm& comm = *state_->comm;
  const Settings& settings = state_->settings;
  guarded(comm, [&] {
    const auto rows = A->getRangeMap()->getGlobalNumElements(), columns = A->getDomainMap()->getGlobalNumElements();
    if (rows != columns)
      throw Error(text("A solver needs a square operator, but this one is ", rows, " by ", columns, "."));
    together(comm, [&] {
      requireMap(*A->getRangeMap(), *A->getDomainMap(), "The range of a solver's operator", "its domain map");
      requireMap(*P->getDomainMap(), *A->getDomainMap(), "The operator that a preconditioner is built from",
                 "the solver's map");
    });
    if (!settings.failedSystemPrefix.empty() && A.crsMatrix().is_null()) {
      throw Error(
          "\"Write Failed System\" needs the entries of a matrix, but the operator is matrix-free. Remove the key.");
    }
    together(comm, [&] {
      if (!settings.failedSystemPrefix.empty() && comm.getRank() == 0)
        requireWritable(settings.failedSystemPrefix + "A.mtx");
    });
    state_->use(makePreconditioner(P, settings.preconditioner));
    state_->callersSource = &*P != &*A;
    if (settings.constantNullSpace) {
      auto ones = workVector<typename State::Vector>("Hedra::null space", A->getDomainMap());
      ones.putScalar(1);
      State::addToBasis(state_->nullSpace, ones);
    }
  });
  for (const std::string& warning : settings.warnings) {
    if (comm.getRank() == 0) std::cerr << "Hedra: warning: " << deck.name() << ": " << warning << '\n';
  }
}

template <class Scalar, class LO, class GO, class Node>
void Solver<Scalar, LO, GO, Node>::setPreconditioner(const operator_ref& M) {
  Detail::guarded(*state_->comm, [&] {
    using Own = Preconditioner<Scalar, LO, GO, Node>;
    const auto own = Teuchos::rcp_const_cast<Own>(Teuchos::rcp_dynamic_cast<const Own>(M.rcp()));
    if (own.is_null()) return state_->use(Teuchos::rcp(new OperatorPreconditioner<Scalar, LO, GO, Node>(M, state_->A)));
    Detail::together(*state_->comm, [&] {
      Detail::requireMap(*M->getDomainMap(), *state_->A->getDomainMap(), "A preconditioner", "the operator's map");
    });
    state_->use(own);
  });
  state_->callersPreconditioner = true;
}

template <class Scalar, class LO, class GO, class Node>
void Solver<Scalar, LO, GO, Node>::setNullSpace(const multivector_type& vectors) {
  using namespace Detail;
  together(*state_->comm,
           [&] { requireMap(*vectors.getMap(), *state_->A->getDomainMap(), "A null space", "the operator's map"); });
  std::vector<typename State::Vector> basis;
  for (std::size_t j = 0; j < vectors.getNumVectors(); ++j)
    State::addToBasis(basis, typename State::Vector(*vectors.getVector(j), Teuchos::Copy));
  state_->nullSpace = std::move(basis);
  state_->callersNullSpace = true;
}

template <class Scalar, class LO, class GO, class Node>
void Solver<Scalar, LO, GO, Node>::setMonitor(const Monitor& monitor) {
  state_->monitor = monitor;
}

template <class Scalar, class LO, class GO, class Node>
Result Solver<Scalar, LO, GO, Node>::solve(const multivector_type& b, multivector_type& x,
                                           const Tolerances& tolerances) {
  return Detail::guarded(*state_->comm, [&] {
    state_->frame->checkOperands(b, x);
    multivector_type* guess =
        state_->settings.failedSystemPrefix.empty() ? nullptr : &state_->guess.on(x.getMap(), x.getNumVectors());
    if (guess != nullptr) update(*guess, 1, x, 0);
    Result result = state_->frame->solve(b, x, tolerances, state_->nullSpace, state_->monitor);
    if (guess == nullptr || result.converged()) return result;
    // The verdict matters more than the files.
    try {
      state_->writeFailedSystem(Detail::overlap(b, x) ? *guess : b, *guess, tolerances);
    } catch (const Error& error) {
      if (state_->comm->getRank() == 0)
        std::cerr << "Hedra: the solve failed, and was not saved: " << error.what() << '\n';
    }
    return result;
  });
}

template <class Scalar, class LO, class GO, class Node>
Teuchos::ParameterList Solver<Scalar, LO, GO, Node>::effectiveSettings() const {
  return state_->asDeck();
}

template <class Scalar, class LO, class GO, class Node>
bool Solver<Scalar, LO, GO, Node>::hasStockPreconditioner() const {
  return state_->stockPreconditioner;
}

template <class Scalar, class LO, class GO, class Node>
const std::vector<std::string>& Solver<Scalar, LO, GO, Node>::warnings() const {
  return state_->settings.warnings;
}

Teuchos::ParameterList validDeckKeys() {
  Teuchos::ParameterList keys = Detail::ownKeys();
  keys.sublist("Jacobi") = Jacobi<>::validParameters();
  keys.sublist("Block Jacobi") = BlockJacobi<>::validParameters();
  keys.sublist("Chebyshev") = Chebyshev<>::validParameters();
  return keys;
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Solver<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra

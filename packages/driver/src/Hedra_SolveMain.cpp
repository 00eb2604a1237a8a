// hedra-solve: solves a system from Matrix Market files, as a deck says.
#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <Tpetra_Core.hpp>
#include <iostream>

#include "Hedra_MatrixMarket.hpp"
#include "Hedra_Solver.hpp"
#include "Hedra_TransferLog.hpp"
#include "detail/Hedra_Files.hpp"
#include "detail/Hedra_Options.hpp"
#include "detail/Hedra_Report.hpp"

namespace Hedra::Driver {
namespace {

using MultiVector = Tpetra::MultiVector<>;
enum ExitStatus { converged, notConverged, badInput };

// A line on standard error now and then, once a step has taken a while.
class Heartbeat {
 public:
  explicit Heartbeat(const Comm& comm) : speaks_(comm.getRank() == 0) {}

  template <class... Parts>
  void operator()(const Parts&... parts) {
    constexpr double secondsBetweenLines = 2;
    if (!speaks_ || sinceLine_.seconds() < secondsBetweenLines) return;
    std::cerr << Detail::text("hedra-solve: ", parts..., "\n");
    sinceLine_.reset();
  }

 private:
  bool speaks_;
  Kokkos::Timer sinceLine_;
};

// Tpetra's own would bring the values to the host, and overflows.
double frobeniusNorm(FixedMatrix<>& A) {
  const DeviceCsr<> csr = A.deviceCsr();
  auto [norm, place] = Detail::ScalarAccess<DefaultScalar, DefaultNode>::result();
  Detail::VectorKernels<DefaultScalar, DefaultNode>::norm(&A.graph().state().comm(), static_cast<int>(csr.entries),
                                                          csr.values, place);
  return norm.value();
}

MultiVector rightHandSides(const Options& options, const FixedMatrix<>& A) {
  if (options.rhs) return readVectors(*options.rhs, A.getRangeMap());
  MultiVector ones(A.getDomainMap(), 1), b(A.getRangeMap(), 1);
  ones.putScalar(1);
  A.apply(ones, b);
  return b;
}

// Only the guess may be overwritten, and only by the solution.
void checkOutputs(const Options& options) {
  using Named = std::pair<const char*, std::optional<std::string>>;
  std::vector<Named> others{{"matrix", options.matrix}, {"rhs", options.rhs}, {"deck", options.deck}};
  for (const auto& [name, file] : {Named{"solution", options.solution}, {"history", options.history}}) {
    if (file) Detail::requireWritable(*file);
    for (const auto& [otherName, other] : others) {
      if (file && other && !std::filesystem::is_other(*file) && Detail::fileBehind(*file) == Detail::fileBehind(*other))
        throw Error(
            Detail::text("--", name, " would overwrite ", *other, ", the file of --", otherName, ". Name another."));
    }
    others.insert(others.end(), {{name, file}, {"guess", options.guess}});
  }
}

// A mistake in the deck or an output's name should not cost a long read or solve.
void checkEarly(const Options& options, const Deck& deck, const RCP<const Comm>& comm, std::ostream& out) {
  const Teuchos::ParameterList settings = deck.effectiveSettings(*comm);
  if (options.settings && comm->getRank() == 0) Teuchos::writeParameterListToXmlOStream(settings, out);
  Detail::together(*comm, [&] {
    if (comm->getRank() == 0) checkOutputs(options);
  });
}

ExitStatus solve(const Options& options, const RCP<const Comm>& comm, std::ostream& out) {
  const Deck deck = options.deck ? Deck(*options.deck, options.sublist.value_or("")).loaded(*comm) : Deck();
  checkEarly(options, deck, comm, out);
  if (options.settings) return converged;

  TransferLog log;
  Heartbeat heartbeat(*comm);
  const auto during = [&](const char* name, const auto& work) {
    const auto stage = log.stage(name);
    return work();
  };
  FixedMatrix<> A = during("read", [&] {
    return readMatrix(*options.matrix, comm,
                      [&](double share) { heartbeat("read ", std::lround(100 * share), "% of ", *options.matrix); });
  });
  Solver<> solver = during("set-up", [&] { return Solver<>(A, deck); });
  const MultiVector b = during("read", [&] { return rightHandSides(options, A); });
  MultiVector x = during("read", [&] {
    return options.guess ? readVectors(*options.guess, A.getDomainMap())
                         : MultiVector(A.getDomainMap(), b.getNumVectors());
  });
  solver.setMonitor(
      [&](int, const Sample& sample) { heartbeat("iteration ", sample.iteration, ", residual ", sample.residual); });
  const Result result = during("solve", [&] { return solver.solve(b, x); });

  if (options.solution) during("write", [&] { writeVectors(*options.solution, x); });
  Detail::together(*comm, [&] {
    if (!options.history || comm->getRank() != 0) return;
    Detail::ReplacingFile file(*options.history);
    printHistory(file.stream(), result);
    file.commit();
  });
  const Summary summary{*options.matrix,
                        A.getRangeMap()->getGlobalNumElements(),
                        A.crsMatrix()->getGlobalNumEntries(),
                        frobeniusNorm(A),
                        comm->getSize(),
                        solver.effectiveSettings(),
                        solver.hasStockPreconditioner(),
                        solver.warnings(),
                        result,
                        log["read"].seconds,
                        log["set-up"].seconds,
                        log["solve"].seconds};
  if (comm->getRank() == 0) (options.json ? printJson : printReport)(out, summary);
  if (!options.json) log.print(out, *comm);
  return result.converged() ? converged : notConverged;
}

ExitStatus run(int argc, char** argv, const RCP<const Comm>& comm) {
  std::ostream out(std::cout.rdbuf());
  ExitStatus status = converged;
  try {
    const Options options(argc, argv);
    // Standard output is then the JSON object alone, whatever the deck's Verbosity.
    if (options.json) std::cout.rdbuf(std::cerr.rdbuf());
    if (!options.help && !options.version && !options.keys) {
      status = solve(options, comm, out);
    } else if (comm->getRank() == 0) {
      if (options.keys) printKeys(out, validDeckKeys());
      out << (options.help ? Options::usage() : options.version ? "hedra-solve " HEDRA_VERSION "\n" : "");
    }
    Detail::together(*comm, [&] {
      if (!out.flush()) throw Error("cannot write to standard output.");
    });
  } catch (const std::exception& error) {
    if (comm->getRank() == 0) std::cerr << "hedra-solve: " << error.what() << '\n';
    status = badInput;
  }
  return status;
}

}  // namespace
}  // namespace Hedra::Driver

int main(int argc, char** argv) {
  // Kokkos would answer --help itself, so it sees only the options that are its own.
  std::vector<char*> kokkos{argv[0]}, ours{argv[0]};
  for (int a = 1; a < argc; ++a)
    (std::string_view(argv[a]).rfind("--kokkos-", 0) == 0 ? kokkos : ours).push_back(argv[a]);
  int kokkosCount = static_cast<int>(kokkos.size());
  kokkos.push_back(nullptr);
  char** kokkosArguments = kokkos.data();
  const Tpetra::ScopeGuard trilinos(&kokkosCount, &kokkosArguments);
  return Hedra::Driver::run(static_cast<int>(ours.size()), ours.data(), Tpetra::getDefaultComm());
}

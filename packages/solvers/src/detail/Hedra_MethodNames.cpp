// The names of methods, and the keys that each takes.
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>

#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra::Detail {
namespace {

const std::vector<std::pair<std::string, MethodName>>& namesWithResidentMethods() {
  static const std::vector<std::pair<std::string, MethodName>> names{
      {"CG", {"PSEUDOBLOCK CG", Resident::Cg}},
      {"Pseudo Block CG", {"PSEUDOBLOCK CG", Resident::Cg}},
      {"Block CG", {"BLOCK CG", Resident::Cg}},
      {"Pipelined CG", {"TPETRA CG PIPELINE", Resident::PipelinedCg}},
      {"TPETRA CG PIPELINE", {"TPETRA CG PIPELINE", Resident::PipelinedCg}},
      {"GMRES", {"PSEUDOBLOCK GMRES", Resident::Gmres}},
      {"Pseudo Block GMRES", {"PSEUDOBLOCK GMRES", Resident::Gmres}},
      {"Block GMRES", {"BLOCK GMRES", Resident::Gmres}},
      {"Flexible GMRES", {"BLOCK GMRES", Resident::FlexibleGmres}},
      {"BiCGStab", {"BICGSTAB", Resident::BiCgStab}},
      {"Richardson", {"FIXED POINT", Resident::Richardson}},
      {"Fixed Point", {"FIXED POINT", Resident::Richardson}}};
  return names;
}

std::vector<std::string> stockNames() {
  std::vector<std::string> names = Belos::Details::canonicalSolverNames();
  for (const std::string& alias : Belos::Details::solverNameAliases()) names.push_back(alias);
  // Belos registers these without listing them.
  names.insert(names.end(), {"TPETRA CG SINGLE REDUCE", "TPETRA GMRES", "TPETRA GMRES PIPELINE",
                             "TPETRA GMRES SINGLE REDUCE", "TPETRA GMRES S-STEP"});
  return names;
}

}  // namespace

const char* belosNameOf(Resident method) {
  switch (method) {
    case Resident::Cg: return "HEDRA CG";
    case Resident::PipelinedCg: return "HEDRA PIPELINED CG";
    case Resident::Gmres: return "HEDRA GMRES";
    case Resident::FlexibleGmres: return "HEDRA FLEXIBLE GMRES";
    case Resident::BiCgStab: return "HEDRA BICGSTAB";
    default: return "HEDRA RICHARDSON";
  }
}

std::optional<MethodName> findMethod(const std::string& name) {
  const std::string wanted = normalised(name);
  for (const auto& [spelling, method] : namesWithResidentMethods()) {
    if (wanted == normalised(spelling)) return method;
    if (wanted == "hedra" + normalised(spelling)) return MethodName{method.stock, method.resident, true};
  }
  for (const std::string& spelling : stockNames()) {
    if (wanted == normalised(spelling)) return MethodName{Belos::Details::getCanonicalNameFromAlias(spelling).first};
  }
  return std::nullopt;
}

std::vector<std::string> methodNames() {
  std::vector<std::string> names;
  for (const auto& entry : namesWithResidentMethods()) names.push_back(entry.first);
  for (const std::string& name : stockNames()) names.push_back(name);
  return names;
}

std::optional<Teuchos::ParameterList> stockKeys(const std::string& method) {
  Belos::SolverFactory<DefaultScalar, Tpetra::MultiVector<>, Tpetra::Operator<>> factory;
  if (!decltype(factory)::isSolverRegistered(method)) return std::nullopt;
  Teuchos::ParameterList keys = *factory.create(method, Teuchos::null)->getValidParameters();
  // These methods read keys that they do not list.
  if (method == "HYBRID BLOCK GMRES") keys.sublist("Outer Solver Params");
  if (method.rfind("TPETRA GMRES", 0) == 0) keys.get("Orthogonalization", "ICGS");
  return keys;
}

Teuchos::ParameterList ownKeys() {
  Teuchos::ParameterList keys;
  keys.set("Convergence Tolerance", 1e-8, "For the recomputed residual, after scaling");
  keys.set("Absolute Tolerance", 0.0, "For the recomputed residual itself; meeting either tolerance is enough");
  keys.set("Residual Scaling", "Norm of RHS", "Or \"Norm of Initial Residual\" or \"None\"");
  keys.set("Maximum Iterations", 10000, "For each right-hand side");
  keys.set("Num Blocks", 30, "GMRES's iterations between restarts");
  keys.set("Maximum Restarts", -1, "GMRES's; negative for no limit");
  keys.set("Flexible Gmres", false, "Lets the preconditioner change between iterations");
  keys.set("Damping Factor", 1.0, "Richardson's step length");
  keys.set("Preconditioner Side", "Right", "Or \"Left\", which selects the stock GMRES");
  keys.set("Reuse Preconditioner", false, "Keep the first one after refills");
  keys.set("Null Space", "None", "Or \"Constant\", for pure Neumann problems");
  keys.set("Use Stock Method", false, "Run Belos's own method in place of the resident one");
  keys.set("Use Stock Preconditioner", false, "Run Ifpack2's own Jacobi, block Jacobi or Chebyshev");
  keys.set("Verbosity", 0, "Belos's mask: 2 or 32 print progress, 8 a summary");
  keys.set("Output Frequency", -1, "Iterations between progress lines; none unless positive");
  keys.set("Write Failed System", "", "If a solve fails, the start of the names of files for hedra-solve");
  return keys;
}

}  // namespace Hedra::Detail

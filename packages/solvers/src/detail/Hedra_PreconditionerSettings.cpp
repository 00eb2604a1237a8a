// Which preconditioner a deck asks for, and which of Ifpack2's keys apply to it.
#include <Ifpack2_Parameters.hpp>
#include <map>

#include "Hedra_BlockJacobi.hpp"
#include "Hedra_Chebyshev.hpp"
#include "Hedra_Jacobi.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra::Detail {
namespace {

using Teuchos::ParameterList;

constexpr const char* partsKey = "partitioner: local parts";

// The types of Ifpack2's factory, with the starts of the keys that each reads. A type that is not here may read any.
const std::map<std::string, std::vector<std::string>>& keyFamilies() {
  static const std::vector<std::string> thresholds{"fact: absolute", "fact: relative", "fact: relax", "trisolver:"};
  static const auto with = [](std::vector<std::string> own) {
    own.insert(own.end(), thresholds.begin(), thresholds.end());
    return own;
  };
  static const std::map<std::string, std::vector<std::string>> families{
      {"RELAXATION", {"relaxation:"}},
      {"CHEBYSHEV", {"chebyshev:", "eigen-analysis:"}},
      {"DIAGONAL", {}},
      {"ILUT", with({"fact: ilut", "fact: drop", "fact: type", "parallel ILUT options"})},
      {"RILUK", with({"fact: iluk", "fact: type"})},
      {"SCHWARZ", {"schwarz:", "inner preconditioner", "subdomain solver"}},
      {"BLOCK RELAXATION", {"relaxation:", "partitioner:", "block relaxation:", "Amesos2"}}};
  return families;
}

std::string factoryName(const std::string& name) {
  std::vector<std::string> names{"AMESOS2",
                                 "DENSE",
                                 "LAPACK",
                                 "RBILUK",
                                 "FAST_IC",
                                 "FAST_ILU",
                                 "FAST_ILDL",
                                 "IDENTITY",
                                 "MDF",
                                 "DENSE BLOCK RELAXATION",
                                 "SPARSE BLOCK RELAXATION",
                                 "TRIDI RELAXATION",
                                 "TRIDIAGONAL RELAXATION",
                                 "BANDED RELAXATION",
                                 "SPARSE TRIANGULAR SOLVER",
                                 "LOCAL SPARSE TRIANGULAR SOLVER",
                                 "HIPTMAIR",
                                 "HYPRE",
                                 "MueLu"};
  for (const auto& family : keyFamilies()) names.push_back(family.first);
  for (const std::string& known : names) {
    if (normalised(known) == normalised(name)) return known;
  }
  if (normalised(name) == "jacobi") return "RELAXATION";
  if (normalised(name) == "blockjacobi") return "BLOCK RELAXATION";
  names.insert(names.begin(), {"None", "Jacobi", "Block Jacobi", "Ifpack2"});
  throw Error(text("there is no preconditioner \"", name, "\".", suggestion(name, names)));
}

void checkSubdomainSolver(ParameterList& keys, std::vector<std::string>& warnings) {
  std::string inner = "ILUT";
  for (const std::string& key : keysOf(keys)) {
    if (key.size() > 5 && key.compare(key.size() - 5, 5, " name") == 0)
      keys.set(key, inner = factoryName(keys.get<std::string>(key)));
  }
  for (const std::string& key : keysOf(keys)) {
    if (keys.isSublist(key) && key.find("parameters") != std::string::npos)
      keys.sublist(key) = applicableIfpack2Keys(inner, keys.sublist(key), warnings);
  }
}

bool covers(const ParameterList& resident, const ParameterList& keys) {
  const auto names = keysOf(keys);
  return std::all_of(names.begin(), names.end(), [&](const std::string& key) { return resident.isParameter(key); });
}

}  // namespace

ParameterList ifpack2Keys(const std::string& type) {
  ParameterList all;
  Ifpack2::getValidParameters(all);
  // Ifpack2's list lacks keys that its classes read.
  all.setParametersNotAlreadySet(Jacobi<>::validParameters())
      .setParametersNotAlreadySet(Chebyshev<>::validParameters());
  for (const char* key :
       {"relaxation: check diagonal entries", "relaxation: compact form", "relaxation: ifpack2 dump matrix",
        "relaxation: inner sparse-triangular solve", "relaxation: symmetric matrix structure",
        "chebyshev: compute max residual norm", "chebyshev: eigenvalue keep vectors", "chebyshev: textbook algorithm",
        "chebyshev: compute spectral radius", "schwarz: zero starting solution"}) {
    addIfAbsent(all, key, false);
  }
  for (const char* key :
       {"relaxation: inner sweeps", "relaxation: outer sweeps", "chebyshev: eigenvalue normalization frequency",
        "eigen-analysis: iterations", "schwarz: num iterations", "Overlap"}) {
    addIfAbsent(all, key, 0);
  }
  for (const char* key : {"relaxation: inner damping factor", "fact: iluk overalloc", "schwarz: update damping"})
    addIfAbsent(all, key, 0.0);
  for (const char* key : {"eigen-analysis: type", "fact: type", "chebyshev: algorithm"})
    addIfAbsent(all, key, std::string());
  for (const std::string inner : subdomainSolverKeys) {
    addIfAbsent(all, inner + " name", std::string());
    all.sublist(inner + " parameters");
  }
  all.sublist("schwarz: reordering list");
  all.sublist("parallel ILUT options");

  const auto family = keyFamilies().find(type);
  if (family == keyFamilies().end()) return all;
  ParameterList own;
  for (const std::string& key : keysOf(all)) {
    for (const std::string& start : family->second) {
      if (key.rfind(start, 0) == 0) own.setEntry(key, all.getEntry(key));
    }
  }
  return own;
}

ParameterList applicableIfpack2Keys(const std::string& type, const ParameterList& given,
                                    std::vector<std::string>& warnings) {
  const ParameterList own = ifpack2Keys(type), all = ifpack2Keys();
  ParameterList keys;
  for (const std::string& key : keysOf(given)) {
    if (own.isParameter(key)) {
      keys.setEntry(key, withTypeOf(key, given.getEntry(key), own.getEntry(key)));
    } else if (all.isParameter(key)) {
      warnings.push_back(text("\"", key, "\" does not apply to the preconditioner ", type, ", and is ignored."));
    } else if (key != "VerboseObject") {
      throw Error(text("Ifpack2 has no key \"", key, "\".", suggestion(key, keysOf(all))));
    }
  }
  requireWithin(keys, "chebyshev: eigenvalue normalization frequency", 1);  // Ifpack2 divides by it
  return keys;
}

PreconditionerSettings::PreconditionerSettings(const std::string& name, const ParameterList& given, bool stock,
                                               std::vector<std::string>& warnings)
    : kind(Kind::Stock), type(factoryName(name)), keys(given) {
  if (type == "MueLu") return;
  // Stratimikos's "Overlap" is that of additive Schwarz, and means nothing to other types.
  if (keys.isParameter("Overlap")) {
    const auto overlap = withTypeOf("Overlap", keys.getEntry("Overlap"), Teuchos::ParameterEntry(0));
    if (type == "SCHWARZ") keys.get("schwarz: overlap level", Teuchos::getValue<int>(overlap));
    if (type == "SCHWARZ" || Teuchos::getValue<int>(overlap) == 0) keys.remove("Overlap");
  }
  const bool hasUnlistedKeys = isOneOf(type, {"fastic", "fastilu", "fastildl", "hiptmair", "hypre", "mdf"});
  if (!hasUnlistedKeys) keys = applicableIfpack2Keys(type, keys, warnings);
  if (type == "SCHWARZ") checkSubdomainSolver(keys, warnings);
  ParameterList asked = keys;
  const bool linearBlocks = type == "BLOCK RELAXATION" && asked.get("partitioner: type", "linear") == "linear";
  if (linearBlocks && !keys.isParameter(partsKey)) {
    if (normalised(name) == "blockjacobi") {
      keys.set(partsKey, BlockJacobi<>::validParameters().get<int>(partsKey));
    } else {
      warnings.push_back(text("without \"", partsKey, "\", Ifpack2 factorises all of a rank's rows as one block."));
    }
  }
  if (stock) return;

  const bool jacobi = normalised(asked.get("relaxation: type", "Jacobi")) == "jacobi";
  if ((type == "RELAXATION" || type == "DIAGONAL") && jacobi && covers(Jacobi<>::validParameters(), keys))
    kind = Kind::Jacobi;
  if (type == "CHEBYSHEV" && covers(Chebyshev<>::validParameters(), keys)) kind = Kind::Chebyshev;
  if (linearBlocks && jacobi && keys.isParameter(partsKey) && covers(BlockJacobi<>::validParameters(), keys)) {
    const int parts = keys.get<int>(partsKey);
    if (parts < 0 && parts >= -BlockJacobi<>::largestBlock) kind = Kind::BlockJacobi;
  }
}

}  // namespace Hedra::Detail

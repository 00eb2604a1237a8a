#include "detail/Hedra_Settings.hpp"

#include <BelosTypes.hpp>
#include <map>

#include "Hedra_Config.hpp"
#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Routes.hpp"

namespace Hedra::Detail {
namespace {

using Teuchos::ParameterList;

constexpr int longestResidentRestart = 1000;

std::vector<std::string> scalingNames() {
  return {"Norm of RHS", "Norm of Initial Residual", "Norm of Preconditioned Initial Residual", "None"};
}

// Every key that means something to some method or layout, for telling a misplaced key from a mistyped one.
const ParameterList& allKeys() {
  static const ParameterList all = [] {
    ParameterList keys = ownKeys();
    std::vector<std::string> methods;
    for (const std::string& name : methodNames()) methods.push_back(findMethod(name)->stock);
    sortAndMerge(methods);
    for (const std::string& method : methods) {
      for (const std::string& key : keysOf(stockKeys(method).value_or(ParameterList()))) addIfAbsent(keys, key, 0);
    }
    for (const char* key : {"Convergence Test Frequency", "Enable Delayed Solver Construction",
                            "Left Preconditioner If Unspecified", "Left Preconditioner"}) {
      addIfAbsent(keys, key, 0);
    }
    return keys;
  }();
  return all;
}

[[noreturn]] void refuseKey(const std::string& key, const ParameterList& keys) {
  std::vector<std::string> known = keysOf(allKeys());
  known.insert(known.end(), {"Solver Type", "Solver Types", "Linear Solver Type", "Linear Solver Types",
                             "Preconditioner Type", "Preconditioner Types", "Prec Type", "Belos", "Ifpack2", "MueLu"});
  for (const auto& more : {keysOf(ifpack2Keys()), keys.isSublist(key) ? methodNames() : std::vector<std::string>()}) {
    known.insert(known.end(), more.begin(), more.end());
  }
  std::string advice = suggestion(key, known);
  for (const std::string& other : keysOf(keys)) {
    if (!keys.isSublist(other) || allKeys().isParameter(other)) continue;
    advice +=
        text(" If the solver's settings lie deeper, such as under \"", other, "\", select their list by its path.");
    break;
  }
  throw Error(text("there is no ", keys.isSublist(key) ? "list" : "key", " \"", key, "\".", advice));
}

// Belos's three keys for the scaling become one, and its enumerations become numbers.
void unifySpellings(ParameterList& keys) {
  std::map<std::string, std::string> given;
  std::string scaling;
  for (const char* key : {"Implicit Residual Scaling", "Residual Scaling", "Explicit Residual Scaling"}) {
    if (!keys.isParameter(key)) continue;
    keys.setEntry(key, withTypeOf(key, keys.getEntry(key), Teuchos::ParameterEntry(scaling)));
    given[key] = scaling = scalingNames()[choice(keys, key, scalingNames())];
    keys.remove(key);
  }
  if (const auto plain = given.find("Residual Scaling"); plain != given.end() && plain->second != scaling)
    throw Error("\"Residual Scaling\" and \"Explicit Residual Scaling\" differ. Keep one.");
  if (!scaling.empty()) keys.set("Residual Scaling", scaling);
  if (keys.isType<Belos::MsgType>("Verbosity"))
    keys.set("Verbosity", static_cast<int>(keys.get<Belos::MsgType>("Verbosity")));
  if (keys.isType<Belos::OutputType>("Output Style"))
    keys.set("Output Style", static_cast<int>(keys.get<Belos::OutputType>("Output Style")));
  if (keys.isType<std::string>("Output Style"))
    keys.set("Output Style", normalised(keys.get<std::string>("Output Style")) == "brief" ? 1 : 0);
}

// Whether a resident method does what a key of its stock twin asks, or the key does not bear on the answer.
bool residentHonours(const std::string& key, const Teuchos::ParameterEntry& value,
                     const Teuchos::ParameterEntry& standard) {
  for (const char* harmless :
       {"Output Style", "Output Stream", "Timer Label", "Show Maximum Residual Norm Only", "Deflation Quorum",
        "Adaptive Block Size", "Explicit Residual Test", "Orthogonalization Constant"}) {
    if (key == harmless) return true;
  }
  if (key != "Orthogonalization") return value.getAny(false) == standard.getAny(false);
  const std::string kind = normalised(Teuchos::getValue<std::string>(value));
  return kind == "dgks" || kind == "icgs";
}

// Belos does not check these, and crashes or never returns.
void checkStockKeys(const ParameterList& keys) {
  constexpr int allColumns = -1;
  requireWithin(keys, "Output Style", Belos::General, Belos::Brief);
  requireWithin(keys, "Step Size", 1);
  if (keys.isType<int>("Deflation Quorum") && keys.get<int>("Deflation Quorum") != allColumns)
    requireWithin(keys, "Deflation Quorum", 1);
}

}  // namespace

Settings::Settings(const ParameterList& deck, const std::string& deckName, [[maybe_unused]] const Comm& comm)
    : own_(ownKeys()) {
  try {
    DeckParts parts(deck);
    const MethodName method = *findMethod(parts.method);
    const std::optional<ParameterList> stock = stockKeys(stockMethod = method.stock);
    if (!stock) throw Error(text("this Belos has no method \"", parts.method, "\" for Tpetra. Choose another."));
    warnings = parts.warnings;
    resident = method.resident;
    if (!resident) whyStock = text(stockMethod, " has no resident twin");

    const bool gmres = resident == Resident::Gmres || resident == Resident::FlexibleGmres;
    for (const char* key : {"Num Blocks", "Maximum Restarts"}) {
      if (!stock->isParameter(key)) own_.remove(key);
    }
    if (!gmres) own_.remove("Flexible Gmres");
    if (resident != Resident::Richardson) own_.remove("Damping Factor");
    if (resident == Resident::FlexibleGmres) own_.set("Flexible Gmres", true);

    ParameterList& given = parts.methodKeys;
    unifySpellings(given);
    for (const std::string& key : keysOf(given)) {
      if (own_.isParameter(key)) {
        own_.setEntry(key, withTypeOf(key, given.getEntry(key), own_.getEntry(key)));
      } else if (stock->isParameter(key)) {
        stockOnlyKeys.setEntry(key, withTypeOf(key, given.getEntry(key), stock->getEntry(key)));
        if (whyStock.empty() && !residentHonours(key, stockOnlyKeys.getEntry(key), stock->getEntry(key))) {
          whyStock = text("the resident method lacks \"", key, "\" = ", stockOnlyKeys.getEntry(key).getAny());
        }
      } else if (allKeys().isParameter(key)) {
        warnings.push_back(text("\"", key, "\" does not apply to ", parts.method, ", and is ignored."));
      } else {
        refuseKey(key, given);
      }
    }
    takeOwnKeys(ParameterList(own_).setParametersNotAlreadySet(ownKeys()));
    if (given.isType<RCP<std::ostream>>("Output Stream")) output = given.get<RCP<std::ostream>>("Output Stream");

    if (gmres && own_.get<bool>("Flexible Gmres")) {
      resident = Resident::FlexibleGmres;
      stockMethod = "BLOCK GMRES";
      stockOnlyKeys.set("Flexible Gmres", true);
    }
    if (leftSide && (resident == Resident::BiCgStab || resident == Resident::FlexibleGmres)) {
      throw Error(
          text(parts.method, " cannot be preconditioned from the left. Set \"Preconditioner Side\" to \"Right\"."));
    }
    if (gmres && leftSide) whyStock = "the resident GMRES preconditions from the right";
    if (gmres && restart > longestResidentRestart)
      whyStock = text("the resident GMRES keeps ", longestResidentRestart, " vectors at most");
    if (method.insistsOnResident && !whyStock.empty())
      throw Error(text(parts.method, " was asked for, but ", whyStock, "."));
    if (own_.get<bool>("Use Stock Method")) whyStock = "\"Use Stock Method\" is set";
    if (!whyStock.empty()) resident.reset();
    if (!resident) checkStockKeys(stockOnlyKeys);
    if (!resident && damping != 1)
      throw Error("the stock Fixed Point has no \"Damping Factor\". Damp the preconditioner instead.");
    if (!parts.preconditioner.empty() && normalised(parts.preconditioner) != "none") {
      preconditioner = {parts.preconditioner, parts.preconditionerKeys, own_.get<bool>("Use Stock Preconditioner"),
                        warnings};
    }
#if HEDRA_ENABLE_MUELU
    if (preconditioner.type == "MueLu") preconditioner.keys = checkedMueLuKeys(preconditioner.keys, comm);
#endif
  } catch (const Error& error) {
    throw Error(text(deckName, ": ", error.what()));
  }
}

void Settings::takeOwnKeys(const ParameterList& keys) {
  tolerance = within(keys, "Convergence Tolerance", 0.0);
  absoluteTolerance = within(keys, "Absolute Tolerance", 0.0);
  damping = within(keys, "Damping Factor", std::numeric_limits<double>::min());
  maxIterations = within(keys, "Maximum Iterations", 0);
  restart = within(keys, "Num Blocks", 1);
  maxRestarts = keys.get<int>("Maximum Restarts");
  verbosity = within(keys, "Verbosity", 0);
  outputFrequency = keys.get<int>("Output Frequency");
  scaling = std::array{Scaling::RightHandSide, Scaling::InitialResidual, Scaling::InitialResidual,
                       Scaling::None}[choice(keys, "Residual Scaling", scalingNames())];
  leftSide = choice(keys, "Preconditioner Side", {"Right", "Left"}) == 1;
  constantNullSpace = choice(keys, "Null Space", {"None", "Constant"}) == 1;
  reusePreconditioner = keys.get<bool>("Reuse Preconditioner");
  failedSystemPrefix = keys.get<std::string>("Write Failed System");
}

ParameterList Settings::asDeck() const {
  ParameterList deck("Hedra");
  const auto copy = [](const ParameterList& from, ParameterList& to) {
    for (const std::string& key : keysOf(from)) {
      if (key != "Output Stream")
        to.setEntry(key, Teuchos::ParameterEntry()).getEntry(key).setAnyValue(from.getEntry(key).getAny());
    }
  };
  deck.set("Solver Type", methodName());
  copy(own_, deck);
  if (!resident) copy(stockOnlyKeys, deck.set("Use Stock Method", true));
  deck.set("Residual Scaling",
           std::array{"Norm of RHS", "Norm of Initial Residual", "None"}[static_cast<int>(scaling)]);
  deck.set("Preconditioner Type", preconditioner.type.empty() ? "None" : preconditioner.type);
  if (preconditioner.keys.numParams() > 0)
    copy(preconditioner.keys, deck.sublist(preconditioner.type == "MueLu" ? "MueLu" : "Ifpack2"));
  return deck;
}

}  // namespace Hedra::Detail

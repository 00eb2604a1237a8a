#pragma once
// What a deck means: its layout resolved, its keys checked, and the method and the preconditioner chosen.

#include <Teuchos_ParameterList.hpp>
#include <iostream>
#include <optional>

#include "Hedra_Types.hpp"

namespace Hedra::Detail {

enum class Resident { Cg, PipelinedCg, Gmres, FlexibleGmres, BiCgStab, Richardson };
enum class Scaling { RightHandSide, InitialResidual, None };

struct MethodName {
  std::string stock;  // in Belos's factory
  std::optional<Resident> resident = {};
  bool insistsOnResident = false;
};

// Any spelling of any name of a method.
std::optional<MethodName> findMethod(const std::string& name);
std::vector<std::string> methodNames();
const char* belosNameOf(Resident method);

// The valid parameters of a stock method; none if this Belos lacks it.
std::optional<Teuchos::ParameterList> stockKeys(const std::string& method);

// The keys that Hedra itself acts on for any method, with their defaults and descriptions.
Teuchos::ParameterList ownKeys();

// The keys of Ifpack2 that apply to a type of preconditioner, or to any if the type is empty.
Teuchos::ParameterList ifpack2Keys(const std::string& type = "");

// Those of the given keys, in the types that Ifpack2 wants. One of another type of preconditioner is dropped with a
// warning, and an unknown one is an error.
Teuchos::ParameterList applicableIfpack2Keys(const std::string& type, const Teuchos::ParameterList& given,
                                             std::vector<std::string>& warnings);

// Collective, and only with MueLu. The keys, with those of the file that they name, in the types that MueLu wants.
Teuchos::ParameterList checkedMueLuKeys(Teuchos::ParameterList keys, const Comm& comm);

// A deck's parts, whatever its layout.
struct DeckParts {
  explicit DeckParts(const Teuchos::ParameterList& deck);

  std::string method = "GMRES", preconditioner;  // the second is empty for none
  Teuchos::ParameterList methodKeys, preconditionerKeys;
  std::vector<std::string> warnings;
};

struct PreconditionerSettings {
  enum class Kind { None, Jacobi, BlockJacobi, Chebyshev, Stock };

  // Checks the keys, and takes a resident kind where it does all that they ask.
  PreconditionerSettings(const std::string& name, const Teuchos::ParameterList& given, bool stock,
                         std::vector<std::string>& warnings);
  PreconditionerSettings() = default;

  Kind kind = Kind::None;
  std::string type;  // in Ifpack2's factory, or "MueLu"
  Teuchos::ParameterList keys;
};

struct Settings {
  // Collective. Throws an Error that starts with the deck's name.
  Settings(const Teuchos::ParameterList& deck, const std::string& deckName, const Comm& comm);

  std::string methodName() const { return resident ? belosNameOf(*resident) : stockMethod; }

  // A deck that gives these settings.
  Teuchos::ParameterList asDeck() const;

  std::optional<Resident> resident;
  std::string stockMethod, whyStock;
  Teuchos::ParameterList stockOnlyKeys;

  double tolerance = 0, absoluteTolerance = 0, damping = 1;
  Scaling scaling = Scaling::RightHandSide;
  int maxIterations = 0, restart = 0, maxRestarts = 0, verbosity = 0, outputFrequency = 0;
  RCP<std::ostream> output = Teuchos::rcpFromRef(std::cout);
  bool leftSide = false, reusePreconditioner = false, constantNullSpace = false;
  std::string failedSystemPrefix;
  PreconditionerSettings preconditioner;
  std::vector<std::string> warnings;

 private:
  void takeOwnKeys(const Teuchos::ParameterList& keys);

  Teuchos::ParameterList own_;
};

}  // namespace Hedra::Detail

#pragma once
/// \file
/// A solver's settings, from a file or a list. doc/decks.md describes the layouts and keys.

#include <Teuchos_ParameterList.hpp>
#include <string>

#include "Hedra_Types.hpp"

namespace Hedra {

/// Names a solver's settings. A Solver takes a file name or a Teuchos::ParameterList in its place.
class Deck {
 public:
  /// Hedra's own settings: GMRES(30), no preconditioner, tolerance 1e-8, at most 10,000 iterations.
  Deck() = default;

  /// An XML or YAML file, or the list at a path such as "Piro/NOX/Stratimikos" in it.
  Deck(const std::string& file, std::string sublist = "") : name_(file), unread_(true), sublist_(std::move(sublist)) {}
  /// The same.
  Deck(const char* file) : Deck(std::string(file)) {}

  /// A list, or the one at a path in it.
  Deck(const Teuchos::ParameterList& list, std::string sublist = "") : list_(list), sublist_(std::move(sublist)) {}

  /// Collective. The same deck with its file read, by rank 0, and its list selected. Solvers can share it.
  Deck loaded(const Comm& comm) const;

  /// Collective. Checks the deck, and gives the settings that a solver would run with, as a deck that gives them.
  Teuchos::ParameterList effectiveSettings(const Comm& comm) const;

  /// The list of a loaded deck.
  const Teuchos::ParameterList& list() const { return list_; }

  /// What messages call it.
  const std::string& name() const { return name_; }

 private:
  std::string name_ = "The solver's parameter list";
  bool unread_ = false;
  Teuchos::ParameterList list_;
  std::string sublist_;
};

}  // namespace Hedra

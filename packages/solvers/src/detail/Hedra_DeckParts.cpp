// The layouts of decks: Stratimikos's, sibling Belos and Ifpack2 lists, a list named after the method, and bare keys.
#include <map>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra::Detail {
namespace {

using Teuchos::ParameterList;

bool isAny(const std::string& key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

bool isIfpack2Key(const std::string& key) {
  static const ParameterList known = ifpack2Keys();
  const auto family = [](const std::string& name) { return name.substr(0, name.find(": ")); };
  const auto keys = keysOf(known);
  return key != family(key) &&
         std::any_of(keys.begin(), keys.end(), [&](const auto& k) { return family(k) == family(key); });
}

// Adds a key to a list. One that is given in two places must agree.
void put(ParameterList& list, const std::string& key, const Teuchos::ParameterEntry& entry) {
  if (list.isParameter(key) && !(list.getEntry(key).getAny() == entry.getAny())) {
    throw Error(text("\"", key, "\" is given twice, with different values. Keep one."));
  }
  list.setEntry(key, entry);
}

class Walker {
 public:
  void solverList(const ParameterList& list) {
    for (const std::string& key : keysOf(list)) {
      if (key == "VerboseObject") continue;
      if (list.isSublist(key) && !isAny(key, {"Solver Type", "Preconditioner Type"})) {
        solverSublist(key, list.sublist(key));
      } else if (key == "Linear Solver Type") {
        const std::string package = word(list, key);
        if (!isOneOf(package, {"belos", "hedra"})) {
          throw Error(text("\"Linear Solver Type\" is \"", package,
                           "\", but Hedra solves through Belos. Set it to \"Belos\"."));
        }
      } else if (isAny(key, {"Solver Type", "Solver Manager Type", "Solver Name"})) {
        if (normalised(word(list, key)) != "belos") put(choices, "Solver Type", list.getEntry(key));
      } else if (isAny(key, {"Preconditioner Type", "Prec Type"})) {
        put(choices, key, Teuchos::ParameterEntry(word(list, key)));
      } else {
        put(isIfpack2Key(key) ? ifpack2 : bare, key, list.getEntry(key));
      }
    }
  }

  void ifpack2List(const ParameterList& list) {
    hasIfpack2 = true;
    for (const std::string& key : keysOf(list)) {
      if (key == "VerboseObject") continue;
      if (key == "Ifpack2 Settings" && list.isSublist(key)) {
        ifpack2List(list.sublist(key));
      } else if (isAny(key, {"Prec Type", "Preconditioner Type", "Ifpack2::Preconditioner"})) {
        put(choices, "Prec Type", Teuchos::ParameterEntry(word(list, key)));
      } else {
        put(ifpack2, key, list.getEntry(key));
      }
    }
  }

  ParameterList choices, bare, ifpack2;
  std::optional<ParameterList> muelu;
  std::map<std::string, ParameterList> methodLists;
  bool hasIfpack2 = false;
  bool hasMenu = false;  // Stratimikos's list of preconditioners to choose from

 private:
  static std::string word(const ParameterList& list, const std::string& key) {
    return Teuchos::getValue<std::string>(withTypeOf(key, list.getEntry(key), Teuchos::ParameterEntry(std::string())));
  }

  void solverSublist(const std::string& key, const ParameterList& list) {
    if (key == "Belos") {
      solverList(list);
    } else if (key == "Ifpack2") {
      ifpack2List(list);
    } else if (key == "MueLu") {
      muelu = list;
    } else if (findMethod(key)) {
      methodLists[key] = list;
    } else if (isAny(key, {"Linear Solver Types", "Preconditioner Types", "Solver Types"})) {
      hasMenu |= key == "Preconditioner Types";
      // These also hold the settings of packages and methods that are not selected.
      for (const std::string& name : keysOf(list)) {
        const bool known = key == "Solver Types" || isAny(name, {"Belos", "Ifpack2", "MueLu"});
        const std::string hint = known ? "" : suggestion(name, {"Belos", "Ifpack2", "MueLu"});
        if (!list.isSublist(name))
          throw Error(text("\"", key, "\" holds lists alone, but has the key \"", name, "\". Move it."));
        if (!hint.empty() && !isAny(name, {"Ifpack", "ML"}))
          throw Error(text("\"", key, "\" has the unknown list \"", name, "\".", hint));
        if (known && name != "VerboseObject") solverSublist(name, list.sublist(name));
      }
    } else {
      bare.sublist(key) = list;
    }
  }
};

void chooseMethod(Walker& found, DeckParts& parts) {
  if (found.choices.isParameter("Solver Type")) {
    parts.method = found.choices.get<std::string>("Solver Type");
  } else if (found.methodLists.size() == 1) {
    parts.method = found.methodLists.begin()->first;
  }
  const auto method = findMethod(parts.method);
  if (!method) throw Error(text("there is no method \"", parts.method, "\".", suggestion(parts.method, methodNames())));

  parts.methodKeys = found.bare;
  bool matched = found.methodLists.empty();
  for (const auto& [name, list] : found.methodLists) {
    if (findMethod(name)->stock != method->stock) continue;
    matched = true;
    for (const std::string& key : keysOf(list)) {
      if (key != "VerboseObject") put(isIfpack2Key(key) ? found.ifpack2 : parts.methodKeys, key, list.getEntry(key));
    }
  }
  if (matched) return;
  if (!found.choices.isParameter("Solver Type"))
    throw Error("it has lists for several methods. Choose one with \"Solver Type\".");
  // "GMRES" with a list for "Block GMRES" is more likely a slip than a wish for the defaults.
  for (const auto& entry : found.methodLists) {
    if (!method->resident || findMethod(entry.first)->resident != method->resident) continue;
    throw Error(text("\"Solver Type\" is \"", parts.method, "\", but the settings are in a list named \"", entry.first,
                     "\". Make them agree."));
  }
  parts.warnings.push_back(
      text("None of the lists of methods is for \"", parts.method, "\", so it runs with its defaults."));
}

std::string typeOfKeys(const ParameterList& keys) {
  for (const auto& [prefix, type] : {std::pair{"schwarz:", "SCHWARZ"},
                                     {"partitioner:", "BLOCK RELAXATION"},
                                     {"relaxation:", "RELAXATION"},
                                     {"chebyshev:", "CHEBYSHEV"},
                                     {"fact: iluk", "RILUK"}}) {
    for (const std::string& key : keysOf(keys)) {
      if (key.rfind(prefix, 0) == 0) return type;
    }
  }
  return "ILUT";  // Stratimikos's default
}

void choosePreconditioner(Walker& found, DeckParts& parts) {
  const bool hasIfpack2 = found.hasIfpack2 || found.ifpack2.numParams() > 0 || found.choices.isParameter("Prec Type");
  if (hasIfpack2 && found.muelu && !found.choices.isParameter("Preconditioner Type")) {
    throw Error("it has lists for Ifpack2 and for MueLu. Choose one with \"Preconditioner Type\".");
  }
  const auto chosen = found.choices.get<std::string>("Preconditioner Type", hasIfpack2    ? "Ifpack2"
                                                                            : found.muelu ? "MueLu"
                                                                                          : "None");
  const auto ignore = [&](const char* what) {
    if (!found.hasMenu)
      parts.warnings.push_back(text(what, " ignored, as \"Preconditioner Type\" is \"", chosen, "\"."));
  };
  if (isOneOf(chosen, {"none", "muelu"}) && found.ifpack2.numParams() > 0) ignore("Ifpack2's keys are");
  if (!isOneOf(chosen, {"muelu"}) && found.muelu && found.muelu->numParams() > 0) ignore("MueLu's keys are");
  if (found.choices.isParameter("Prec Type") &&
      !isOneOf(chosen, {"ifpack2", normalised(found.choices.get<std::string>("Prec Type"))}))
    ignore("\"Prec Type\" is");
  if (normalised(chosen) == "none") return;
  parts.preconditioner =
      normalised(chosen) == "ifpack2" ? found.choices.get("Prec Type", typeOfKeys(found.ifpack2)) : chosen;
  parts.preconditionerKeys = normalised(chosen) == "muelu" ? found.muelu.value_or(ParameterList()) : found.ifpack2;
}

// The deck inside a Stratimikos deck that selects Hedra; null if there is none.
const ParameterList* innerDeck(const ParameterList& deck) {
  const bool selects = deck.isType<std::string>("Linear Solver Type") &&
                       isOneOf(deck.get<std::string>("Linear Solver Type"), {"hedra"}) &&
                       deck.isSublist("Linear Solver Types");
  return selects && deck.sublist("Linear Solver Types").isSublist("Hedra")
             ? &deck.sublist("Linear Solver Types").sublist("Hedra")
             : nullptr;
}

}  // namespace

DeckParts::DeckParts(const ParameterList& deck) {
  Walker found;
  if (const ParameterList* inner = innerDeck(deck)) {
    *this = DeckParts(ParameterList(*inner).setName("Hedra"));
    ParameterList outer = deck;
    outer.remove("Linear Solver Types");
    found.solverList(outer);
    for (const std::string& key : keysOf(found.bare)) put(methodKeys, key, found.bare.getEntry(key));
    choosePreconditioner(found, *this);
    return;
  }
  if (findMethod(deck.name()) && !deck.isParameter("Solver Type")) found.choices.set("Solver Type", deck.name());
  if (deck.name() == "Ifpack2") {
    found.ifpack2List(deck);
  } else if (deck.name() == "MueLu" && !deck.isParameter("Solver Type")) {
    found.muelu = deck;
  } else {
    found.solverList(deck);
  }
  chooseMethod(found, *this);
  const std::string hint = suggestion(deck.name(), methodNames());
  if (!found.choices.isParameter("Solver Type") && found.methodLists.empty() && !hint.empty() &&
      !isOneOf(deck.name(), {"hedra", "belos"})) {
    warnings.push_back(
        text("its list's name, \"", deck.name(), "\", is not that of a method, so ", method, " runs.", hint));
  }
  choosePreconditioner(found, *this);
}

}  // namespace Hedra::Detail

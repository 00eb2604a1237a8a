// Checks a deck's list for MueLu. MueLu's own check comes only with the first solve, takes no 1 for 1.0, buries a
// mistyped key in hundreds of lines, and does not look at the keys of its smoothers.
#include "Hedra_Deck.hpp"
#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_MueLu.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra::Detail {
namespace {

using Teuchos::ParameterList;

// Whether only Ifpack2's common types read the lists of a part, "smoother" or "coarse", so that their keys are known.
bool onlyIfpack2Reads(const std::string& part, const ParameterList& level, const ParameterList& top) {
  bool anyNamed = false;
  for (const std::string& key : {part + ": type", part + ": pre type", part + ": post type"}) {
    const ParameterList& list = level.isParameter(key) ? level : top;
    if (!list.isType<std::string>(key)) continue;
    if (!isOneOf(list.get<std::string>(key), {"relaxation", "chebyshev", "ilut", "riluk", "schwarz"})) return false;
    anyNamed = true;
  }
  return anyNamed || part == "smoother";  // by default, smoothers relax and the coarse solve is direct
}

void checkSmootherKeys(ParameterList& keys) {
  ParameterList forIfpack2 = keys;
  for (const std::string& key : keysOf(keys)) {
    const bool mueLuReadsIt = key.rfind("smoother:", 0) == 0 || key.find("rowsumabs") != std::string::npos;
    if (mueLuReadsIt) forIfpack2.remove(key);
  }
  std::vector<std::string> noWarnings;
  keys.setParameters(applicableIfpack2Keys("", forIfpack2, noWarnings));
}

// A list "level N" takes the keys of the top list, and also objects such as coordinates.
void checkLevel(ParameterList& keys, const ParameterList& top) {
  const ParameterList& valid = mueLuKeys();
  for (const std::string& key : keysOf(keys)) {
    const bool isPlain = keys.isSublist(key) || keys.isType<std::string>(key) || keys.isType<int>(key) ||
                         keys.isType<double>(key) || keys.isType<bool>(key);
    if (valid.isParameter(key)) {
      keys.setEntry(key, withTypeOf(key, keys.getEntry(key), valid.getEntry(key)));
    } else if (keys.isSublist(key) && key.rfind("level ", 0) == 0) {
      checkLevel(keys.sublist(key), keys);
    } else if (isPlain && key != "user data") {
      throw Error(text("MueLu has no key \"", key, "\".", suggestion(key, keysOf(valid))));
    }
  }
  // MueLu takes any other word for "none".
  const std::vector<std::string> sides{"both", "pre", "post", "none"};
  if (const char* key = "smoother: pre or post"; keys.isParameter(key)) keys.set(key, sides[choice(keys, key, sides)]);

  for (const std::string key :
       {"smoother: params", "smoother: pre params", "smoother: post params", "coarse: params"}) {
    if (keys.isSublist(key) && onlyIfpack2Reads(key.substr(0, key.find(':')), keys, top))
      checkSmootherKeys(keys.sublist(key));
  }
}

}  // namespace

ParameterList checkedMueLuKeys(ParameterList keys, const Comm& comm) {
  if (const std::string file = takeMueLuFile(keys); !file.empty()) keys.setParameters(Deck(file).loaded(comm).list());
  if (hasPlainMueLuKeys(keys)) checkLevel(keys, {});
  return keys;
}

}  // namespace Hedra::Detail

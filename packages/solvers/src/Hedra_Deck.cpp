#include "Hedra_Deck.hpp"

#include <Teuchos_StringInputSource.hpp>
#include <Teuchos_XMLParameterListReader.hpp>
#include <Teuchos_YamlParameterListCoreHelpers.hpp>
#include <cstdlib>
#include <iomanip>
#include <map>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Files.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra {
namespace Detail {
namespace {

using Teuchos::ParameterList;

std::string readDeckText(const std::string& file) {
  constexpr std::uintmax_t largestDeck = 1U << 20U;
  std::ifstream in = openText(file);
  std::string content(largestDeck + 1, '\0');
  content.resize(in.read(content.data(), largestDeck + 1).gcount());
  if (content.size() > largestDeck) throw Error(text(file, ": a deck may have 1 MiB at most. Is this the right file?"));
  if (content.find('\n') == std::string::npos) std::replace(content.begin(), content.end(), '\r', '\n');
  content.erase(std::remove(content.begin(), content.end(), '\r'), content.end());
  return content;
}

std::string trimmed(const std::string& value) {
  const std::size_t first = value.find_first_not_of(" \t\n");
  return first == std::string::npos ? "" : value.substr(first, value.find_last_not_of(" \t\n") - first + 1);
}

// Teuchos reads "1.0D-8" and "1,5" as 1, and lets the last of two equal names win, all without a word.
void checkValues(const Teuchos::XMLObject& list) {
  static const std::map<std::string, Teuchos::ParameterEntry> types{{"double", Teuchos::ParameterEntry(0.0)},
                                                                    {"float", Teuchos::ParameterEntry(0.0)},
                                                                    {"int", Teuchos::ParameterEntry(0)},
                                                                    {"bool", Teuchos::ParameterEntry(false)}};
  std::map<std::string, std::string> seen;
  for (int c = 0; c < list.numChildren(); ++c) {
    Teuchos::XMLObject child = list.getChild(c);
    if (!child.hasAttribute("name")) continue;
    const std::string name = trimmed(child.getRequired("name"));
    child.addAttribute("name", name);
    if (child.getTag() == "Parameter" && child.numChildren() > 0)
      throw Error(
          text("the <Parameter> \"", name, "\" holds others. Close it with \"/>\", or make it a <ParameterList>."));
    checkValues(child);
    if (child.hasAttribute("type") && child.hasAttribute("value")) {
      std::string value = trimmed(child.getRequired("value"));
      if (const auto type = types.find(child.getRequired("type")); type != types.end()) {
        value = text(std::setprecision(17), std::boolalpha,
                     withTypeOf(name, Teuchos::ParameterEntry(value), type->second).getAny());
      } else if (isOneOf(child.getRequired("type"),
                         {"short", "unsignedshort", "unsigned", "unsignedint", "long", "longint", "unsignedlong",
                          "longlong", "longlongint", "unsignedlonglong"}) &&
                 value.find_first_not_of("0123456789") != std::string::npos) {
        value = text(withTypeOf(name, Teuchos::ParameterEntry(value), Teuchos::ParameterEntry(0)).getAny());
      }
      child.addAttribute("value", value);
    }
    if (seen.emplace(name, child.toString()).first->second != child.toString()) {
      throw Error(text("\"", name, "\" is given twice, with different values. Keep one."));
    }
  }
}

ParameterList parseXml(const std::string& content) {
  std::string plain = content;
  const auto blank = [&](const std::string& open, const std::string& close, const char* what) {
    for (std::size_t at = plain.find(open); at != std::string::npos; at = plain.find(open, at)) {
      const std::size_t end = plain.find(close, at + open.size());
      if (end == std::string::npos) throw Error(text(what, " is not closed."));
      for (; at < end + close.size(); ++at) plain[at] = plain[at] == '\n' ? '\n' : ' ';
    }
  };
  // Teuchos's parser stops at any byte outside ASCII in a comment.
  blank("<!--", "-->", "a comment");
  // It also refuses a declaration after blank lines. Blanking the declaration keeps the numbers of the lines.
  blank("<?", "?>", "a declaration");
  const Teuchos::XMLObject root = Teuchos::StringInputSource(plain).getObject();
  if (root.isEmpty()) throw Error("it has no <ParameterList>.");
  checkValues(root);
  return Teuchos::XMLParameterListReader().toParameterList(root);
}

// Teuchos's parser stops at any byte outside ASCII, also in a comment. It takes every # for the start of one.
std::string withoutComment(const std::string& line, int number) {
  const std::size_t at = line.find('#');
  if (at == std::string::npos) return line;
  if (at > 0 && line[at - 1] != ' ' && line[at - 1] != '\t')
    throw Error(text("line ", number, " has a # in a value. Put a space before a comment, or write the deck in XML."));
  return line.substr(0, line.find_last_not_of(" \t#", at) + 1);
}

// Teuchos wants a YAML document to be one named list. Users also write the keys at the top, so all get a list around
// them.
ParameterList parseYaml(const std::string& content) {
  std::istringstream lines(content);
  std::string wrapped = "deck:\n";
  std::vector<std::pair<int, std::string>> kept;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = withoutComment(line, number);
    const std::string bare = trimmed(line);
    const bool isMarkup = bare.empty() || line[0] == '%' || bare == "---" || bare == "...";
    if (isMarkup) continue;
    wrapped += "  " + line + "\n";
    kept.emplace_back(number, bare);
  }
  // A document in braces has to follow its name on one line.
  if (!kept.empty() && kept[0].second[0] == '{') std::replace(wrapped.begin(), wrapped.end() - 1, '\n', ' ');
  try {
    return *Teuchos::getParametersFromYamlString(wrapped);
  } catch (const std::exception& error) {
    // Teuchos counts the lines of the wrapped text, and reports a line that ends too early at the next one.
    const std::string message = error.what(), mark = " at line ";
    const std::size_t at = message.find(mark);
    if (at == std::string::npos) throw;
    const std::size_t index = std::strtoul(&message[at + mark.size()], nullptr, 10) -
                              (message.find("Got: NEWLINE") == std::string::npos ? 2 : 3);
    if (index >= kept.size()) throw;
    throw Error(text("line ", kept[index].first, " is not valid: ", kept[index].second.substr(0, 120),
                     "\nWrite \"key: value\" in ASCII and without a #, indent with spaces, and quote a key that has a "
                     "colon in it."));
  }
}

// The start of a message of Teuchos's says where in its source it was thrown.
std::string causeOf(const std::exception& error) {
  const std::string message = error.what();
  const std::size_t test = message.rfind("Throw test that evaluated to true");
  return trimmed(test == std::string::npos ? message : message.substr(message.find('\n', test)));
}

std::optional<ParameterList> find(const ParameterList& list, const std::string& path) {
  if (path.find_first_not_of('/') == std::string::npos) return list;
  if (path[0] == '/') return find(list, path.substr(1));
  for (const std::string& key : keysOf(list)) {
    if (!list.isSublist(key) || (path + "/").compare(0, key.size() + 1, key + "/") != 0) continue;
    ParameterList sublist = list.sublist(key);
    if (auto found = find(sublist.setName(key), path.substr(key.size()))) return found;
  }
  return std::nullopt;
}

void appendPaths(const ParameterList& list, const std::string& prefix, std::vector<std::string>& paths) {
  for (const std::string& key : keysOf(list)) {
    if (!list.isSublist(key)) continue;
    paths.push_back(prefix + key);
    appendPaths(list.sublist(key), prefix + key + "/", paths);
  }
}

}  // namespace
}  // namespace Detail

Deck Deck::loaded(const Comm& comm) const {
  using namespace Detail;
  ParameterList root = list_;
  std::optional<ParameterList> selected;
  if (unread_) {
    std::string content;
    together(comm, [&] { content = comm.getRank() == 0 ? readDeckText(name_) : ""; });
    broadcast(comm, 0, content);
    const std::size_t first = content.find_first_not_of(" \t\n");
    if (first == std::string::npos) throw Error(text(name_, ": the deck is empty."));
    const bool isXml = content[first] == '<';
    try {
      root = isXml ? parseXml(content) : parseYaml(content);
    } catch (const std::exception& error) {
      throw Error(text(name_, ": cannot read it as ", isXml ? "XML" : "YAML", ": ", causeOf(error)));
    }
    // A YAML document's one top list is its root; a path may start with its name or inside it.
    if (!isXml && root.numParams() == 1 && root.isSublist(keysOf(root)[0])) {
      if (!sublist_.empty()) selected = find(root, sublist_);
      root = *find(root, keysOf(root)[0]);
    }
  }
  if (!selected) selected = find(root, sublist_);
  if (selected) {
    Deck deck(*selected);
    deck.name_ = name_;
    return deck;
  }
  std::vector<std::string> paths;
  appendPaths(root, "", paths);
  throw Error(text(name(), " has no list at \"", sublist_, "\".", suggestion(sublist_, paths)));
}

Teuchos::ParameterList Deck::effectiveSettings(const Comm& comm) const {
  return Detail::Settings(loaded(comm).list(), name_, comm).asDeck();
}

}  // namespace Hedra

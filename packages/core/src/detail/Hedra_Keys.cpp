#include "detail/Hedra_Keys.hpp"

#include <charconv>
#include <numeric>

#include "detail/Hedra_Collective.hpp"

namespace Hedra::Detail {
namespace {

std::size_t editDistance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)}));
    }
  }
  return row.back();
}

template <class... Types>
std::optional<double> numberIn(const Teuchos::ParameterEntry& entry) {
  std::optional<double> number;
  ((number = entry.isType<Types>() ? static_cast<double>(Teuchos::getValue<Types>(entry)) : number), ...);
  return entry.isType<std::string>() ? parseNumber(Teuchos::getValue<std::string>(entry)) : number;
}

}  // namespace

std::string normalised(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), normalised(name)) != names.end();
}

std::optional<double> parseNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem == std::errc::invalid_argument) return std::nullopt;
  if (stop == text.data() + text.size())
    return problem == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
  if (*stop != 'D' && *stop != 'd') return std::nullopt;
  std::string spelled(text);
  spelled[stop - text.data()] = 'e';
  return parseNumber(spelled);
}

std::vector<std::string> keysOf(const Teuchos::ParameterList& list) {
  std::vector<std::string> keys;
  for (const auto& entry : list) keys.push_back(entry.first);
  return keys;
}

std::string suggestion(const std::string& name, const std::vector<std::string>& known) {
  constexpr std::size_t longestKey = 200;
  const std::string typed = normalised(name.substr(0, longestKey));
  std::size_t least = typed.size() / 3 + 2;
  std::string best;
  for (const std::string& candidate : known) {
    const std::string letters = normalised(candidate);
    const bool partOfIt = typed.size() >= 4 && letters.find(typed) != std::string::npos;
    const std::size_t distance = std::min(editDistance(typed, letters), partOfIt ? typed.size() / 3 + 1 : least);
    if (distance >= least) continue;
    least = distance;
    best = text(" Did you mean \"", candidate, "\"?");
  }
  return best;
}

Teuchos::ParameterEntry withTypeOf(const std::string& key, const Teuchos::ParameterEntry& entry,
                                   const Teuchos::ParameterEntry& like) {
  using Entry = Teuchos::ParameterEntry;
  if (entry.getAny(false).type() == like.getAny(false).type()) return entry;
  const std::optional<double> number = numberIn<int, long, long long, unsigned, std::size_t, float, double>(entry);
  const char* wanted = nullptr;
  if (like.isType<double>() || like.isType<float>()) {
    if (number) return like.isType<double>() ? Entry(*number) : Entry(static_cast<float>(*number));
    wanted = "a number";
  } else if (like.isType<int>()) {
    if (number && std::abs(*number) <= INT_MAX && *number == std::floor(*number))
      return Entry(static_cast<int>(*number));
    wanted = "a whole number below 2^31";
  } else if (like.isType<bool>()) {
    const std::string word = entry.isType<std::string>() ? normalised(Teuchos::getValue<std::string>(entry)) : "";
    if (word == "true" || word == "yes" || number == 1.0) return Entry(true);
    if (word == "false" || word == "no" || number == 0.0) return Entry(false);
    wanted = "true or false";
  } else if (like.isType<std::string>()) {
    wanted = "a string";
  } else {
    return entry;
  }
  // YAML reads a key without a value as an empty list.
  if (entry.isList() && Teuchos::getValue<Teuchos::ParameterList>(entry).numParams() == 0)
    throw Error(text("\"", key, "\" must be ", wanted, ", but has no value."));
  throw Error(text("\"", key, "\" must be ", wanted, ", but is ",
                   entry.isList() ? "a list" : text("\"", entry.getAny(false), "\""), "."));
}

template <class Number>
Number within(const Teuchos::ParameterList& list, const std::string& key, Number least, Number most) {
  const Number value = list.get<Number>(key);
  if (value >= least && value <= most) return value;
  const std::string above = most < std::numeric_limits<Number>::max() ? text(" and at most ", most)
                            : std::is_integral_v<Number>              ? ""
                                                                      : " and finite";
  throw Error(text("\"", key, "\" must be at least ", least, above, ", but is ", value, "."));
}
template int within(const Teuchos::ParameterList&, const std::string&, int, int);
template double within(const Teuchos::ParameterList&, const std::string&, double, double);

std::size_t choice(const Teuchos::ParameterList& keys, const char* key, const std::vector<std::string>& words) {
  const auto& given = keys.get<std::string>(key);
  std::string listed;
  for (std::size_t w = 0; w < words.size(); ++w) {
    if (normalised(words[w]) == normalised(given)) return w;
    listed += text(w == 0 ? "\"" : ", \"", words[w], "\"");
  }
  throw Error(text("\"", key, "\" is \"", given, "\", but must be one of ", listed, "."));
}

Teuchos::ParameterList withDefaults(const Teuchos::ParameterList& given, const Teuchos::ParameterList& defaults,
                                    const char* owner) {
  Teuchos::ParameterList merged = defaults;
  for (const std::string& key : keysOf(given)) {
    if (!defaults.isParameter(key))
      throw Error(text(owner, " has no key \"", key, "\".", suggestion(key, keysOf(defaults))));
    merged.setEntry(key, withTypeOf(key, given.getEntry(key), defaults.getEntry(key)));
  }
  return merged;
}

}  // namespace Hedra::Detail

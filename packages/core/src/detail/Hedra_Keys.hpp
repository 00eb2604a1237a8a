#pragma once
// Checking the keys and values of parameter lists.

#include <Teuchos_ParameterList.hpp>
#include <array>
#include <climits>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace Hedra::Detail {

// Additive Schwarz takes its inner solver from any of these, followed by " name" and " parameters".
inline constexpr std::array subdomainSolverKeys{"inner preconditioner", "subdomain solver",
                                                "schwarz: inner preconditioner", "schwarz: subdomain solver"};

// Lower case, letters and digits only: "Pseudo Block CG" and "PseudoBlockCg" give the same.
std::string normalised(std::string_view name);

// Whether a name, normalised, is one of these.
bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names);

// The whole text as a number, in C's or Fortran's spelling (+1.5, 1.0D-08); none if it is anything else.
// Magnitudes that are too small for a double give zero, and those too large give infinity.
std::optional<double> parseNumber(std::string_view text);

std::vector<std::string> keysOf(const Teuchos::ParameterList& list);

// Adds a key unless the list has it, with whatever type.
template <class T>
void addIfAbsent(Teuchos::ParameterList& list, const std::string& key, const T& value) {
  if (!list.isParameter(key)) list.set(key, value);
}

// " Did you mean ...?" with the closest of the known names, or nothing if none is close.
std::string suggestion(const std::string& name, const std::vector<std::string>& known);

// The entry with the type of `like`, where no information is lost: 1 for 1.0, "1e-8" for 1e-8. Throws otherwise.
Teuchos::ParameterEntry withTypeOf(const std::string& key, const Teuchos::ParameterEntry& entry,
                                   const Teuchos::ParameterEntry& like);

// The int or double under a key. Throws unless it is finite and in the range.
template <class Number>
Number within(const Teuchos::ParameterList& list, const std::string& key, Number least,
              Number most = std::numeric_limits<Number>::max());

// The same for a key that need not be there, or be a whole number.
inline void requireWithin(const Teuchos::ParameterList& list, const std::string& key, int least, int most = INT_MAX) {
  if (list.isType<int>(key)) within(list, key, least, most);
}

// Which of some words the string under a key is, in any spelling. Throws if it is none.
std::size_t choice(const Teuchos::ParameterList& keys, const char* key, const std::vector<std::string>& words);

// The list with its real numbers, at every depth, in the type of a matrix's entries, as Belos and Ifpack2 want them.
template <class Scalar>
Teuchos::ParameterList withRealsAs(Teuchos::ParameterList list) {
  for (const std::string& key : keysOf(list)) {
    if (list.isSublist(key)) list.sublist(key) = withRealsAs<Scalar>(list.sublist(key));
    if (list.isType<double>(key) || list.isType<float>(key))
      list.setEntry(key, withTypeOf(key, list.getEntry(key), Teuchos::ParameterEntry(Scalar{})));
  }
  return list;
}

// The defaults, with the given values in their place. Throws, with a suggestion, for a key that they lack.
Teuchos::ParameterList withDefaults(const Teuchos::ParameterList& given, const Teuchos::ParameterList& defaults,
                                    const char* owner);

}  // namespace Hedra::Detail

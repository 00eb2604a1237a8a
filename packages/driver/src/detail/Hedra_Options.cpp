#include "detail/Hedra_Options.hpp"

#include <getopt.h>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Keys.hpp"

namespace Hedra::Driver {

const char* Options::usage() {
  return R"(usage: [mpirun -n RANKS] hedra-solve --matrix=A.mtx [options]

Solves A x = b from Matrix Market files.

  --matrix=FILE    the square matrix A
  --rhs=FILE       b, with a column for each system (default: A times ones)
  --guess=FILE     the initial x (default: zeros)
  --deck=FILE      settings in XML or YAML (default: GMRES(30), no preconditioner,
                   tolerance 1e-8, at most 10,000 iterations)
  --sublist=A/B    the list in the deck that holds the settings
  --solution=FILE  write x, also if the solve did not converge
  --history=FILE   write the residual of each iteration, as CSV
  --json           print one JSON object in place of the report
  --settings       print the settings in force as an XML deck, and do not solve
  --keys           print the keys that Hedra acts on, with their defaults
  --version        print the version
  --help           print this text

Exit status: 0 converged, 1 not converged, 2 bad input.
)";
}

Options::Options(int argc, char** argv) {
  using Detail::text;
  const std::vector<std::pair<const char*, std::optional<std::string>*>> values{
      {"matrix", &matrix},   {"rhs", &rhs},           {"guess", &guess},    {"deck", &deck},
      {"sublist", &sublist}, {"solution", &solution}, {"history", &history}};
  const std::vector<std::pair<const char*, bool*>> flags{
      {"json", &json}, {"settings", &settings}, {"keys", &keys}, {"version", &version}, {"help", &help}};
  std::vector<option> table;
  table.reserve(values.size() + flags.size() + 1);
  for (const auto& value : values) table.push_back({value.first, required_argument, nullptr, 0});
  for (const auto& flag : flags) table.push_back({flag.first, no_argument, nullptr, 0});
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const option& entry : table) names.push_back(text("--", entry.name));
  table.push_back({});

  opterr = 0;
  int found = 0;
  for (int code = 0; (code = getopt_long(argc, argv, "-:h", table.data(), &found)) != -1;) {
    const std::string typed = argv[optind - 1];
    if (code == ':' || (code == 0 && optarg != nullptr && *optarg == '\0' && values[found].second != &sublist)) {
      throw Error(text(typed, " needs a value. See --help."));
    }
    if (code == 1)
      throw Error(text("\"", typed, "\" is not an option. Name the matrix with --matrix=FILE, or see --help."));
    if (code == '?')
      throw Error(text("there is no option ", typed, ".", Detail::suggestion(typed.substr(0, typed.find('=')), names),
                       " See --help."));
    if (code == 'h') {
      help = true;
    } else if (optarg == nullptr) {
      *flags[found - values.size()].second = true;
    } else if (std::exchange(*values[found].second, optarg)) {
      throw Error(text(names[found], " is given twice."));
    }
  }
  if (help || version || keys) return;
  if (!matrix && !settings) throw Error("name the matrix with --matrix=FILE. See --help.");
  if (sublist && !deck) throw Error("--sublist selects a list in a deck, so it needs --deck=FILE.");
}

}  // namespace Hedra::Driver

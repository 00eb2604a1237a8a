// hedra-bench: times each feature through its public interface, beside its peers. doc/performance.md has the method.
#include <Teuchos_CommandLineProcessor.hpp>
#include <Tpetra_Core.hpp>

#include "Harness.hpp"
#include "detail/Hedra_Keys.hpp"

namespace Bench {
namespace {

using Names = std::vector<std::string>;

struct Case {
  std::string name;
  void (*run)(const Run&);
  Names problems;
  bool takesFiles, byDefault;
};

const Names grids{"7pt", "27pt"}, matrices{"7pt", "27pt", "elasticity", "tets", "tets-random", "long-rows"};

const std::vector<Case> cases{{"row-fill", rowFill, matrices, true, true},
                              {"apply", apply, matrices, true, true},
                              {"apply-transposed", applyTransposed, matrices, true, true},
                              {"cg", krylov, matrices, true, true},
                              {"bicgstab", krylov, matrices, true, true},
                              {"gmres", krylov, matrices, true, true},
                              {"chebyshev", chebyshev, matrices, true, true},
                              {"set-up", setUp, matrices, true, true},
                              {"cg-matrix-free", matrixFreeCg, grids, false, true},
                              {"element-fill", elementFill, {"27pt"}, false, true},
                              {"element-quadrature", elementQuadrature, {"27pt", "tets", "tets-random"}, false, true},
                              {"coo-fill", cooFill, grids, false, true},
                              {"expression", expression, grids, false, true},
                              {"stencil", stencil, grids, false, true},
                              {"job", job, matrices, false, false},
                              {"scaling", scaling, matrices, false, false},
                              {"traffic", traffic, matrices, true, false},
                              {"read", read, matrices, true, false}};

Names split(const std::string& list) {
  Names parts;
  std::istringstream in(list);
  for (std::string part; std::getline(in, part, ',');) parts.push_back(part);
  return parts;
}

bool has(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<int> sizesFor(const std::string& problem, const std::string& given) {
  std::vector<int> sizes;
  for (const std::string& size : split(given)) {
    const double n = Hedra::Detail::parseNumber(size).value_or(0);
    if (!(n >= 3 && n <= 1000 && n == std::floor(n)))
      throw Hedra::Error(text("--n takes the points along an edge, from 3 to 1000, not \"", size, "\"."));
    sizes.push_back(static_cast<int>(n));
  }
  if (!has(matrices, problem)) return {0};
  if (!sizes.empty()) return sizes;
  if (problem == "elasticity") return onGpu ? std::vector{22, 100} : std::vector{22};
  return onGpu ? std::vector{32, 100, problem == "7pt" ? 256 : 160} : std::vector{32};
}

void runAll(const Names& wanted, const Names& problems, const std::string& sizes, Run run) {
  Names known;
  for (const Case& each : cases) known.push_back(each.name);
  for (const std::string& name : wanted) {
    if (!has(known, name))
      throw Hedra::Error(text("there is no case \"", name, "\".", Hedra::Detail::suggestion(name, known)));
  }
  int runs = 0;
  for (const std::string& problem : problems.empty() ? matrices : problems) {
    const bool isFile = problem.find('.') != std::string::npos;
    if (!isFile && !has(matrices, problem))
      throw Hedra::Error(text("there is no problem \"", problem, "\".", Hedra::Detail::suggestion(problem, matrices)));
    for (const int n : sizesFor(problem, sizes)) {
      for (const Case& each : cases) {
        // Field statements are the same on either grid problem.
        const bool repeats = problems.empty() && problem == "27pt" && (each.run == expression || each.run == stencil);
        if (repeats || !(wanted.empty() ? each.byDefault : has(wanted, each.name)) ||
            !(isFile ? each.takesFiles : has(each.problems, problem)))
          continue;
        run.name = each.name, run.problem = problem, run.n = n;
        each.run(run);
        ++runs;
      }
    }
  }
  if (runs == 0) throw Hedra::Error("none of these cases runs on these problems.");
}

}  // namespace
}  // namespace Bench

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard trilinos(&argc, &argv);
  std::string wanted, problems, sizes, names;
  Bench::Run run{"", "", 0, Tpetra::getDefaultComm(), false, true};
  for (const auto& each : Bench::cases) names += " " + each.name;
  Teuchos::CommandLineProcessor options(false);
  options.setOption("case", &wanted, ("Cases, with commas between them:" + names).c_str());
  options.setOption("problem", &problems,
                    "Problems: 7pt 27pt elasticity tets tets-random long-rows, or a Matrix Market file");
  options.setOption("n", &sizes, "Points along an edge");
  options.setOption("json", "table", &run.json, "One JSON object a line, or a table");
  options.setOption("stock-solvers", "no-stock-solvers", &run.slowPeers,
                    "Whether to time Belos's own solvers, which takes long");
  const auto parsed = options.parse(argc, argv);
  if (parsed != Teuchos::CommandLineProcessor::PARSE_SUCCESSFUL)
    return parsed == Teuchos::CommandLineProcessor::PARSE_HELP_PRINTED ? 0 : 2;
  try {
    Bench::runAll(Bench::split(wanted), Bench::split(problems), sizes, run);
  } catch (const std::exception& error) {
    if (run.comm->getRank() == 0) std::cerr << "hedra-bench: " << error.what() << '\n';
    return 2;
  }
}

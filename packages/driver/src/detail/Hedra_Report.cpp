#include "detail/Hedra_Report.hpp"

#include <iomanip>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Files.hpp"
#include "detail/Hedra_Keys.hpp"

namespace Hedra::Driver {
namespace {

using Detail::text;

std::string json(const std::string& words) { return Detail::jsonString(words); }

std::string json(double number) { return std::isfinite(number) ? text(std::setprecision(17), number) : "null"; }

std::string fieldsOf(const Outcome& outcome) {
  return text("\"converged\": ", std::boolalpha, outcome.converged(), ", \"status\": ", json(toString(outcome.status)),
              ", \"iterations\": ", outcome.iterations, ", \"relative_residual\": ", json(outcome.relativeResidual));
}

}  // namespace

void printReport(std::ostream& out, const Summary& summary) {
  const Teuchos::ParameterList& settings = summary.settings;
  const Result& result = summary.result;
  const std::string preconditioner = settings.get<std::string>("Preconditioner Type");
  const char* origin = summary.stockPreconditioner ? ", stock" : ", resident";
  out << "matrix          " << summary.file << ": " << summary.rows << " rows, " << summary.entries
      << " entries, Frobenius norm " << summary.frobeniusNorm << '\n'
      << "runs on         " << DefaultNode::execution_space::name() << ", " << summary.ranks
      << (summary.ranks == 1 ? " rank\n" : " ranks\n") << "method          " << result.method
      << (settings.isParameter("Num Blocks") ? text("(", settings.get<int>("Num Blocks"), ")") : "")
      << (result.whyStock.empty() ? "" : ", Belos's own, because " + result.whyStock) << '\n'
      << "preconditioner  " << preconditioner << (preconditioner == "None" ? "" : origin) << '\n'
      << "tolerance       " << settings.get<double>("Convergence Tolerance")
      << ", scaled by: " << settings.get<std::string>("Residual Scaling") << "; at most "
      << settings.get<int>("Maximum Iterations") << " iterations\n"
      << "result          " << result << '\n';
  for (std::size_t j = 0; result.columns.size() > 1 && j < result.columns.size(); ++j) {
    out << "  column " << std::left << std::setw(7) << j + 1 << std::right << result.columns[j] << '\n';
  }
  out << '\n';
}

void printJson(std::ostream& out, const Summary& summary) {
  const Result& result = summary.result;
  out << "{\"rows\": " << summary.rows << ", \"entries\": " << summary.entries
      << ", \"frobenius_norm\": " << json(summary.frobeniusNorm) << ", " << fieldsOf(result)
      << ", \"method\": " << json(result.method) << ", \"resident\": " << std::boolalpha << result.whyStock.empty()
      << ", \"preconditioner\": " << json(summary.settings.get<std::string>("Preconditioner Type"))
      << ", \"preconditioner_resident\": " << !summary.stockPreconditioner << ", \"ranks\": " << summary.ranks
      << ", \"read_seconds\": " << summary.readSeconds << ", \"set_up_seconds\": " << summary.setUpSeconds
      << ", \"solve_seconds\": " << summary.solveSeconds << ", \"columns\": [";
  for (const Outcome& column : result.columns)
    out << (&column == result.columns.data() ? "{" : ", {") << fieldsOf(column) << '}';
  out << "], \"warnings\": [";
  for (const std::string& warning : summary.warnings)
    out << (&warning == summary.warnings.data() ? "" : ", ") << json(warning);
  out << "]}\n";
}

void printHistory(std::ostream& out, const Result& result) {
  out << "column,iteration,residual\n" << std::setprecision(17);
  for (std::size_t j = 0; j < result.columns.size(); ++j) {
    for (const Sample& sample : result.columns[j].history)
      out << j + 1 << ',' << sample.iteration << ',' << sample.residual << '\n';
  }
}

void printKeys(std::ostream& out, const Teuchos::ParameterList& keys) {
  out << "| key | default | meaning |\n|---|---|---|\n";
  for (const std::string& key : Detail::keysOf(keys)) {
    if (keys.isSublist(key)) {
      printKeys(out << "\n### " << key << "\n\n", keys.sublist(key));
    } else {
      const Teuchos::ParameterEntry& entry = keys.getEntry(key);
      out << "| `" << key << "` | " << text(std::boolalpha, entry.getAny()) << " | " << entry.docString() << " |\n";
    }
  }
}

}  // namespace Hedra::Driver

#include "Hedra_TransferLog.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <ostream>
#include <vector>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Events.hpp"

namespace Hedra {
namespace {

using Detail::text;

struct Column {
  const char* title;
  Detail::EventKind kind;
};
constexpr std::array<Column, 7> columns{{{"to device", &Transfers::toDevice},
                                         {"to host", &Transfers::toHost},
                                         {"allocations", &Transfers::allocations},
                                         {"buffers in", &Transfers::buffersToDevice},
                                         {"buffers out", &Transfers::buffersToHost},
                                         {"messages", &Transfers::messages},
                                         {"reductions", &Transfers::reductions}}};

std::string describe(std::int64_t count, std::int64_t bytes) {
  if (count == 0) return "0";
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  constexpr std::array units{" B", " kB", " MB", " GB", " TB"};
  for (; size >= 999.5 && unit + 1 < units.size(); ++unit) size /= 1000;
  return text(count, " (", std::setprecision(3), size, units[unit], ")");
}

void printTable(std::ostream& out, const std::vector<std::vector<std::string>>& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  for (const auto& row : table) {
    out << row[0] << std::string(widths[0] - row[0].size(), ' ');
    for (std::size_t c = 1; c < row.size(); ++c) out << std::string(widths[c] + 2 - row[c].size(), ' ') << row[c];
    out << '\n';
  }
}

}  // namespace

struct TransferLog::State final : Detail::Listener {
  void hear(Detail::EventKind kind, std::size_t bytes, const char*) override {
    Tally& tally = stages[current].*kind;
    ++tally.count;
    tally.bytes += static_cast<std::int64_t>(bytes);
  }
  void hearWait(double seconds) override {
    ++stages[current].waits;
    stages[current].waitSeconds += seconds;
  }
  void switchTo(std::size_t stage) {
    Kokkos::fence();
    stages[current].seconds += sinceSwitch.seconds();
    sinceSwitch.reset();
    current = stage;
  }
  std::size_t find(const std::string& name) const {
    return std::find(names.begin(), names.end(), name) - names.begin();
  }

  std::vector<std::string> names{"(between stages)"};
  std::vector<Transfers> stages{1};
  std::size_t current = 0;
  Kokkos::Timer sinceSwitch;
};

TransferLog::Stage::Stage(TransferLog& log, const std::string& name) : log_(log), outer_(log.state_->current) {
  State& state = *log.state_;
  const std::size_t stage = state.find(name);
  if (stage == state.names.size()) {
    state.names.push_back(name);
    state.stages.emplace_back();
  }
  ++state.stages[stage].visits;
  state.switchTo(stage);
}

TransferLog::Stage::~Stage() { log_.state_->switchTo(outer_); }

TransferLog::TransferLog() : state_(std::make_unique<State>()) {}
TransferLog::~TransferLog() = default;

Transfers TransferLog::operator[](const std::string& name) const {
  const std::size_t stage = state_->find(name);
  if (stage == state_->names.size()) throw Error(text("The transfer log has no stage \"", name, "\"; open it first."));
  return state_->stages[stage];
}

Transfers TransferLog::total() const {
  Transfers sum;
  sum.seconds = state_->sinceSwitch.seconds();
  for (const Transfers& stage : state_->stages) {
    for (const Column& column : columns) {
      (sum.*column.kind).count += (stage.*column.kind).count;
      (sum.*column.kind).bytes += (stage.*column.kind).bytes;
    }
    sum.waits += stage.waits;
    sum.waitSeconds += stage.waitSeconds;
    sum.visits += stage.visits;
    sum.seconds += stage.seconds;
  }
  return sum;
}

void TransferLog::print(std::ostream& out, const Comm& comm) const {
  const auto sum = [&](std::int64_t mine) { return Detail::reduced(comm, Teuchos::REDUCE_SUM, mine); };
  const auto slowest = [&](double mine) {
    return text(std::fixed, std::setprecision(4), Detail::reduced(comm, Teuchos::REDUCE_MAX, mine));
  };
  std::vector<std::vector<std::string>> table{{"stage", "visits"}};
  for (const Column& column : columns) table[0].emplace_back(column.title);
  table[0].insert(table[0].end(), {"waits", "waiting s", "total s"});

  int count = static_cast<int>(state_->names.size());
  Teuchos::broadcast(comm, 0, 1, &count);
  for (int s = 1; s <= count; ++s) {
    std::string name = comm.getRank() == 0 ? state_->names[s % count] : "";
    Detail::broadcast(comm, 0, name);
    const std::size_t found = state_->find(name);
    const Transfers stage = found < state_->stages.size() ? state_->stages[found] : Transfers{};
    auto& row = table.emplace_back(std::vector{name, text(stage.visits)});
    for (const Column& column : columns) {
      const std::int64_t events = sum((stage.*column.kind).count);
      row.push_back(describe(events, sum((stage.*column.kind).bytes)));
    }
    row.insert(row.end(), {text(sum(stage.waits)), slowest(stage.waitSeconds), slowest(stage.seconds)});
  }
  if (comm.getRank() == 0) printTable(out, table);
}

struct ResidentScope::State final : Detail::Listener {
  void hear(Detail::EventKind kind, std::size_t bytes, const char* array) override {
    const char* what = kind == &Transfers::toDevice      ? "was copied to the device"
                       : kind == &Transfers::toHost      ? "was copied to the host"
                       : kind == &Transfers::allocations ? "was allocated"
                                                         : nullptr;
    constexpr int named = 5;
    if (what != nullptr && ++offences <= named) found += text("\n  \"", array, "\" (", bytes, " bytes) ", what);
  }

  std::string name, found;
  RCP<const Comm> comm;
  std::int64_t offences = 0;
  int exceptions = std::uncaught_exceptions();
};

ResidentScope::ResidentScope(std::string name, RCP<const Comm> comm) : state_(std::make_unique<State>()) {
  state_->name = std::move(name);
  state_->comm = std::move(comm);
}

ResidentScope::~ResidentScope() noexcept(false) {
  const std::unique_ptr<State> state = std::move(state_);
  if (std::uncaught_exceptions() > state->exceptions) return;
  Detail::raiseTogether(
      *state->comm,
      state->offences == 0
          ? ""
          : text("\"", state->name, "\" must neither allocate nor copy between host and device, but rank ",
                 state->comm->getRank(), " did so ", state->offences, " time(s), beginning with:", state->found,
                 "\nMake arrays before the scope, and use device views inside it."));
}

}  // namespace Hedra

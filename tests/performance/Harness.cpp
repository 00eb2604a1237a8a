#include "Harness.hpp"

#include <iomanip>

#include "detail/Hedra_Files.hpp"

namespace Bench {
namespace {

double timeCopy(const Run& run) {
  const Hedra::DeviceArray<double> from("from", onGpu ? 1 << 27 : 1 << 25), to("to", from.size());
  Kokkos::deep_copy(from, 1.5);
  const double* in = from.data();
  double* out = to.data();
  const auto copyOne = KOKKOS_LAMBDA(std::int64_t i) { out[i] = in[i]; };
  return 16.0 * static_cast<double>(from.size()) /
         std::min(run.seconds([&] { Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), to, from); }),
                  run.seconds([&] { Kokkos::parallel_for("copy", Range(0, from.size()), copyOne); }));
}

double copyBytesPerSecond(const Run& run) {
  static const double rate = timeCopy(run);
  return rate;
}

double bytesInUse = 0, mostInUse = 0;

bool isDevice(Kokkos::Tools::SpaceHandle space) {
  return std::string(space.name) == Kokkos::DefaultExecutionSpace::memory_space::name();
}

}  // namespace

double Run::once(const Work& work) const {
  Kokkos::fence();
  comm->barrier();
  const Kokkos::Timer timer;
  work();
  Kokkos::fence();
  return Hedra::Detail::reduced(*comm, Teuchos::REDUCE_MAX, timer.seconds());
}

double Run::seconds(const Work& work) const {
  constexpr double batchSeconds = 4e-3, slowSeconds = 0.2;
  once(work);
  const double rough = once(work);
  if (rough > slowSeconds) return rough;
  const int batch = std::clamp(static_cast<int>(batchSeconds / rough), 1, 200);
  std::array<double, 5> times{};
  for (double& time : times) {
    time = once([&] {
             for (int call = 0; call < batch; ++call) work();
           }) /
           batch;
  }
  std::sort(times.begin(), times.end());
  return times[2];
}

void Run::report(const std::string& variant, double seconds, double bytes, const std::vector<Timing>& peers,
                 const std::vector<std::pair<std::string, double>>& figures) const {
  const double share = bytes > 0 ? bytes / seconds / copyBytesPerSecond(*this) : 0;
  std::vector<Timing> shown = peers;
  if (shown.empty()) shown.push_back({"none", 0});
  for (const Timing& peer : shown) {
    std::ostringstream line;
    if (json) {
      line << R"({"case": ")" << name << R"(", "variant": ")" << variant << R"(", "problem": )"
           << Hedra::Detail::jsonString(problem) << ", \"n\": " << n << ", \"ranks\": " << comm->getSize()
           << ", \"hedra_us\": " << 1e6 * seconds << R"(, "peer": ")" << peer.name << R"(", "peer_us": )"
           << 1e6 * peer.seconds;
      if (share > 0) line << ", \"share_of_copy\": " << share;
      for (const auto& [key, value] : figures) line << ", \"" << key << "\": " << value;
      line << '}';
    } else {
      line << std::left << std::setw(19) << name << std::setw(22) << variant << std::setw(12) << problem << std::right
           << std::setw(4) << n << std::fixed << std::setprecision(1) << std::setw(12) << 1e6 * seconds << " us"
           << std::setw(6) << (share > 0 ? text(std::lround(100 * share), "%") : "");
      if (peer.seconds > 0) line << std::setprecision(2) << std::setw(8) << peer.seconds / seconds << "x " << peer.name;
      for (const auto& [key, value] : figures)
        line << "  " << key << '=' << std::defaultfloat << std::setprecision(3) << value;
    }
    if (comm->getRank() == 0) std::cout << line.str() << '\n' << std::flush;
  }
}

void Run::check(const std::string& peer, double ours, double theirs, double tolerance) const {
  if (std::abs(ours - theirs) <= tolerance * std::max(std::abs(ours), std::abs(theirs))) return;
  throw Hedra::Error(text(name, " on ", problem, " ", n, ": Hedra gives ", std::setprecision(12), ours, " and ", peer,
                          " gives ", theirs, "."));
}

void Run::check(const std::string& peer, const MultiVector& ours, const MultiVector& theirs) const {
  for (std::size_t j = 0; j < ours.getNumVectors(); ++j) {
    const auto a = ours.getVector(j), b = theirs.getVector(j);
    const double size = Hedra::norm2(*a).value();
    check(peer, size, size + Hedra::norm2(Hedra::field(*a) - Hedra::field(*b)).value());
  }
}

PeakMemory::PeakMemory() {
  namespace Tools = Kokkos::Tools::Experimental;
  bytesInUse = mostInUse = 0;
  Tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle space, const char*, const void*, std::uint64_t bytes) {
        if (isDevice(space)) mostInUse = std::max(mostInUse, bytesInUse += static_cast<double>(bytes));
      });
  Tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle space, const char*, const void*, std::uint64_t bytes) {
        if (isDevice(space)) bytesInUse -= static_cast<double>(bytes);
      });
}

PeakMemory::~PeakMemory() {
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
}

double PeakMemory::peak() const { return mostInUse; }
double PeakMemory::now() const { return bytesInUse; }

void fillWithNoise(MultiVector& X) {
  const auto indices = X.getMap()->getLocalMap();
  for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
    double* x = writable(X, j);
    Kokkos::parallel_for(
        "noise", Range(0, X.getLocalLength()),
        KOKKOS_LAMBDA(int i) { x[i] = 0.5 + uniform(indices.getGlobalElement(i) * 16 + j); });
  }
}

Vector signature(const Tpetra::Operator<>& A) {
  auto x = Hedra::Detail::workVector<Vector>("x", A.getDomainMap()),
       y = Hedra::Detail::workVector<Vector>("y", A.getRangeMap());
  fillWithNoise(x);
  A.apply(x, y);
  return y;
}

}  // namespace Bench

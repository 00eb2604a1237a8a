// Field statements beside hand-written Kokkos loops.
#include "Harness.hpp"

namespace Bench {
namespace {

using Cells = Hedra::CellField<3>;
using IntRange = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

// Reading a field's values through vector() would make its ghosts count as stale from then on.
Vector& valuesOf(const Cells& field) { return field.state().values; }

struct Fields {
  explicit Fields(const Run& run)
      : grid(run.comm, {run.n, run.n, run.n}), points(static_cast<int>(valuesOf(a).getLocalLength())) {
    double phase = 0;
    for (const Cells* field : {&a, &b, &c, &d, &e})
      *field <<= 1.5 + sin((phase += 1) + 40 * grid.x() + 30 * grid.y() * grid.z());
  }

  Hedra::Grid<3> grid;
  Cells a{"a", grid}, b{"b", grid}, c{"c", grid}, d{"d", grid}, e{"e", grid}, ours{"ours", grid},
      theirs{"theirs", grid};
  int points;
};

template <class Value, class Loop>
void timePointwise(const Run& run, const char* variant, const Fields& f, int arrays, const Value& value,
                   const Loop& loop) {
  const double seconds = run.seconds([&] { f.ours <<= value; });
  const double hand = run.seconds([&] { Kokkos::parallel_for("by hand", IntRange(0, f.points), loop); });
  run.check("the loop", valuesOf(f.ours), valuesOf(f.theirs));
  run.report(variant, seconds, 8.0 * arrays * f.points, {{"Kokkos loop", hand}});
}

// A field with one ghost layer in one array, as a hand-written code keeps it. Sides are mirrored.
Hedra::DeviceArray<double> padded(const Cells& field, int n) {
  const Hedra::DeviceArray<double> all("padded", static_cast<std::size_t>(n + 2) * (n + 2) * (n + 2));
  const double* values = readable(valuesOf(field));
  Kokkos::parallel_for(
      "pad", IntRange(0, all.extent_int(0)), KOKKOS_LAMBDA(int p) {
        const auto inside = [=](int i) { return i == 0 ? 0 : i > n ? n - 1 : i - 1; };
        all(p) = values[inside(p % (n + 2)) + n * (inside(p / (n + 2) % (n + 2)) + n * inside(p / (n + 2) / (n + 2)))];
      });
  return all;
}

// The faster of a flat range and a three-index policy on a GPU, and a vectorised line for each work item on a CPU.
template <class At>
double bestLoop(const Run& run, double* out, const At& at) {
  const int n = run.n;
  const auto point = KOKKOS_LAMBDA(int i, int j, int k) {
    out[i + n * (j + n * k)] = at(i + 1 + (n + 2) * (j + 1 + (n + 2) * (k + 1)));
  };
  const auto flat = KOKKOS_LAMBDA(int p) { point(p % n, p / n % n, p / n / n); };
  const auto line = KOKKOS_LAMBDA(int l) {
    HEDRA_INDEPENDENT_ITERATIONS
    for (int i = 0; i < n; ++i) point(i, l % n, l / n);
  };
  if (!onGpu) return run.seconds([&] { Kokkos::parallel_for("by hand", IntRange(0, n * n), line); });
  using Box =
      Kokkos::MDRangePolicy<Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>, Kokkos::IndexType<int>>;
  return std::min(run.seconds([&] { Kokkos::parallel_for("by hand", IntRange(0, n * n * n), flat); }), run.seconds([&] {
    Kokkos::parallel_for("by hand", Box({0, 0, 0}, {n, n, n}, {32, 4, 2}), point);
  }));
}

template <class Value, class At>
void timeStencil(const Run& run, const char* variant, const Fields& f, int arrays, const Value& value, const At& at) {
  const double seconds = run.seconds([&] { f.ours <<= value; });
  std::vector<Timing> peers;
  if (run.comm->getSize() == 1) {
    peers = {{"Kokkos loop", bestLoop(run, writable(valuesOf(f.theirs)), at)}};
    run.check("the loop", valuesOf(f.ours), valuesOf(f.theirs));
  }
  run.report(variant, seconds, 8.0 * arrays * f.points, peers);
}

}  // namespace

void expression(const Run& run) {
  const Fields f(run);
  const double *a = readable(valuesOf(f.a)), *b = readable(valuesOf(f.b));
  double* out = writable(valuesOf(f.theirs));
  timePointwise(
      run, "a + b", f, 3, f.a + f.b, KOKKOS_LAMBDA(int i) { out[i] = a[i] + b[i]; });
  timePointwise(
      run, "a - b", f, 3, f.a - f.b, KOKKOS_LAMBDA(int i) { out[i] = a[i] - b[i]; });
  timePointwise(
      run, "a * b", f, 3, f.a * f.b, KOKKOS_LAMBDA(int i) { out[i] = a[i] * b[i]; });
  timePointwise(
      run, "a / b", f, 3, f.a / f.b, KOKKOS_LAMBDA(int i) { out[i] = a[i] / b[i]; });
  timePointwise(
      run, "cond", f, 3, Hedra::cond(f.a > 2, f.a)(f.b > 2, f.b)(0.5), KOKKOS_LAMBDA(int i) {
        out[i] = a[i] > 2 ? a[i] : b[i] > 2 ? b[i] : 0.5;
      });

  Hedra::DeviceScalar<> product;
  const Kokkos::View<double> byHand("sum");
  const double seconds = run.seconds([&] { product = Hedra::dot(f.a, f.b); });
  const auto term = KOKKOS_LAMBDA(int i, double& sum) { sum += a[i] * b[i]; };
  const double hand = run.seconds([&] { Kokkos::parallel_reduce("by hand", IntRange(0, f.points), term, byHand); });
  double local = 0;
  Kokkos::deep_copy(local, byHand);
  run.check("the loop", product.value(), Hedra::Detail::reduced(*run.comm, Teuchos::REDUCE_SUM, local));
  run.report("dot", seconds, 16.0 * f.points, {{"Kokkos loop", hand}});

  const double fused = run.seconds([&] { f.ours <<= f.a * f.b + f.c * f.d - 2 * f.e; });
  const double calls = run.seconds([&] {
    valuesOf(f.theirs).elementWiseMultiply(1, valuesOf(f.a), valuesOf(f.b), 0);
    valuesOf(f.theirs).elementWiseMultiply(1, valuesOf(f.c), valuesOf(f.d), 1);
    valuesOf(f.theirs).update(-2, valuesOf(f.e), 1);
  });
  run.check("Tpetra", valuesOf(f.ours), valuesOf(f.theirs));
  run.report("five operands", fused, 48.0 * f.points, {{"Tpetra calls", calls}});
}

void stencil(const Run& run) {
  const Fields f(run);
  const bool alone = run.comm->getSize() == 1;
  const auto paddedA = padded(f.a, alone ? run.n : 1), paddedB = padded(f.b, alone ? run.n : 1);
  const double *u = paddedA.data(), *k = paddedB.data(), scale = 1.0 * run.n * run.n, halfRate = 0.5 * run.n;
  const int y = run.n + 2, z = y * y;
  timeStencil(
      run, "central difference", f, 2, Hedra::toCells<0>(grad(f.a)),
      KOKKOS_LAMBDA(int p) { return halfRate * (u[p + 1] - u[p - 1]); });
  timeStencil(
      run, "laplacian", f, 2, laplacian(f.a), KOKKOS_LAMBDA(int p) {
        return scale * (u[p - 1] + u[p + 1] + u[p - y] + u[p + y] + u[p - z] + u[p + z] - 6 * u[p]);
      });
  timeStencil(
      run, "diffusion", f, 3, div(interp(f.b) * grad(f.a)), KOKKOS_LAMBDA(int p) {
        const auto flux = [&](int q) { return (k[p] + k[q]) * (u[q] - u[p]); };
        return 0.5 * scale * (flux(p - 1) + flux(p + 1) + flux(p - y) + flux(p + y) + flux(p - z) + flux(p + z));
      });
}

}  // namespace Bench

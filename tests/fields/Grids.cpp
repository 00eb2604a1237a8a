#include <Hedra_GridField.hpp>
#include <Hedra_Reductions.hpp>
#include <Hedra_Statement.hpp>
#include <Hedra_Stencils.hpp>

#include "support/Testing.hpp"

namespace Support {

using Hedra::CellField;
using Hedra::FaceField;
using Hedra::Grid;
using Hedra::Side;

HEDRA_TEST(FieldsGrid, StencilsEqualPlainLoopsAcrossRanksSidesAndPeriodicDirections) {
  const std::array<int, 3> n{37, 9, 11};
  const Grid<3> grid(world(), n, {}, {37, 18, 11}, {false, true, false}, 2);
  const auto noise = Hedra::pointwise(KOKKOS_LAMBDA(double x, double y, double z, int seed) {
    return uniform(static_cast<int>(x) + 100 * (static_cast<int>(y / 2) + 100 * (static_cast<int>(z) + 100 * seed)));
  });
  const CellField<3> u("u", grid), k("k", grid), out("out", grid);
  assign(set(u, noise(grid.x(), grid.y(), grid.z(), 1)), set(k, noise(grid.x(), grid.y(), grid.z(), 2)));
  u.setDirichlet(Side::XLow, 3.0);
  u.setNeumann(Side::ZHigh, 0.5);

  const std::function<double(int, int, int, int)> at = [&](int i, int j, int l, int seed) -> double {
    const bool isU = seed == 1;
    if (i < 0) return isU ? 6 - at(-1 - i, j, l, seed) : at(-1 - i, j, l, seed);
    if (i >= n[0]) return at(2 * n[0] - 1 - i, j, l, seed);
    if (l < 0) return at(i, j, -1 - l, seed);
    if (l >= n[2]) return at(i, j, 2 * n[2] - 1 - l, seed) + (isU ? 0.5 * (2 * (l - n[2]) + 1) : 0);
    return uniform(i + 100 * ((j + n[1]) % n[1] + 100 * (l + 100 * seed)));
  };
  const auto worstError = [&](const auto& expected) {
    const auto values = out.values().getData();
    double worst = 0;
    for (int p = 0; p < values.size(); ++p) {
      const int i = p % grid.localCells(0), j = p / grid.localCells(0) % grid.localCells(1),
                l = p / grid.localCells(0) / grid.localCells(1);
      worst = std::max(
          worst, std::abs(values[p] - expected(grid.firstCell(0) + i, grid.firstCell(1) + j, grid.firstCell(2) + l)));
    }
    return worst;
  };
  const auto diffusion = [&](int i, int j, int l) {
    const auto flux = [&](int a, int b, int c) {
      return (at(i, j, l, 2) + at(i + a, j + b, l + c, 2)) / 2 * (at(i + a, j + b, l + c, 1) - at(i, j, l, 1));
    };
    return flux(1, 0, 0) + flux(-1, 0, 0) + (flux(0, 1, 0) + flux(0, -1, 0)) / 4 + flux(0, 0, 1) + flux(0, 0, -1);
  };
  out <<= div(interp(k) * grad(u));
  EXPECT_LT(worstError(diffusion), 1e-13);

  const FaceField<3> flux("flux", grid);
  flux <<= grad(u);
  flux *= interp(k);
  out <<= div(flux);
  EXPECT_LT(worstError(diffusion), 1e-13);

  out <<= Hedra::stencil<Hedra::Offset<-2, 1, 2>, Hedra::Offset<1, -2>>(u, 0.5, -3) + Hedra::shift<2, 0, -1>(u * k) +
          Hedra::toCells<1>(flux);
  EXPECT_LT(worstError([&](int i, int j, int l) {
              const auto along = [&](int b) {
                return (at(i, b, l, 2) + at(i, b - 1, l, 2)) / 2 * (at(i, b, l, 1) - at(i, b - 1, l, 1)) / 2;
              };
              return 0.5 * at(i - 2, j + 1, l + 2, 1) - 3 * at(i + 1, j - 2, l, 1) +
                     at(i + 2, j, l - 1, 1) * at(i + 2, j, l - 1, 2) + (along(j) + along(j + 1)) / 2;
            }),
            1e-13);
}

template <class Error>
double orderOf(const Error& error) {
  return std::log2(error(24) / error(48));
}

HEDRA_TEST(FieldsGrid, StencilsAndBoundariesConvergeAtSecondOrder) {
  const auto exact = KOKKOS_LAMBDA(double x, double y) { return std::exp(x) * std::sin(2 * y); };
  const auto dy = KOKKOS_LAMBDA(double x, double y) { return 2 * std::exp(x) * std::cos(2 * y); };
  const auto errors = [&](int n) {
    const Grid<2> grid(world(), {n, 2 * n}, {-1, 0}, {0.5, 1});
    const auto x = grid.x();
    const auto y = grid.y();
    const auto f = Hedra::pointwise(exact)(x, y);
    const auto fy = Hedra::pointwise(dy)(x, y);
    const CellField<2> u("u", grid);
    u <<= f;
    u.setDirichlet(Side::All, exact);
    u.setNeumann(Side::YHigh, dy);
    const auto inside = [&](const auto& e) { return Hedra::cond(grid.boundary(), 0.0)(e); };
    return Values{normInf(interp(u) - f).value(), normInf(inside(grad(u) - Hedra::byAxis(f, fy))).value(),
                  normInf(Hedra::cond(grid.boundary(Side::YHigh), grad(u) - fy)(0.0)).value(),
                  normInf(inside(laplacian(u) + 3 * f)).value()};
  };
  const Values coarse = errors(24), fine = errors(48);
  for (std::size_t e = 0; e < coarse.size(); ++e)
    EXPECT_TRUE(fine[e] < 1e-12 || std::abs(std::log2(coarse[e] / fine[e]) - 2) < 0.1)
        << e << ": " << coarse[e] << ", " << fine[e];

  EXPECT_NEAR(
      orderOf([](int n) {
        const Grid<1> line(world(), {n}, {0}, {2 * M_PI}, {true});
        const CellField<1> u("u", line);
        u <<= sin(line.x());
        return normInf(div(interp(2 + cos(line.x())) * grad(u)) + 2 * sin(line.x()) + sin(2 * line.x())).value();
      }),
      2, 0.05);
}

HEDRA_TEST(FieldsGrid, MasksCountBoundaryCellsAndFaces) {
  const Grid<2> grid(world(), {6, 5});
  const FaceField<2> faces("faces", grid);
  const Kokkos::View<int**> region("region", grid.localCells(0), grid.localCells(1));
  where(grid.boundary(Side::XHigh), faces) <<= 1;
  Hedra::field(region) <<= grid.x() < 0.5;
  EXPECT_TRUE(near({sum(grid.boundary()).value(), sum(faces).value(), sum(faces + 1).value(), sum(div(faces)).value(),
                    sum(Hedra::field(region) && grid.boundary()).value()},
                   {18, 5, 5 + 35 + 36, 30, 9}));
}

HEDRA_TEST(FieldsGrid, GhostsAreExchangedWhenStaleAndAlwaysForWrappedStorage) {
  const Grid<1> grid(world(), {8}, {0}, {8}, {true});
  Vector outside(grid.map());
  const CellField<1> own("own", grid), wrapped("wrapped", grid, outside), out("out", grid);
  const auto messagesOf = [&](const CellField<1>& u) {
    const Hedra::TransferLog log;
    out <<= Hedra::shift<1>(u);
    return log.total().messages.count;
  };
  own <<= grid.x();
  messagesOf(own);
  EXPECT_EQ(messagesOf(own), 0);
  own += 1;
  EXPECT_EQ(messagesOf(own) > 0, ranks() > 1);
  EXPECT_TRUE(near(out.values(), {2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 1.5}));
  for (Vector* unseen : {&outside, &own.vector()}) {
    for (const double value : {1.0, 2.0}) {
      Tpetra::deep_copy(*unseen, vectorOf(grid.map(), Values(8, value)));
      messagesOf(unseen == &outside ? wrapped : own);
      EXPECT_TRUE(near(out.values(), Values(8, value)));
    }
  }
}

HEDRA_TEST(FieldsGrid, ATimeLoopIsResidentAndConservative) {
  const Grid<2> grid(world(), {12, 10});
  CellField<2> u("u", grid), next("next", grid);
  u <<= grid.x() * grid.y();
  Hedra::DeviceScalar<> total;
  expectResident(
      [&] {
        next <<= u + 1e-3 / max(u) * laplacian(u);
        std::swap(u, next);
        u.setNeumann(Side::XLow, 0.0);
        next.setNeumann(Side::XLow, 0.0);
        next <<= laplacian(u);
        total = sum(u) + 0 * sum(laplacian(next));
      },
      10);
  EXPECT_NEAR(total.value(), 30, 1e-12);
}

HEDRA_TEST(FieldsGrid, MistakesAreRefusedAndLoseNothing) {
  const Grid<1> grid(world(), {8}), ring(world(), {8}, {0}, {1}, {true});
  const CellField<1> u("u", grid), v("v", grid), w("w", ring);
  u <<= 1;
  EXPECT_TRUE(refuses([&] { u += laplacian(u); }, {"own target", "stencil"}));
  EXPECT_TRUE(refuses([&] { u <<= Hedra::shift<2>(v); }, {"reach 2", "1 ghost"}));
  EXPECT_TRUE(refuses([&] { u <<= w; }, {"one Grid"}));
  EXPECT_TRUE(refuses([&] { w.setDirichlet(Side::XLow, 1.0); }, {"periodic"}));
  EXPECT_TRUE(refuses([&] { u.setDirichlet(Side::YLow, 1.0); }, {"no such axis"}));
  EXPECT_TRUE(refuses([&] { Grid<2>(world(), {4, 0}); }, {"axis 1 has 0"}));
  EXPECT_TRUE(refuses([&] { Grid<3>(world(), {4000, 4000, 4000}); }, {"2^31"}));
  EXPECT_TRUE(ranks() == 1 || refuses([&] { Grid<1>(world(), {1}); }, {"fewer ranks"}));
  EXPECT_TRUE(refuses([&] { grid.boundary(Side::YLow); }, {"no side"}));
  Vector fromOne(Teuchos::rcp(new const Map(8, grid.localCells(0), 1, world())));
  EXPECT_TRUE(refuses([&] { u <<= Hedra::field(fromOne); }, {"the grid's map"}));
  EXPECT_TRUE(refuses([&] { Hedra::field(fromOne) <<= laplacian(u); }, {"the grid's map"}));
  EXPECT_EQ(sum(u).value(), 8);
}

HEDRA_TEST(FieldsGrid, ANanOnFacesOfOneDirectionOutweighsAnInfinityOnAnother) {
  const Grid<2> grid(world(), {4, 4});
  EXPECT_TRUE(std::isnan(norm2(byAxis(grid.x() + HUGE_VAL, grid.y() + notANumber)).value()));
}

HEDRA_TEST(FieldsGrid, MinAndMaxTakeOperandsOfOneType) {
  const Grid<1> grid(world(), {8});
  const CellField<1> u("u", grid), v("v", grid);
  assign(set(u, grid.x()), set(v, 1 - grid.x()));
  EXPECT_DOUBLE_EQ(Hedra::sum(max(u, v) - min(u, v)).value(), 4);
  EXPECT_DOUBLE_EQ(Hedra::sum(max(2 * u, 2 * v) - min(2 * u, 2 * v)).value(), 8);
}

}  // namespace Support

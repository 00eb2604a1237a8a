// Statements that must not compile, each beside its correction.
#include "Hedra_Arithmetic.hpp"
#include "Hedra_Cond.hpp"
#include "Hedra_GridField.hpp"
#include "Hedra_Statement.hpp"
#include "Hedra_Stencils.hpp"

void statements(Hedra::CellField<2>& u, Hedra::CellField<2>& v, Hedra::FaceField<2>& flux) {
#ifdef CELLS_AND_FACES
  u <<= v + flux;
#else
  u <<= v + Hedra::div(flux);
#endif

#ifdef COND_WITHOUT_DEFAULT
  u <<= Hedra::cond(v > 0.0, v);
#else
  u <<= Hedra::cond(v > 0.0, v)(0.0);
#endif
}

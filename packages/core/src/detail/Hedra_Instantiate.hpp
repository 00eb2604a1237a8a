#pragma once
// Explicit instantiation for the nodes, ordinals and real scalars that the user's Tpetra has.
// A source file defines HEDRA_INSTANCE with the matching parameters and then names one of these macros.

#include <TpetraCore_ETIHelperMacros.h>

#include "Hedra_Types.hpp"

namespace Hedra {
TPETRA_ETI_MANGLING_TYPEDEFS()
}

#ifdef HAVE_TPETRA_INST_DOUBLE
#define HEDRA_WITH_DOUBLE(...) HEDRA_INSTANCE(double, __VA_ARGS__)
#else
#define HEDRA_WITH_DOUBLE(...)
#endif
#ifdef HAVE_TPETRA_INST_FLOAT
#define HEDRA_WITH_FLOAT(...) HEDRA_INSTANCE(float, __VA_ARGS__)
#else
#define HEDRA_WITH_FLOAT(...)
#endif
#define HEDRA_WITH_SCALARS(...) HEDRA_WITH_DOUBLE(__VA_ARGS__) HEDRA_WITH_FLOAT(__VA_ARGS__)

namespace Hedra::Detail {
template <class Scalar>
inline constexpr bool isInstantiated = false;
#define HEDRA_INSTANCE(S, ...) \
  template <>                  \
  inline constexpr bool isInstantiated<S> = true;
HEDRA_WITH_SCALARS(none)
#undef HEDRA_INSTANCE
}  // namespace Hedra::Detail

#define HEDRA_INSTANTIATE_N TPETRA_INSTANTIATE_N(HEDRA_INSTANCE)
#define HEDRA_INSTANTIATE_LGN TPETRA_INSTANTIATE_LGN(HEDRA_INSTANCE)
#define HEDRA_INSTANTIATE_SN TPETRA_INSTANTIATE_N(HEDRA_WITH_SCALARS)
#define HEDRA_INSTANTIATE_SLGN TPETRA_INSTANTIATE_LGN(HEDRA_WITH_SCALARS)

#include "detail/Hedra_BiCgStab.hpp"
#include "detail/Hedra_Cg.hpp"
#include "detail/Hedra_Gmres.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_PipelinedCg.hpp"
#include "detail/Hedra_Richardson.hpp"

namespace Hedra::Detail {

template <class S, class LO, class GO, class N>
std::unique_ptr<Method<S, LO, GO, N>> makeResidentMethod(const System<S, LO, GO, N>& system, const Settings& settings) {
  switch (*settings.resident) {
    case Resident::Cg: return std::make_unique<Cg<S, LO, GO, N>>(system);
    case Resident::PipelinedCg: return std::make_unique<PipelinedCg<S, LO, GO, N>>(system);
    case Resident::BiCgStab: return std::make_unique<BiCgStab<S, LO, GO, N>>(system);
    case Resident::Richardson:
      return std::make_unique<Richardson<S, LO, GO, N>>(system, static_cast<S>(settings.damping));
    default:
      return std::make_unique<Gmres<S, LO, GO, N>>(system, std::clamp(settings.maxIterations, 1, settings.restart),
                                                   settings.resident == Resident::FlexibleGmres);
  }
}

#define HEDRA_INSTANCE(S, LO, GO, N) \
  template std::unique_ptr<Method<S, LO, GO, N>> makeResidentMethod(const System<S, LO, GO, N>&, const Settings&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail

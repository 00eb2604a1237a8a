#pragma once
// Runs a pass (see Hedra_Pass.hpp) by a traversal, which knows where the pass's points are and in what order to
// visit them. A traversal derives from TraversalBase and has:
//   int pieces                                   how many pieces of work it has
//   void operator()(team, share, pass, totals)   visits a share of them

#include "detail/Hedra_Reduction.hpp"

namespace Hedra::Detail {

struct TraversalBase : TeamBody {
  // A GPU moves most bytes when its teams are short-lived, but each team of a reduction costs a sum.
  static constexpr int piecesEach = 2;
  int pieces;
};

template <class Traversal, class Pass>
struct PassLaunch {
  static constexpr int teamsPerMultiprocessor = Traversal::teamsPerMultiprocessor;
  static constexpr int mostLaunches = 3;  // that share one reduction

  // The launch that is `needed` has a team even if it has no pieces, so that its reduction finishes.
  template <class Exec>
  PassLaunch(const Exec& exec, const Traversal& by, const Pass& work, bool needed = true)
      : traversal(by),
        pass(work),
        pieces(Pass::sums == 0 ? Pieces(exec, by.pieces)
                               : Pieces(exec, by.pieces, Traversal::piecesEach,
                                        decltype(partials)::mostTeams(larger(+Pass::sums, 1), mostLaunches))),
        teams(std::max(pieces.teams(), Pass::sums > 0 && needed ? 1 : 0)) {}

  template <class Exec>
  void launch(const char* label, const Exec& exec, const Partials<typename Pass::Scalar>& where, int scratchBytes = 0) {
    partials = where;
    launchTeams(label, exec, teams, std::max(scratchBytes, reductionScratchBytes<Pass>), *this);
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (!mine.begin()) return;
    auto totals = Pass::nothing();
    traversal(team, pieces.of(team.index), mine, totals);
    partials.contribute(team, mine, totals);
  }

  Traversal traversal;
  Pass pass;
  Partials<typename Pass::Scalar> partials;
  Pieces pieces;
  int teams;
};

// Collective over comm if the pass has sums and comm is not null.
template <class Node, class Traversal, class Pass>
void runPass(const char* label, const typename Node::execution_space& exec, const Comm* comm,
             const Traversal& traversal, const Pass& pass, int scratchBytes = 0) {
  Reduction<Pass, Node> reduction(comm);
  PassLaunch launch(exec, traversal, pass);
  launch.launch(label, exec, reduction.partials(launch.teams), scratchBytes);
  reduction.complete(exec, pass);
}

}  // namespace Hedra::Detail

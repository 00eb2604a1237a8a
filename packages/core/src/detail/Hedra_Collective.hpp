#pragma once
// Ways for all ranks to fail together, and the communicator that Hedra's messages travel on.

#include <mpi.h>

#include <Teuchos_CommHelpers.hpp>
#include <sstream>
#include <string>

#include "Hedra_Error.hpp"
#include "Hedra_Types.hpp"

namespace Hedra::Detail {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

// The pointer, unless it is null.
template <class T>
const RCP<T>& nonNull(const RCP<T>& pointer, const char* what) {
  if (pointer.is_null()) throw Error(text("Hedra was given a null RCP as ", what, "."));
  return pointer;
}

// Local. Throws unless Kokkos and MPI are both running.
void requireInitialised(const char* caller);

// A duplicate of comm that lives as long as it does, so that Hedra's messages never meet the user's.
// The first call for a communicator is collective.
MPI_Comm privateComm(const Comm& comm);

// Collective. Gives every rank the root's text.
void broadcast(const Comm& comm, int root, std::string& text);

// Collective. If any rank's problem is not empty, all throw that of the lowest such rank.
void raiseTogether(const Comm& comm, std::string problem);

// Collective. Runs work that does not communicate; an exception on any rank becomes an Error on all.
template <class Work>
void together(const Comm& comm, const Work& work) {
  std::string problem;
  try {
    work();
  } catch (const std::exception& error) {
    problem = *error.what() != '\0' ? error.what() : "An exception without a message was thrown.";
  }
  raiseTogether(comm, std::move(problem));
}

// Returns if all ranks call it within a few seconds. Otherwise the others are waiting in some communication that
// this rank will never join, so it prints the message and calls MPI_Abort. privateComm(comm) must exist already.
void abortUnlessAllFail(const Comm& comm, const char* message);

// Runs work that communicates, at no cost while nothing fails. An exception passes through if all ranks have one.
template <class Work>
decltype(auto) guarded(const Comm& comm, const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    abortUnlessAllFail(comm, error.what());
    throw;
  } catch (...) {
    abortUnlessAllFail(comm, "An exception that is not a std::exception was thrown.");
    throw;
  }
}

// Collective. Starts an object's set-up: checks that Trilinos runs and prepares comm for guarded().
template <class Work>
decltype(auto) setUp(const char* caller, const Comm& comm, const Work& work) {
  requireInitialised(caller);
  privateComm(comm);
  return guarded(comm, work);
}

template <class T>
T reduced(const Comm& comm, Teuchos::EReductionType how, T mine) {
  T all = mine;
  if (comm.getSize() > 1) Teuchos::reduceAll(comm, how, mine, Teuchos::outArg(all));
  return all;
}

inline bool onAnyRank(const Comm& comm, bool mine) { return reduced(comm, Teuchos::REDUCE_MAX, mine ? 1 : 0) != 0; }

}  // namespace Hedra::Detail

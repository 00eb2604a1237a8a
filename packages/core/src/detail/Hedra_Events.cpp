#include "detail/Hedra_Events.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "detail/Hedra_Collective.hpp"

namespace Hedra::Detail {
namespace {

namespace Tools = Kokkos::Tools::Experimental;
using Space = Kokkos::Tools::SpaceHandle;

std::vector<Listener*> listeners;
Tools::EventSet loadedTool;
int bufferCopies = 0;

bool isHostSide(const Space& space) { return std::string_view(space.name).find("Host") != std::string_view::npos; }

void onCopy(Space to, const char* toName, const void* toData, Space from, const char* fromName, const void* fromData,
            std::uint64_t bytes) {
  if (loadedTool.begin_deep_copy != nullptr) {
    loadedTool.begin_deep_copy(to, toName, toData, from, fromName, fromData, bytes);
  }
  // Kokkos reports setting a view to a constant as a copy from a host array named "Scalar" or "(none)".
  const std::string_view source(fromName);
  if (isHostSide(to) == isHostSide(from) || bytes == 0 || source == "Scalar" || source == "(none)") return;
  if (isHostSide(to)) {
    note(bufferCopies > 0 ? &Transfers::buffersToHost : &Transfers::toHost, bytes, fromName);
  } else {
    note(bufferCopies > 0 ? &Transfers::buffersToDevice : &Transfers::toDevice, bytes, toName);
  }
}

void onAllocation(Space space, const char* name, const void* data, std::uint64_t bytes) {
  if (loadedTool.allocate_data != nullptr) loadedTool.allocate_data(space, name, data, bytes);
  note(&Transfers::allocations, bytes, name);
}

}  // namespace

Listener::Listener() {
  requireInitialised("The transfer log");
  if (listeners.empty()) {
    loadedTool = Tools::get_callbacks();
    Tools::set_begin_deep_copy_callback(onCopy);
    Tools::set_allocate_data_callback(onAllocation);
  }
  listeners.push_back(this);
}

Listener::~Listener() {
  listeners.erase(std::find(listeners.begin(), listeners.end(), this));
  if (listeners.empty()) {
    Tools::set_begin_deep_copy_callback(loadedTool.begin_deep_copy);
    Tools::set_allocate_data_callback(loadedTool.allocate_data);
  }
}

void note(EventKind kind, std::size_t bytes, const char* array) {
  for (Listener* listener : listeners) listener->hear(kind, bytes, array);
}

void noteWait(double seconds) {
  for (Listener* listener : listeners) listener->hearWait(seconds);
}

BufferCopies::BufferCopies() { ++bufferCopies; }
BufferCopies::~BufferCopies() { --bufferCopies; }

}  // namespace Hedra::Detail

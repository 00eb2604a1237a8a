#pragma once
// What a statement learns, and checks, as it turns its expressions into what a kernel evaluates.

#include <array>
#include <functional>

#include "detail/Hedra_Geometry.hpp"
#include "detail/Hedra_Vectors.hpp"

namespace Hedra::Detail {

// How a leaf is read.
enum class Depth {
  AtPoint,
  OwnFaces,  // at the faces of the point's cell
  Shifted
};

// The memory of a leaf. Strides are in bytes.
struct Footprint {
  const char* data;
  int rank;
  std::array<std::int64_t, 3> extents, strides;
  std::int64_t itemBytes;

  template <class T>
  static Footprint dense(const T* data, std::int64_t length) {
    return {reinterpret_cast<const char*>(data), 1, {length, 1, 1}, {sizeof(T), 0, 0}, sizeof(T)};
  }
  std::int64_t points() const { return extents[0] * extents[1] * extents[2]; }
  bool isDense(bool lastIndexFastest) const;
};

class Binder {
 public:
  // A collective statement must not fail on one rank alone.
  explicit Binder(bool collective) : collective_(collective) {}

  void writes(const Footprint& memory);
  void reads(const Footprint& memory, Depth depth);
  void usesComm(const Comm* comm);
  void usesDeviceScalar() { scalars_ = true; }

  template <class Map>
  void usesMap(const Map& map) {
    usesComm(map.getComm().get());
    replicated_ = !map.isDistributed();
    if (map_ == nullptr) map_ = &map;
    if (map_ != &map)
      requireMap(map, dynamic_cast<const Map&>(*map_), "Each vector in a statement", "the map of the first");
  }

  template <class Grid>
  void usesGrid(const Grid& grid) {
    usesComm(grid.comm.get());
    takeGeometry(grid.geometry, grid.shape.ghosts);
    requireGridMap_ = [&grid](const Teuchos::Describable& map, bool faces) {
      if (const auto* own = grid.mapIfMade(faces))
        requireMap(dynamic_cast<const typename Grid::Map&>(map), *own, "A vector in a statement on a grid",
                   "the grid's map");
    };
  }

  // After all leaves: throws unless they fit together. A statement at cells has no face directions.
  void finish(int ghostsNeeded, int faceDirections);

  const Geometry& geometry() const { return *geometry_; }
  const Footprint& shape() const { return shape_; }
  bool allDense() const { return allDense_; }
  bool lastIndexFastest() const { return lastIndexFastest_; }
  bool readsDeviceScalars() const { return scalars_; }
  int points() const { return static_cast<int>(points_); }

  // The communicator to reduce over; null if this rank has it all.
  const Comm* reductionComm() const;

  template <class Work>
  decltype(auto) guard(const Work& work) {
    try {
      return work();
    } catch (const std::exception& error) {
      if (collective_ && comm_ != nullptr) abortUnlessAllFail(*comm_, error.what());
      throw;
    }
  }

  static constexpr int mostTargets = 16;

 private:
  void takeShape(const Footprint& memory);
  void takePoints(std::int64_t points);
  void takeGeometry(const Geometry& geometry, int ghosts);

  bool collective_, scalars_ = false, replicated_ = false, allDense_ = true, lastIndexFastest_ = false,
                    anyFlat_ = false;
  std::array<Footprint, mostTargets> targets_;
  int targetCount_ = 0, ghosts_ = 0;
  Footprint shape_{};  // of the first view with several indices
  std::int64_t points_ = -1;
  const Geometry* geometry_ = nullptr;
  const Comm* comm_ = nullptr;
  const Teuchos::Describable* map_ = nullptr;
  std::function<void(const Teuchos::Describable& map, bool faces)> requireGridMap_;
};

}  // namespace Hedra::Detail

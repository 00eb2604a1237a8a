#pragma once
/// \file
/// Cell fields as a VTK image file (.vti), which ParaView and VisIt open.

#include "Hedra_GridField.hpp"

namespace Hedra {
namespace Detail {

struct VtkArray {
  std::string name;
  int itemBytes;
  std::function<std::vector<unsigned char>()> fetch;  // this rank's values
};

void writeVtkImage(const std::string& path, const Comm& comm, int dim, const Geometry& geometry,
                   const std::vector<VtkArray>& arrays);

template <class Scalar, class LO, class GO, class Node>
VtkArray vtkArrayOf(const FieldState<Scalar, LO, GO, Node>& field) {
  return {field.name, sizeof(Scalar), [&field] {
            const auto* bytes = reinterpret_cast<const unsigned char*>(readable(field.values));
            return toHost(DeviceSpan<const unsigned char, Node>(bytes, lengthOf(field.values) * sizeof(Scalar)));
          }};
}

}  // namespace Detail

/// Collective. Writes fields of one grid, under their names, to one file whatever the number of ranks. A file that
/// exists is replaced only once the new one is complete.
template <int Dim, class Scalar, class LO, class GO, class Node, class... More>
void writeVtk(const std::string& path, const CellField<Dim, Scalar, LO, GO, Node>& first, const More&... more) {
  static_assert(((More::traits.location == Location::Cells) && ...),
                "writeVtk takes cell fields. Assign toCells<axis>(flux) to one first.");
  const auto& grid = first.grid().state();
  if (((more.grid().state() != grid) || ...)) throw Error(path + ": the fields of one VTK file must be on one grid.");
  Detail::writeVtkImage(path, *grid->comm, Dim, grid->geometry,
                        {Detail::vtkArrayOf(first.state()), Detail::vtkArrayOf(more.state())...});
}

}  // namespace Hedra

#include "Hedra_Vtk.hpp"

#include <cstring>
#include <iomanip>
#include <set>

#include "detail/Hedra_Files.hpp"

namespace Hedra::Detail {
namespace {

std::string asXmlAttribute(const std::string& words) {
  try {
    std::ignore = std::filesystem::path(words).u32string();
  } catch (const std::exception&) {
    throw Error("A field's name is not in UTF-8, which a VTK file needs.");
  }
  std::string escaped;
  for (const char c : words) {
    const bool control = c >= 0 && c < ' ';
    if (control && c != '\t' && c != '\n' && c != '\r')
      throw Error("A field's name has a control character, which XML cannot hold.");
    escaped +=
        control || std::strchr("<>&\"'", c) != nullptr ? text("&#", static_cast<int>(c), ";") : std::string(1, c);
  }
  return escaped;
}

std::string extentOf(int dim, Triple first, Triple cells) {
  std::string extent;
  for (int axis = 0; axis < 3; ++axis)
    extent += text(axis == 0 ? "" : " ", first[axis], " ", axis < dim ? first[axis] + cells[axis] : 0);
  return extent;
}

void appendBase64(const unsigned char* bytes, std::size_t count, std::string& out) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t at = 0; at < count; at += 3) {
    unsigned group = 0;
    for (std::size_t b = at; b < at + 3; ++b) group = group << 8U | (b < count ? bytes[b] : 0U);
    for (std::size_t d = 0; d < 4; ++d) out += at + d <= count ? digits[group >> (18 - 6 * d) & 63U] : '=';
  }
}

// A rank's <Piece>, a part at a time, with one array on the host at once.
class Piece {
 public:
  Piece(std::string extent, const std::vector<VtkArray>& arrays) : extent_(std::move(extent)), arrays_(arrays) {}

  bool next(std::size_t part, std::string& out) {
    constexpr std::size_t bytesAtOnce = 3U << 16U;
    if (part == 0)
      out += text("    <Piece Extent=\"", extent_, "\">\n      <CellData Scalars=\"", asXmlAttribute(arrays_[0].name),
                  "\">\n");
    if (done_ == 0) {
      const VtkArray& array = arrays_[current_];
      out += text("        <DataArray type=\"Float", 8 * array.itemBytes, "\" Name=\"", asXmlAttribute(array.name),
                  "\" format=\"binary\">");
      bytes_ = array.fetch();
      const std::uint64_t length = bytes_.size();
      const auto* header = reinterpret_cast<const unsigned char*>(&length);
      bytes_.insert(bytes_.begin(), header, header + sizeof length);
    }
    appendBase64(bytes_.data() + done_, std::min(bytesAtOnce, bytes_.size() - done_), out);
    done_ += bytesAtOnce;
    if (done_ < bytes_.size()) return true;
    done_ = 0;
    out += ++current_ < arrays_.size() ? "</DataArray>\n" : "</DataArray>\n      </CellData>\n    </Piece>\n";
    return current_ < arrays_.size();
  }

 private:
  std::string extent_;
  const std::vector<VtkArray>& arrays_;
  std::vector<unsigned char> bytes_;
  std::size_t current_ = 0, done_ = 0;
};

}  // namespace

void writeVtkImage(const std::string& path, const Comm& comm, int dim, const Geometry& geometry,
                   const std::vector<VtkArray>& arrays) {
  std::set<std::string> names;
  for (const VtkArray& array : arrays) {
    if (array.name.empty() || !names.insert(asXmlAttribute(array.name)).second) {
      throw Error(text(path, ": each field of a VTK file needs a name of its own, but \"", array.name,
                       "\" is empty or is used twice."));
    }
  }
  const auto three = [](const double* v) { return text(std::setprecision(17), v[0], " ", v[1], " ", v[2]); };
  const std::string header =
      text("<?xml version=\"1.0\"?>\n<VTKFile type=\"ImageData\" version=\"1.0\" header_type=\"UInt64\" byte_order=\"",
           __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian", "\">\n  <ImageData WholeExtent=\"",
           extentOf(dim, {}, geometry.global), "\" Origin=\"", three(geometry.lower), "\" Spacing=\"",
           three(geometry.spacing), "\">\n");
  Piece piece(extentOf(dim, geometry.first, geometry.layout(atCell).extent), arrays);
  writeInRankOrder(comm, path, header, 2, [&](int section, std::size_t part, std::string& out) {
    if (section == 0) return piece.next(part, out);
    if (comm.getRank() == 0) out += "  </ImageData>\n</VTKFile>\n";
    return false;
  });
}

}  // namespace Hedra::Detail

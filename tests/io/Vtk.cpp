#include <Hedra_Statement.hpp>
#include <Hedra_Vtk.hpp>
#include <Teuchos_StringInputSource.hpp>

#include "support/Testing.hpp"

namespace Support {

// An array's doubles, after the count of their bytes.
Values decoded(const std::string& base64) {
  const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0, held = 0;
  for (const char c : base64.substr(0, base64.find('='))) {
    bits = bits << 6U | static_cast<unsigned>(digits.find(c));
    if ((held += 6) >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  std::uint64_t count = 0;
  std::memcpy(&count, bytes.data(), sizeof count);
  EXPECT_EQ(count + sizeof count, bytes.size());
  Values values(count / sizeof(double));
  std::memcpy(values.data(), bytes.data() + sizeof count, count);
  return values;
}

HEDRA_TEST(IoVtk, OneFileHoldsEveryRanksCellsUnderAnyName) {
  const Hedra::Grid<2> grid(world(), {300, 101}, {1, 0}, {301, 101});
  const Hedra::CellField<2> zeros("zeros", grid), u("u <\"&'> v", grid);
  u <<= grid.x() + 1000 * grid.y();
  const TemporaryFile file("fields.vti");
  Hedra::writeVtk(file.path(), zeros, u);

  const Teuchos::XMLObject image = Teuchos::StringInputSource(file.content()).getObject().getChild(0);
  EXPECT_EQ(image.getRequired("WholeExtent") + " / " + image.getRequired("Origin"), "0 300 0 101 0 0 / 1 0 0");
  std::size_t cells = 0;
  for (int p = 0; p < image.numChildren(); ++p) {
    int left = 0, right = 0, bottom = 0;
    std::istringstream(image.getChild(p).getRequired("Extent")) >> left >> right >> bottom;
    const Teuchos::XMLObject array = image.getChild(p).getChild(0).getChild(1);
    EXPECT_EQ(array.getRequired("Name"), u.name());
    const Values values = decoded(array.getContentLine(0));
    Values expected(values.size());
    for (int c = 0; c < static_cast<int>(values.size()); ++c) {
      const int i = left + c % (right - left), j = bottom + c / (right - left);
      expected[c] = i + 1.5 + 1000 * (j + 0.5);
    }
    EXPECT_TRUE(near(values, expected));
    cells += values.size();
  }
  EXPECT_EQ(cells, 300U * 101);
  EXPECT_TRUE(refuses([&] { Hedra::writeVtk(file.path(), u, u); }, {"used twice"}));
  EXPECT_TRUE(refuses([&] { Hedra::writeVtk(file.path(), Hedra::CellField<2>("caf\xE9", u.grid())); }, {"UTF-8"}));
}

}  // namespace Support

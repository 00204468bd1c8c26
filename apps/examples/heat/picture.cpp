#include <algorithm>
#include <cmath>

#include <png.h>

#include "output.hpp"

namespace heat {
namespace {

constexpr int panel = 512;  // pixels

using Colour = std::array<std::uint8_t, 3>;

/// Maps a `fraction` from 0 to 1 to a colour from black through red and yellow to white.
Colour glow(double fraction) {
  const double thirds = 3 * std::sqrt(std::max(fraction, 0.0));
  const auto channel = [&](int n) {
    return static_cast<std::uint8_t>(255 * std::clamp(thirds - n, 0.0, 1.0));
  };
  return {channel(0), channel(1), channel(2)};
}

Colour colour_of_rank(int rank) {
  constexpr std::array<Colour, 6> palette{{{86, 180, 233},
                                           {230, 159, 0},
                                           {0, 178, 125},
                                           {240, 228, 66},
                                           {214, 131, 177},
                                           {200, 200, 200}}};
  return palette[rank % palette.size()];
}

/// Paints the pixels whose lower left corner lies in the leaf.
void paint(const Square& square, const Patch& patch, double hottest, std::vector<Colour>& pixels) {
  constexpr Colour outline{50, 50, 50};
  const Colour fill = colour_of_rank(my_rank());
  const double left = square.start(0) * panel;
  const double bottom = square.start(1) * panel;
  const double size = square.width() * panel;
  const auto cell = [&](double offset) { return static_cast<int>(offset / size * patch_side); };
  for (auto y = static_cast<int>(std::ceil(bottom)); y < bottom + size; ++y) {
    for (auto x = static_cast<int>(std::ceil(left)); x < left + size; ++x) {
      const int pixel = (panel - 1 - y) * 2 * panel + x;
      pixels[pixel] = glow(patch[cell(y - bottom) * patch_side + cell(x - left)] / hottest);
      pixels[pixel + panel] = size > 2 && (x == left || y == bottom) ? outline : fill;
    }
  }
}

bool write_png(const std::vector<Colour>& pixels, std::FILE* file) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = 2 * panel;
  image.height = panel;
  image.format = PNG_FORMAT_RGB;
  return png_image_write_to_stdio(&image, file, 0, pixels.data(), 0, nullptr) != 0;
}

}  // namespace

void write_picture(Mesh& mesh, const std::string& path) {
  std::vector<double> peaks(mesh.tree.entities().size());
  for (const Leaf& leaf : mesh.leaves) {
    peaks[leaf.row] = std::ranges::max(mesh.patches[leaf.row]);
  }
  const double hottest = mesh.tree.total(peaks, kinplace::Op::max);

  // Each rank leaves the others' pixels black.
  std::vector<Colour> own(std::size_t{2} * panel * panel);
  for (const Leaf& leaf : mesh.leaves) {
    paint(leaf.square, mesh.patches[leaf.row], hottest, own);
  }
  std::vector<Colour> all(own.size());
  MPI_Reduce(own.data(), all.data(), static_cast<int>(own.size() * sizeof(Colour)), MPI_BYTE,
             MPI_BOR, 0, MPI_COMM_WORLD);
  write_whole(my_rank() == 0 ? path : "", [&](std::FILE* file) { return write_png(all, file); });
}

}  // namespace heat

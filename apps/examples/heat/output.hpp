#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>

#include "mesh.hpp"

namespace heat {

struct Summary {
  std::int64_t leaves = 0;
  /// The most leaves that one rank has.
  std::int64_t fullest = 0;
  /// The exact sum of temperature times area over all cells, rounded once.
  double energy = 0;
  /// A checksum of every leaf's id and temperatures, independent of their order and rank.
  std::uint64_t checksum = 0;
};

[[nodiscard]] int my_rank();

// These are collective. The write functions throw OutputError.

[[nodiscard]] Summary summarise(Mesh& mesh);

/// Writes a file on each rank that has a `path`. `content` fills the stream and returns whether it
/// succeeded. Existing files are replaced only once all ranks have written.
void write_whole(const std::string& path, const std::function<bool(std::FILE*)>& content);

/// Each rank writes PREFIX-RANK.csv, with a line for each leaf: level, column, row, temperatures.
void write_leaves(const Mesh& mesh, const std::string& prefix);

/// Writes a PNG with the temperatures on the left, and the leaves coloured by rank on the right.
void write_picture(Mesh& mesh, const std::string& path);

}  // namespace heat

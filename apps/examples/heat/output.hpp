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
  /// Of every leaf's id and temperatures, whatever their order and rank.
  std::uint64_t checksum = 0;
};

[[nodiscard]] int my_rank();

// These are collective. The last three throw OutputError.

[[nodiscard]] Summary summarise(Mesh& mesh);

/// A rank with a `path` writes what `content` puts into the stream, and tells whether it could.
/// Older files are replaced only once all ranks have written.
void write_whole(const std::string& path, const std::function<bool(std::FILE*)>& content);

/// Each rank writes PREFIX-RANK.csv, with a line for each leaf: level, column, row, temperatures.
void write_leaves(const Mesh& mesh, const std::string& prefix);

/// A PNG with the temperatures on the left, and the leaves in their rank's colour on the right.
void write_picture(Mesh& mesh, const std::string& path);

}  // namespace heat

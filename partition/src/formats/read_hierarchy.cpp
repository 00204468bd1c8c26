#include <string>

#include <kinplace/partition/files.hpp>

#include "formats/hierarchy_csv.hpp"
#include "formats/input_file.hpp"
#include "formats/metis_files.hpp"

namespace kinplace {

Hierarchy read_hierarchy(const std::filesystem::path& path, const ReadOptions& options) {
  const std::string extension = detail::format_extension(path);
  if (extension == ".graph") {
    return detail::read_metis_graph(path, options);
  }
  if (extension == ".hgr") {
    return detail::read_hmetis_hypergraph(path);
  }
  return detail::read_hierarchy_csv(path, options);
}

}  // namespace kinplace

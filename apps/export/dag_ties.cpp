#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "export/dag_parts.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {

std::filesystem::path submit_folder(const ExportRequest& request) {
  std::filesystem::path folder = request.path.parent_path();
  return folder == "/dev" || folder == "/dev/fd" ? "" : folder;
}

std::filesystem::path relative_path(const std::filesystem::path& from,
                                    const std::filesystem::path& to) {
  const std::filesystem::path here = std::filesystem::current_path();
  std::error_code error;
  std::filesystem::path way = std::filesystem::relative(here / to, here / from, error);
  if (error) {
    throw InputError(fmt::format("cannot find the way from {} to {}: {}", in_quotes(from.native()),
                                 in_quotes(to.native()), error.message()));
  }
  return way == "." ? "" : way;
}

std::string host_requirement(const ExportRequest& request, EntityIndex job) {
  const std::string& host = request.hosts[request.plan.node_of[job]];
  const std::string is_equal = fmt::format(R"(TARGET.Machine == "{}")", host);
  // TARGET.Machine includes the domain, which `host` may lack. ClassAd comparison ignores case.
  return host.find('.') != std::string::npos
             ? is_equal
             : fmt::format(R"(({} || substr(TARGET.Machine, 0, {}) == "{}."))", is_equal,
                           host.size() + 1, host);
}

}  // namespace kinplace::app

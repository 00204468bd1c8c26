#include <string_view>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "export/request.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/name_hash.hpp"

namespace kinplace::app {

std::string rankfile_lines(const std::vector<std::string>& hosts, int cores, bool is_unbound) {
  NameMap<std::int64_t, std::string_view> ranks_on;
  for (const std::string& host : hosts) {
    ++ranks_on[host];
  }
  NameMap<std::int64_t, std::string_view> cores_taken;
  std::string text;
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    const std::string& host = hosts[rank];
    if (is_among(host, "rank slot slots username user_name user-name")) {
      throw InputError(fmt::format(
          "the host {} is a keyword of Open MPI's rankfiles; give its full name", in_quotes(host)));
    }
    const int own = cores == 0 && !is_unbound && ranks_on[host] > 1 ? 1 : cores;
    const std::int64_t end = cores_taken[host] += own;
    // Open MPI requires a slot, and S* means every socket.
    const std::string slot = own == 0   ? "S*"
                             : own == 1 ? std::to_string(end - 1)
                                        : fmt::format("{}-{}", end - own, end - 1);
    text += fmt::format("rank {}={} slot={}\n", rank, host, slot);
  }
  return text;
}

}  // namespace kinplace::app

#include "common/mpi/hosts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "common/summary.hpp"

namespace kinplace::app {
namespace {

/// Compares host names, ignoring letter case and a domain that only one of them has.
bool is_same_host(std::string_view first, std::string_view second) {
  const std::size_t shared = std::min(first.size(), second.size());
  const std::string_view rest = (first.size() > shared ? first : second).substr(shared);
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return shared > 0 &&
         std::ranges::equal(first.substr(0, shared), second.substr(0, shared), {}, lower, lower) &&
         (rest.empty() || rest.starts_with('.'));
}

/// The names of a rank's host, as C strings.
struct HostNames {
  std::array<char, 256> system{};
  /// Slurm's name for the host, which may differ from the system's.
  std::array<char, 256> slurm{};

  [[nodiscard]] bool has(std::string_view host) const {
    return is_same_host(host, system.data()) || is_same_host(host, slurm.data());
  }
};

HostNames own_host_names() {
  HostNames names;
  ::gethostname(names.system.data(), names.system.size() - 1);
  if (const char* name = std::getenv("SLURMD_NODENAME")) {
    std::string_view(name).copy(names.slurm.data(), names.slurm.size() - 1);
  }
  return names;
}

/// Returns whether `host` is an IP address, a bare number or empty.
bool is_address(std::string_view host) {
  return host.find_first_not_of("0123456789.") == std::string_view::npos ||
         std::ranges::count(host, ':') > 1;
}

/// Returns each node's planned host, or "" if it is unknown. The name of a node with no host may be
/// just a label, so names count as hosts only if one of them matches some rank's host.
std::vector<std::string> planned_hosts(const Machine& machine, const std::vector<HostNames>& all) {
  std::vector<Node> nodes;
  bool names_are_hosts = false;
  for (NodeId id = 0; id < machine.node_count(); ++id) {
    const Node& node = nodes.emplace_back(machine.node(id));
    names_are_hosts = names_are_hosts ||
                      (node.host.empty() && !is_address(node.name) &&
                       std::ranges::any_of(all, [&](auto& names) { return names.has(node.name); }));
  }
  std::vector<std::string> hosts;
  hosts.reserve(nodes.size());
  for (const Node& node : nodes) {
    hosts.push_back(node.host.empty() && names_are_hosts ? node.name : node.host);
  }
  return hosts;
}

/// Returns `name` with control characters replaced, so that it is safe to print.
std::string without_controls(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, '?');
  return name;
}

std::string compare_hosts(const Machine& machine, const std::vector<HostNames>& all) {
  const std::vector<std::string> hosts = planned_hosts(machine, all);
  std::vector<std::size_t> misplaced;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const bool is_local = is_same_host(hosts[at], "localhost") && all[at].system == all[0].system;
    if (!is_address(hosts[at]) && !is_local && !all[at].has(hosts[at])) {
      misplaced.push_back(at);
    }
  }
  if (misplaced.empty()) {
    return "";
  }
  const std::size_t first = misplaced.front();
  const HostNames& names = all[first];
  return fmt::format(
      "{} of {} not on the planned host: rank {} is on '{}', not '{}'",
      grouped(std::ssize(misplaced)),
      counted(std::ssize(all), "rank", "ranks") + (misplaced.size() == 1 ? " is" : " are"), first,
      without_controls((names.slurm[0] != 0 ? names.slurm : names.system).data()),
      without_controls(hosts[first]));
}

}  // namespace

std::string describe_misplaced_ranks(const Machine* machine, const Rank& rank) {
  const HostNames own = own_host_names();
  std::vector<HostNames> all(rank.is_root() ? rank.count : 0);
  MPI_Gather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
  return rank.is_root() ? compare_hosts(*machine, all) : "";
}

void require_working_folder(const Rank& rank) {
  std::array<char, PATH_MAX> folder{};
  if (rank.is_root() && ::getcwd(folder.data(), folder.size()) == nullptr) {
    folder = {'.'};
  }
  MPI_Bcast(folder.data(), static_cast<int>(folder.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  collectively(MPI_COMM_WORLD, [&] {
    if (!rank.is_root() && ::access(folder.data(), F_OK) != 0 && errno == ENOENT) {
      throw InputError(fmt::format(
          "host '{}' lacks the working folder {}, so its jobs would run in another; start from a "
          "folder that every host has",
          without_controls(own_host_names().system.data()), without_controls(folder.data())));
    }
  });
}

std::vector<std::string> gather_host_names(const Communicator& comm) {
  const auto name = own_host_name();
  const std::vector<char> own(name.begin(), std::ranges::find(name, '\0') + 1);
  DeferredError error;
  const std::vector<char> all = comm.gather(own, error);
  std::vector<std::string> names;
  error.attempt([&] {
    for (std::size_t at = 0; at < all.size(); at += names.back().size() + 1) {
      names.emplace_back(&all[at]);
    }
  });
  error.raise_everywhere(comm.get());
  return names;
}

}  // namespace kinplace::app

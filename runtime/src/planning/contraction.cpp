#include <algorithm>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/coarsening.hpp"

namespace kinplace::detail {
namespace {

/// A family in a message: a header, its weight, its members in ascending order, and any parent.
class PackedFamily {
 public:
  PackedFamily() = default;
  explicit PackedFamily(const std::int64_t* words) : words_(words) {}

  /// Appends a family to the message for the owner of a member that its hash picks. Equal families
  /// thus meet at one vertex, and a hub gets only a part of its own.
  static void post(std::span<const VertexKey> members, VertexKey parent, Weight weight,
                   Mail<std::int64_t>& mail) {
    const bool has_parent = parent != Level::none;
    const std::size_t pick =
        (hash_of(members, parent) >> 32) * (members.size() + int{has_parent}) >> 32;
    const VertexKey home = pick < members.size() ? members[pick] : parent;
    std::vector<std::int64_t>& words = mail[rank_of(home)];
    words.push_back(std::ssize(members) << 32 | std::int64_t{has_parent} << 31 | row_in(home));
    words.push_back(weight);
    for (const VertexKey member : members) {
      words.push_back(member);
    }
    if (has_parent) {
      words.push_back(parent);
    }
  }

  [[nodiscard]] std::int32_t home() const { return static_cast<int>(words_[0] & 0x7fffffff); }
  [[nodiscard]] Weight weight() const { return words_[1]; }
  [[nodiscard]] std::span<const VertexKey> members() const {
    return {words_ + 2, static_cast<std::size_t>(words_[0] >> 32)};
  }
  [[nodiscard]] VertexKey parent() const { return has_parent() ? *(end() - 1) : Level::none; }
  [[nodiscard]] std::uint64_t hash() const { return hash_of(members(), parent()); }
  [[nodiscard]] const std::int64_t* end() const {
    return words_ + 2 + members().size() + int{has_parent()};
  }

 private:
  static std::uint64_t hash_of(std::span<const VertexKey> members, VertexKey parent) {
    auto hash = static_cast<std::uint64_t>(parent);
    for (const VertexKey member : members) {
      hash = (hash ^ hash >> 29 ^ member) * 0x9e3779b97f4a7c15;
    }
    return scramble(hash);
  }
  [[nodiscard]] bool has_parent() const { return (words_[0] >> 31 & 1) != 0; }

  const std::int64_t* words_ = nullptr;
};

/// Returns the families over the clusters, each in the message for the rank that is to hold it.
Mail<std::int64_t> post_families(const Level& fine, const std::vector<VertexKey>& cluster_of) {
  Mail<std::int64_t> mail(fine.comm->size());
  std::vector<VertexKey> members;
  for (Index family = 0; family < fine.family_count(); ++family) {
    members.clear();
    for (const std::int32_t member : fine.members[family]) {
      if (members.empty() || members.back() != cluster_of[member]) {
        members.push_back(cluster_of[member]);
      }
    }
    if (members.size() == 2) {
      std::tie(members[0], members[1]) = std::minmax({members[0], members[1]});
    } else if (members.size() > 2) {
      std::ranges::sort(members);
      members.erase(std::unique(members.begin(), members.end()), members.end());
    }
    const std::int32_t parent = fine.parent(family);
    if (parent != Level::none && !std::ranges::binary_search(members, cluster_of[parent])) {
      PackedFamily::post(members, cluster_of[parent], fine.weights[family], mail);
    } else if (members.size() > 1) {
      PackedFamily::post(members, Level::none, fine.weights[family], mail);
    }
  }
  return mail;
}

/// Adds the families that have arrived, and merges those with the same hash.
void add_families(const Mail<std::int64_t>& mail, Level& coarse) {
  const Lists<PackedFamily> by_home(coarse.vertices.count(), [&](const auto& add) {
    for (const std::vector<std::int64_t>& words : mail) {
      for (const std::int64_t* at = words.data(); at != words.data() + words.size();) {
        const PackedFamily family(at);
        add(family.home(), family);
        at = family.end();
      }
    }
  });
  std::vector<std::pair<std::uint64_t, PackedFamily>> hashed;
  for (Index home = 0; home < by_home.count(); ++home) {
    hashed.clear();
    for (const PackedFamily family : by_home[home]) {
      hashed.emplace_back(family.hash(), family);
    }
    std::ranges::sort(hashed, {}, [](const auto& each) { return each.first; });
    for (auto next = hashed.begin(); next != hashed.end();) {
      const auto [hash, family] = *next;
      Weight weight = 0;
      for (; next != hashed.end() && next->first == hash; ++next) {
        weight += next->second.weight();
      }
      coarse.add_family(family.members(), family.parent(), weight);
    }
  }
}

}  // namespace

Level contract(const Level& fine, const Clustering& clustering) {
  const Communicator& comm = *fine.comm;
  Level coarse(comm, clustering.condense(comm, fine.vertices), fine.has_parents);
  std::vector<VertexKey> cluster_of =
      clustering.expand(comm, [&](std::int32_t cluster) { return key_of(comm.rank(), cluster); });
  fine.ghosts.spread(cluster_of);
  Mail<std::int64_t> mail = exchange_mail(
      comm, comm.together([&] { return post_families(fine, std::exchange(cluster_of, {})); }));
  comm.together([&] { add_families(std::exchange(mail, {}), coarse); });
  coarse.ghosts.connect();
  return coarse;
}

}  // namespace kinplace::detail

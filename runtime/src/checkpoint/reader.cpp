#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/runtime/checkpoint.hpp>

#include "checkpoint/across_ranks.hpp"
#include "checkpoint/file.hpp"
#include "checkpoint/format.hpp"
#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"
#include "partition/text/messages.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

using namespace checkpoint;

/// Implements CheckpointReader. All calls are collective, except find() and entry().
class CheckpointInput {
 public:
  /// A callback that receives the bytes of some rows, the first of which is this rank's row `row`.
  using Sink = std::function<void(Index row, const Rows& rows, const std::byte* bytes)>;

  CheckpointInput(MPI_Comm comm, const std::filesystem::path& path);

  [[nodiscard]] const Entry* find(std::string_view name) const;
  /// Returns the entry of that name and shape, or throws. An element size of -1 matches any.
  [[nodiscard]] const Entry& entry(std::string_view name, const Shape& shape) const;
  /// Returns entry(name, shape), after checking that ranks agree and `distribution` is unchanged.
  [[nodiscard]] const Entry& admit(std::string_view name, const Shape& shape,
                                   const Distribution& distribution,
                                   const std::function<void()>& check_own) const;

  [[nodiscard]] Distribution load_distribution() const;
  void load_field(const Entry& entry, const Device& device, const AnyField& field) const;
  [[nodiscard]] std::vector<Index> load_offsets(const Entry& entry) const;
  [[nodiscard]] std::vector<Index> load_ragged(const Entry& entry, Migration::Room room) const;

 private:
  void load_directory();
  void verify(const Entry& entry) const;
  [[nodiscard]] std::vector<std::int64_t> load_integers(const Entry& entry,
                                                        Checksum expected) const;
  void load_rows(const Entry& entry, const Sink& sink) const;
  void load_elements(const Entry& entry, std::span<const Index> offsets, const Sink& sink) const;
  [[nodiscard]] std::vector<Link> load_links(Builtin kind, std::span<const EntityId> own) const;
  void load(const Entry& entry, Index position, const Rows& own, Checksum expected,
            const Sink& sink) const;
  [[noreturn]] void refuse_damaged(const Entry& entry) const;

  Communicator comm_;
  std::optional<File> file_;
  Index entity_count_ = 0;
  std::vector<Entry> entries_;
  // This rank's range of the entities.
  Index first_ = 0;
  Index count_ = 0;
  Checksum fingerprint_ = 0;
};

CheckpointInput::CheckpointInput(MPI_Comm comm, const std::filesystem::path& path)
    : comm_(Communicator::duplicate(comm)) {
  comm_.together([&] { file_.emplace(path, printable(path.native()), File::Use::read); });
  load_directory();
  const Index least = entity_count_ / comm_.size();
  const Index rest = entity_count_ % comm_.size();
  first_ = comm_.rank() * least + std::min<Index>(comm_.rank(), rest);
  count_ = least + (comm_.rank() < rest ? 1 : 0);

  fingerprint_ = fingerprint(load_integers(entries_[ids], entries_[ids].shape.checksum));
  for (const Entry& entry : std::span(entries_).subspan(ids + 1)) {
    verify(entry);
  }
}

void CheckpointInput::load_directory() {
  const auto refusing = [this](const auto& work) {
    comm_.together([&] {
      try {
        work();
      } catch (const Refusal& refusal) {
        file_->fail(refusal.what());
      }
    });
  };
  Header header;
  std::string directory;
  refusing([&] {
    if (comm_.is_root()) {
      const Index size = file_->size();
      std::string start(std::min(size, Index{sizeof header}), '\0');
      file_->read(0, start.data(), std::ssize(start));
      header = decode_header(start, size);
      directory.resize(header.directory_size);
      file_->read(header.directory_start, directory.data(), header.directory_size);
    }
  });
  header = comm_.broadcast(header);
  directory = from_root(comm_, std::move(directory));
  refusing([&] { entries_ = decode_directory(header, directory); });
  entity_count_ = header.entity_count;
}

void CheckpointInput::verify(const Entry& entry) const {
  const Sink drop = [](Index, const Rows&, const std::byte*) {};
  if (entry.shape.kind == Kind::field) {
    load_rows(entry, drop);
  } else if (entry.shape.kind == Kind::ragged) {
    load_elements(entry, load_offsets(entry), drop);
  }
}

const Entry* CheckpointInput::find(std::string_view name) const {
  const auto found =
      std::ranges::find(entries_.begin() + builtin_count, entries_.end(), name, &Entry::name);
  return found == entries_.end() ? nullptr : &*found;
}

const Entry& CheckpointInput::entry(std::string_view name, const Shape& shape) const {
  const Entry* const found = find(name);
  if (found != nullptr && found->shape.kind == shape.kind && found->shape.width == shape.width &&
      (found->shape.element_size == shape.element_size || shape.element_size == -1)) {
    return *found;
  }
  // An entry with the requested name is listed first, because a long list is truncated.
  std::string held = found != nullptr ? describe(name, found->shape) : "";
  for (const Entry& other : std::span(entries_).subspan(builtin_count)) {
    if (&other != found && held.size() < 2000) {
      held += (held.empty() ? "" : ", ") + describe(other.name, other.shape);
      held += held.size() < 2000 ? "" : ", ...";
    }
  }
  file_->fail(fmt::format(
      "it has no {}; it holds {}",
      shape.element_size == -1 ? "ragged field " + in_quotes(name) : describe(name, shape),
      held.empty() ? "no fields or values" : held));
}

const Entry& CheckpointInput::admit(std::string_view name, const Shape& shape,
                                    const Distribution& distribution,
                                    const std::function<void()>& check_own) const {
  const std::vector<Argument> arguments{{"the name (by its hash)", code_of(name)},
                                        {"the element size", shape.element_size}};
  const Entry* found = nullptr;
  require_agreement(comm_.get(), "read checkpoint", arguments, [&] {
    found = &entry(name, shape);
    if (fingerprint(distribution.entities()) != fingerprint_) {
      throw ShapeError(fmt::format(
          "the distribution is not as the checkpoint gave it; read {} before any change",
          in_quotes(name)));
    }
    check_own();
  });
  return *found;
}

void CheckpointInput::refuse_damaged(const Entry& entry) const {
  const std::string what = &entry == &entries_[ids] ? "the list of entities"
                           : entry.name.empty()     ? "a list of links"
                                                    : in_quotes(entry.name);
  file_->fail(fmt::format("it is damaged: {} does not match its checksum or size", what));
}

void CheckpointInput::load(const Entry& entry, Index position, const Rows& own, Checksum expected,
                           const Sink& sink) const {
  const Checksum found = comm_.together([&] {
    std::vector<std::byte> bytes;
    Checksum sum = 0;
    for (Index row = 0; row < own.count;) {
      const Rows chunk = own.chunk(row);
      bytes.resize(chunk.size());
      file_->read(position + own.start(row), bytes.data(), chunk.size());
      sum += chunk.checksum(bytes.data());
      sink(row, chunk, bytes.data());
      row += chunk.count;
    }
    return sum;
  });
  if (sum_of_all(comm_, found) != expected) {
    refuse_damaged(entry);
  }
}

void CheckpointInput::load_field(const Entry& entry, const Device& device,
                                 const AnyField& field) const {
  std::optional<HostCopy> host;
  comm_.together([&] { host.emplace(device, read_only(field)); });
  load_rows(entry, [&](Index top, const Rows& rows, const std::byte* bytes) {
    for (Index row = 0; row < rows.count; ++row) {
      unpack_row(bytes + rows.start(row), host->field(), top + row);
    }
  });
  comm_.together([&] { host->write_back(); });
}

void CheckpointInput::load_rows(const Entry& entry, const Sink& sink) const {
  const Index unit = entry.shape.element_size * entry.shape.width;
  load(entry, entry.start + first_ * unit, {first_, count_, unit}, entry.shape.checksum, sink);
}

std::vector<std::int64_t> CheckpointInput::load_integers(const Entry& entry,
                                                         Checksum expected) const {
  constexpr Index unit = sizeof(std::int64_t);
  auto integers = comm_.together([&] { return std::vector<std::int64_t>(count_); });
  load(entry, entry.start + first_ * unit, {first_, count_, unit}, expected,
       [&](Index row, const Rows& rows, const std::byte* bytes) {
         std::copy_n(bytes, rows.size(), reinterpret_cast<std::byte*>(&integers[row]));
       });
  return integers;
}

std::vector<Index> CheckpointInput::load_offsets(const Entry& entry) const {
  const std::vector<Index> counts = load_integers(entry, entry.shape.counts_checksum);
  const Index total = entry.shape.size / entry.shape.element_size;
  std::vector<Index> offsets = comm_.together([&] {
    std::vector<Index> sums(count_ + 1);
    for (Index row = 0; row < count_; ++row) {
      if (counts[row] < 0 || counts[row] > total - sums[row]) {
        refuse_damaged(entry);
      }
      sums[row + 1] = sums[row] + counts[row];
    }
    return sums;
  });
  if (sum_of_all(comm_, offsets.back()) != static_cast<std::uint64_t>(total)) {
    refuse_damaged(entry);
  }
  return offsets;
}

void CheckpointInput::load_elements(const Entry& entry, std::span<const Index> offsets,
                                    const Sink& sink) const {
  const Rows own{first_, count_, entry.shape.element_size, offsets};
  load(entry, entry.elements_start(entity_count_) + sum_before(comm_, own.size()), own,
       entry.shape.checksum, sink);
}

std::vector<Index> CheckpointInput::load_ragged(const Entry& entry, Migration::Room room) const {
  std::vector<Index> offsets = load_offsets(entry);
  auto* const values = static_cast<std::byte*>(
      comm_.together([&] { return room.make(room.context, offsets.back()); }));
  load_elements(entry, offsets, [&](Index row, const Rows& rows, const std::byte* bytes) {
    std::copy_n(bytes, rows.size(), values + offsets[row] * rows.unit);
  });
  return offsets;
}

std::vector<Link> CheckpointInput::load_links(Builtin kind, std::span<const EntityId> own) const {
  const std::vector<Index> offsets = load_offsets(entries_[kind]);
  auto links = comm_.together([&] { return std::vector<Link>(offsets.back()); });
  load_elements(entries_[kind], offsets, [&](Index top, const Rows& rows, const std::byte* bytes) {
    for (Index row = top; row < top + rows.count; ++row) {
      for (Index link = offsets[row]; link < offsets[row + 1]; ++link, bytes += rows.unit) {
        links[link].from = own[row];
        std::copy_n(bytes, rows.unit, reinterpret_cast<std::byte*>(&links[link].to));
      }
    }
  });
  return links;
}

Distribution CheckpointInput::load_distribution() const {
  const std::vector<EntityId> own = load_integers(entries_[ids], entries_[ids].shape.checksum);
  const std::vector<Link> parent_links = load_links(parents, own);
  const std::vector<Link> neighbour_links = load_links(neighbours, own);
  return {comm_.get(), own, parent_links, neighbour_links};
}

}  // namespace detail

CheckpointReader::CheckpointReader(MPI_Comm comm, const std::filesystem::path& path)
    : input_(std::make_unique<detail::CheckpointInput>(comm, path)) {}

CheckpointReader::CheckpointReader(CheckpointReader&& other) noexcept = default;
CheckpointReader& CheckpointReader::operator=(CheckpointReader&& other) noexcept = default;
CheckpointReader::~CheckpointReader() = default;

Distribution CheckpointReader::read_distribution() const {
  return input_->load_distribution();
}

void CheckpointReader::read_field(std::string_view name, const Distribution& distribution,
                                  AnyField field) const {
  const Device& device = distribution.data().context->device;
  const detail::Entry& entry =
      input_->admit(name, {detail::Kind::field, field.element_size, field.cols}, distribution, [&] {
        detail::require_field(detail::in_quotes(name), detail::read_only(field),
                              distribution.data().share, device);
      });
  input_->load_field(entry, device, field);
}

std::vector<Index> CheckpointReader::read_ragged(std::string_view name,
                                                 const Distribution& distribution,
                                                 Index element_size, Migration::Room room) const {
  const detail::Shape shape{detail::Kind::ragged, std::max(element_size, Index{0})};
  return input_->load_ragged(input_->admit(name, shape, distribution, [] {}), room);
}

std::vector<Index> CheckpointReader::read_offsets(std::string_view name,
                                                  const Distribution& distribution) const {
  return input_->load_offsets(input_->admit(name, {detail::Kind::ragged, -1}, distribution, [] {}));
}

bool CheckpointReader::contains(std::string_view name) const {
  return input_->find(name) != nullptr;
}

void CheckpointReader::read_value_bytes(std::string_view name, std::span<std::byte> value) const {
  const detail::Entry& entry = input_->entry(name, {detail::Kind::value, std::ssize(value)});
  std::ranges::copy(std::as_bytes(std::span(entry.value)), value.begin());
}

}  // namespace kinplace

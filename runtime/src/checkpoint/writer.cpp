#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include <fmt/core.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/checkpoint.hpp>

#include "checkpoint/across_ranks.hpp"
#include "checkpoint/file.hpp"
#include "checkpoint/format.hpp"
#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"
#include "kernels/gpu_buffers.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/output_file.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

using namespace checkpoint;

namespace {

void require_ragged(std::string_view name, std::span<const Index> offsets,
                    std::span<const std::byte> values, Index element_size, RowCounts counts) {
  const Index rows = std::ssize(offsets) - 1;
  const Index count = std::ssize(values) / element_size;
  if ((rows != counts.entities && rows != counts.with_ghosts) || offsets.front() != 0 ||
      offsets.back() != count || !std::ranges::is_sorted(offsets)) {
    throw ShapeError(fmt::format("{} must have {} offsets that rise from 0 to its {} values",
                                 in_quotes(name), counts.entities + 1, count));
  }
  require_on_host("rows of different lengths", {values.data()});
}

}  // namespace

/// Implements CheckpointWriter. All calls are collective. Call admit() before an add_ function.
class CheckpointOutput {
 public:
  CheckpointOutput(const Distribution& distribution, const std::filesystem::path& path);

  [[nodiscard]] const DistributionData& source() const { return distribution_.data(); }

  void admit(std::string_view name, const Shape& shape,
             const std::function<void()>& check_own) const;
  void add_field(std::string_view name, const AnyConstField& field);
  void add_ragged(std::string_view name, std::span<const Index> offsets, const void* values,
                  Index element_size);
  void add_value(std::string_view name, std::span<const std::byte> value);
  void commit();

 private:
  void require_open() const;
  void require_new_name(std::string_view name) const;
  void add_links(std::vector<Link> (Distribution::*links_of)() const);
  /// Writes this rank's rows of `field` without communicating, and returns their checksum.
  [[nodiscard]] Checksum store(Index section, const AnyConstField& field) const;
  void append(const Entry& entry);

  /// Runs `work`, and abandons the file if it throws, so a partial file never replaces a good one.
  template <class Work>
  auto writing(const Work& work) {
    try {
      return comm_.together(work);
    } catch (...) {
      file_.reset();
      output_.reset();
      throw;
    }
  }

  const Distribution& distribution_;
  std::shared_ptr<Context> context_;
  const Communicator& comm_;
  Checksum fingerprint_;
  Index first_ = 0;
  Index count_;
  Index entity_count_;

  std::optional<OutputFile> output_;  ///< Set only on rank 0.
  std::optional<File> file_;          ///< Absent after commit() or a failure.
  Index end_ = sizeof(Header);
  std::string directory_;
  std::set<std::string, std::less<>> names_;
};

CheckpointOutput::CheckpointOutput(const Distribution& distribution,
                                   const std::filesystem::path& path)
    : distribution_(distribution),
      context_(source().context),
      comm_(context_->comm),
      fingerprint_(fingerprint(distribution.entities())),
      count_(std::ssize(distribution.entities())),
      entity_count_(source().entity_count) {
  require_agreement(comm_.get(), "checkpoint", {{"the path (by its hash)", code_of(path.native())}},
                    [] {});
  first_ = sum_before(comm_, count_);
  comm_.together([&] {
    if (comm_.is_root()) {
      output_.emplace(path, OutputFile::Shared{});
    }
  });
  const std::string temporary = from_root(comm_, output_ ? output_->temporary().native() : "");
  comm_.together([&] { file_.emplace(temporary, printable(path.native()), File::Use::write); });

  const auto entities = distribution.entities();
  add_field("", entities);
  add_links(&Distribution::parent_links);
  add_links(&Distribution::neighbour_links);
}

void CheckpointOutput::require_open() const {
  if (!file_) {
    throw InputError("this checkpoint was committed, or writing it failed; begin a new one");
  }
}

void CheckpointOutput::require_new_name(std::string_view name) const {
  if (name.empty() || name.size() > longest_name) {
    throw InputError(fmt::format("the name {} has {} bytes; in a checkpoint it must have 1 to {}",
                                 in_quotes(name), name.size(), longest_name));
  }
  if (names_.contains(name)) {
    throw InputError(fmt::format("the checkpoint has {} already", in_quotes(name)));
  }
  if (directory_.size() + sizeof(Shape) + 1 + longest_name + largest_value > largest_directory) {
    throw InputError(fmt::format("a checkpoint has room for {} of names and values",
                                 in_bytes(largest_directory)));
  }
}

void CheckpointOutput::admit(std::string_view name, const Shape& shape,
                             const std::function<void()>& check_own) const {
  const std::vector<Argument> arguments{{"the name (by its hash)", code_of(name)},
                                        {"the kind of entry", shape.kind},
                                        {"the element size", shape.element_size},
                                        {"the width", shape.width}};
  require_agreement(comm_.get(), "checkpoint entry", arguments, [&] {
    require_open();
    require_new_name(name);
    if (fingerprint(distribution_.entities()) != fingerprint_) {
      throw ShapeError("the distribution has changed since the checkpoint was begun");
    }
    if (shape.element_size < 1 || shape.width < 1) {
      throw ShapeError(fmt::format("{} holds nothing", describe(name, shape)));
    }
    check_own();
  });
}

Checksum CheckpointOutput::store(Index section, const AnyConstField& field) const {
  const Rows own{.first = first_, .count = count_, .unit = row_bytes(field)};
  const HostCopy host(context_->device, field);
  std::vector<std::int32_t> rows;
  std::vector<std::byte> packed;
  Checksum sum = 0;
  for (Index row = 0; row < count_;) {
    const Rows chunk = own.chunk(row);
    rows.resize(chunk.count);
    std::iota(rows.begin(), rows.end(), row);
    packed.resize(chunk.size());
    gather_rows(context_->cpu, read_only(host.field()), rows, packed.data());
    sum += chunk.checksum(packed.data());
    file_->write(section + chunk.first * chunk.unit, packed.data(), chunk.size());
    row += chunk.count;
  }
  return sum;
}

void CheckpointOutput::add_field(std::string_view name, const AnyConstField& field) {
  const Checksum own = writing([&] { return store(end_, field); });
  append({.name = std::string(name),
          .shape = {.kind = Kind::field,
                    .element_size = field.element_size,
                    .width = field.cols,
                    .size = entity_count_ * row_bytes(field),
                    .checksum = sum_of_all(comm_, own)},
          .start = end_});
}

void CheckpointOutput::add_ragged(std::string_view name, std::span<const Index> offsets,
                                  const void* values, Index element_size) {
  const Rows rows{.first = first_, .count = count_, .unit = element_size, .offsets = offsets};
  Entry entry{.name = std::string(name),
              .shape = {.kind = Kind::ragged, .element_size = element_size},
              .start = end_};
  const Index position = entry.elements_start(entity_count_) + sum_before(comm_, rows.size());
  const auto [of_counts, of_values] = writing([&] {
    std::vector<Index> counts(count_);
    std::transform(offsets.begin() + 1, offsets.end(), offsets.begin(), counts.begin(),
                   std::minus<>());
    file_->write(position, values, rows.size());
    return std::pair(store(end_, counts), rows.checksum(values));
  });
  entry.shape.size = sum_of_all(comm_, rows.size());
  entry.shape.checksum = sum_of_all(comm_, of_values);
  entry.shape.counts_checksum = sum_of_all(comm_, of_counts);
  append(entry);
}

void CheckpointOutput::add_links(std::vector<Link> (Distribution::*links_of)() const) {
  const Ragged<EntityId> targets = comm_.together([&] {
    const std::vector<Link> links = (distribution_.*links_of)();
    Ragged<EntityId> found;
    auto link = links.begin();
    for (const EntityId entity : distribution_.entities()) {
      for (; link != links.end() && link->from == entity; ++link) {
        found.values.push_back(link->to);
      }
      found.offsets.push_back(std::ssize(found.values));
    }
    return found;
  });
  add_ragged("", targets.offsets, targets.values.data(), sizeof(EntityId));
}

void CheckpointOutput::add_value(std::string_view name, std::span<const std::byte> value) {
  append(
      {.name = std::string(name),
       .shape = {.kind = Kind::value, .element_size = std::ssize(value), .size = std::ssize(value)},
       .value = {reinterpret_cast<const char*>(value.data()), value.size()},
       .start = end_});
}

void CheckpointOutput::append(const Entry& entry) {
  directory_ += encode_entry(entry);
  names_.insert(entry.name);
  end_ = entry.end(entity_count_);
}

void CheckpointOutput::commit() {
  require_agreement(comm_.get(), "commit", {}, [&] { require_open(); });
  writing([&] {
    if (comm_.is_root()) {
      const Header header = make_header(entity_count_, end_, directory_);
      file_->write(0, &header, sizeof header);
      file_->write(end_, directory_.data(), header.directory_size);
    }
    file_->sync_and_close();
  });
  file_.reset();
  comm_.together([&] {
    if (output_) {
      output_->commit();
    }
  });
}

}  // namespace detail

CheckpointWriter::CheckpointWriter(const Distribution& distribution,
                                   const std::filesystem::path& path)
    : output_(std::make_unique<detail::CheckpointOutput>(distribution, path)) {}

CheckpointWriter::CheckpointWriter(CheckpointWriter&& other) noexcept = default;
CheckpointWriter& CheckpointWriter::operator=(CheckpointWriter&& other) noexcept = default;
CheckpointWriter::~CheckpointWriter() = default;

void CheckpointWriter::write_field(std::string_view name, AnyConstField field) {
  output_->admit(name, {detail::Kind::field, field.element_size, field.cols}, [&] {
    const detail::DistributionData& source = output_->source();
    detail::require_field(detail::in_quotes(name), field, source.share, source.context->device);
  });
  output_->add_field(name, field);
}

void CheckpointWriter::write_ragged(std::string_view name, std::span<const Index> offsets,
                                    std::span<const std::byte> values, Index element_size) {
  const detail::RowCounts counts(output_->source().share);
  output_->admit(name, {detail::Kind::ragged, element_size},
                 [&] { detail::require_ragged(name, offsets, values, element_size, counts); });
  output_->add_ragged(name, offsets.first(counts.entities + 1), values.data(), element_size);
}

void CheckpointWriter::write_value_bytes(std::string_view name, std::span<const std::byte> value) {
  output_->admit(name, {detail::Kind::value, std::ssize(value)}, [&] {
    if (value.size() > detail::largest_value) {
      throw ShapeError(fmt::format("the value {} has {} bytes, and may have {}",
                                   detail::in_quotes(name), value.size(), detail::largest_value));
    }
  });
  output_->add_value(name, value);
}

void CheckpointWriter::commit() {
  output_->commit();
}

}  // namespace kinplace

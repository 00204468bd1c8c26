// Saves a Distribution with its fields in one file, and restores them on any number of ranks. Each
// field or value has a unique name of 1 to 255 bytes. All ranks must see the same file.
//
//   CheckpointWriter writer(cells, "run.checkpoint");
//   writer.write_field("mass", mass);
//   writer.commit();
//   CheckpointReader reader(comm, "run.checkpoint");  // in a later run
//   Distribution restored = reader.read_distribution();
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
class CheckpointInput;
class CheckpointOutput;

/// Excludes pointers, spans and string views, whose addresses would mean nothing to the next run.
template <class T>
concept SavedByValue = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                       !std::ranges::enable_borrowed_range<T>;
}  // namespace detail

/// Writes a checkpoint. An older file stays intact until commit(), even if the job is killed. All
/// calls are collective and write at once, so no array needs to outlive its call. They throw
/// ShapeError if a field does not fit, ranks disagree or the distribution has changed, and
/// InputError for a bad path or name. After an OutputError nothing can be committed.
class CheckpointWriter {
 public:
  /// Writes the entities and their links. `distribution` must outlive the writer.
  CheckpointWriter(const Distribution& distribution, const std::filesystem::path& path);
  CheckpointWriter(CheckpointWriter&& other) noexcept;
  CheckpointWriter& operator=(CheckpointWriter&& other) noexcept;
  /// Discards the file unless it was committed. It does not wait for other ranks.
  ~CheckpointWriter();

  /// Writes a field with a row for each entity. Rows of ghosts are not saved.
  void write_field(std::string_view name, AnyConstField field);

  template <class T>
  void write_ragged(std::string_view name, const Ragged<T>& field) {
    static_assert(std::is_trivially_copyable_v<T>);
    write_ragged(name, field.offsets, std::as_bytes(std::span(field.values)), sizeof(T));
  }

  /// Writes rank 0's copy of a value of at most 64 KiB, such as the step or the time.
  template <detail::SavedByValue T>
  void write_value(std::string_view name, const T& value) {
    write_value_bytes(name, std::as_bytes(std::span(&value, 1)));
  }

  /// Syncs the file to disk and renames it to its final path. No call may follow.
  void commit();

  // These two overloads take raw bytes, for element types that are known only at run time.
  void write_ragged(std::string_view name, std::span<const Index> offsets,
                    std::span<const std::byte> values, Index element_size);
  void write_value_bytes(std::string_view name, std::span<const std::byte> value);

 private:
  std::unique_ptr<detail::CheckpointOutput> output_;
};

/// Reads a checkpoint, giving each rank an equal share of the entities in their saved order. Asking
/// for a name that is missing, or with the wrong element size or width, throws an InputError that
/// lists what the file holds.
class CheckpointReader {
 public:
  /// Collective. Opens and verifies the whole file. Throws InputError if it is missing, is damaged,
  /// is not a checkpoint, or has a newer format version.
  CheckpointReader(MPI_Comm comm, const std::filesystem::path& path);
  CheckpointReader(CheckpointReader&& other) noexcept;
  CheckpointReader& operator=(CheckpointReader&& other) noexcept;
  ~CheckpointReader();

  /// Collective.
  [[nodiscard]] Distribution read_distribution() const;

  // The calls that read fields are collective. Pass the result of read_distribution() before it is
  // changed or rebalanced, or they throw ShapeError.

  /// Fills the entities' rows of `field`, and leaves the rows of ghosts unchanged.
  void read_field(std::string_view name, const Distribution& distribution, AnyField field) const;

  template <class T>
  [[nodiscard]] Ragged<T> read_ragged(std::string_view name,
                                      const Distribution& distribution) const {
    static_assert(std::is_trivially_copyable_v<T>);
    Ragged<T> field;
    field.offsets = read_ragged(name, distribution, sizeof(T), Migration::Room::in(field.values));
    return field;
  }

  /// Reads ragged values of a type known only at run time into `room`, and returns their offsets.
  [[nodiscard]] std::vector<Index> read_ragged(std::string_view name,
                                               const Distribution& distribution, Index element_size,
                                               Migration::Room room) const;

  /// Returns the offsets of a ragged field without reading its values.
  [[nodiscard]] std::vector<Index> read_offsets(std::string_view name,
                                                const Distribution& distribution) const;

  // The remaining calls are not collective.

  [[nodiscard]] bool contains(std::string_view name) const;

  template <detail::SavedByValue T>
  [[nodiscard]] T read_value(std::string_view name) const {
    T value{};
    read_value_bytes(name, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  void read_value_bytes(std::string_view name, std::span<std::byte> value) const;

 private:
  std::unique_ptr<detail::CheckpointInput> input_;
};

}  // namespace kinplace

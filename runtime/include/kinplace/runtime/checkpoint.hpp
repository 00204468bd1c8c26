// Saves a Distribution with its fields in one file, and restores them on any number of ranks. A
// name has 1 to 255 bytes and stands for one field or value. All ranks must see the same file.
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

/// A pointer, span or string_view would save an address, which means nothing to the next run.
template <class T>
concept SavedByValue = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                       !std::ranges::enable_borrowed_range<T>;
}  // namespace detail

/// Until commit() returns, an older file of the same name stays whole, even if the job is killed.
/// All calls are collective and write at once, so no array needs to outlive its call. They throw
/// ShapeError if a field does not fit, ranks disagree or the distribution has changed, and
/// InputError for a bad path or name. After an OutputError nothing can be committed.
class CheckpointWriter {
 public:
  /// Writes the entities and their links. `distribution` must outlive the writer.
  CheckpointWriter(const Distribution& distribution, const std::filesystem::path& path);
  CheckpointWriter(CheckpointWriter&& other) noexcept;
  CheckpointWriter& operator=(CheckpointWriter&& other) noexcept;
  /// Discards what was not committed, and waits for no rank.
  ~CheckpointWriter();

  /// Rows of ghosts are left out.
  void write_field(std::string_view name, AnyConstField field);

  template <class T>
  void write_ragged(std::string_view name, const Ragged<T>& field) {
    static_assert(std::is_trivially_copyable_v<T>);
    write_ragged(name, field.offsets, std::as_bytes(std::span(field.values)), sizeof(T));
  }

  /// Rank 0's value, such as the step or the time, of at most 64 KiB.
  template <detail::SavedByValue T>
  void write_value(std::string_view name, const T& value) {
    write_value_bytes(name, std::as_bytes(std::span(&value, 1)));
  }

  /// Syncs the file to disk and gives it its name. No call may follow.
  void commit();

  // For types that are known only at run time.
  void write_ragged(std::string_view name, std::span<const Index> offsets,
                    std::span<const std::byte> values, Index element_size);
  void write_value_bytes(std::string_view name, std::span<const std::byte> value);

 private:
  std::unique_ptr<detail::CheckpointOutput> output_;
};

/// Gives each rank an even share of the saved entities, in their saved order. Asking for a name
/// that is not there, or with another element size or width, throws an InputError that lists what
/// is there.
class CheckpointReader {
 public:
  /// Collective. Verifies the whole file. Throws InputError if it is missing, damaged, no
  /// checkpoint, or of a newer version.
  CheckpointReader(MPI_Comm comm, const std::filesystem::path& path);
  CheckpointReader(CheckpointReader&& other) noexcept;
  CheckpointReader& operator=(CheckpointReader&& other) noexcept;
  ~CheckpointReader();

  /// Collective.
  [[nodiscard]] Distribution read_distribution() const;

  // Collective. Fields are read before the `distribution` that read_distribution() gave is changed
  // or rebalanced, or they throw ShapeError.

  /// Rows of ghosts stay as they are.
  void read_field(std::string_view name, const Distribution& distribution, AnyField field) const;

  template <class T>
  [[nodiscard]] Ragged<T> read_ragged(std::string_view name,
                                      const Distribution& distribution) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto resize = [](void* values, Index count) -> void* {
      static_cast<std::vector<T>*>(values)->resize(count);
      return static_cast<std::vector<T>*>(values)->data();
    };
    Ragged<T> field;
    field.offsets = read_ragged(name, distribution, sizeof(T), {&field.values, resize});
    return field;
  }

  /// For a type that is known only at run time. Returns the offsets.
  [[nodiscard]] std::vector<Index> read_ragged(std::string_view name,
                                               const Distribution& distribution, Index element_size,
                                               Migration::Room room) const;

  /// Those offsets alone.
  [[nodiscard]] std::vector<Index> read_offsets(std::string_view name,
                                                const Distribution& distribution) const;

  // These wait for no rank.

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

// Validates what a C program passes. `name` is the argument's name in the header, for messages.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include <kinplace/kinplace.h>
#include <kinplace/partition/files.hpp>

struct kinplace_machine {
  kinplace::Machine value;
};

namespace kinplace::c_api {

/// Throws InputError if `pointer` is null.
void require_pointer(const void* pointer, const char* name);
/// Throws InputError if the output parameter for a handle is null.
template <class T>
void require_pointer(T** place, const char* name) {
  require_pointer(static_cast<const void*>(place), name);
}

void require_range(std::int64_t value, std::int64_t least, std::int64_t most, const char* name);
/// Throws ShapeError unless `count` equals `expected`.
void require_count(std::int64_t count, std::int64_t expected, const char* name);

template <class T>
[[nodiscard]] T& checked(T* pointer, const char* name) {
  require_pointer(pointer, name);
  return *pointer;
}

template <class T>
[[nodiscard]] std::span<T> checked(T* first, std::int64_t count, const char* name) {
  require_range(count, 0, PTRDIFF_MAX / sizeof(T), (std::string("the count of ") + name).c_str());
  if (count > 0) {
    require_pointer(static_cast<const void*>(first), name);
  }
  return {first, static_cast<std::size_t>(count)};
}

[[nodiscard]] std::string text(const char* characters, const char* name);
/// Returns the string, or "" for a null pointer.
[[nodiscard]] std::string optional_text(const char* characters);
[[nodiscard]] std::vector<std::string> words(const char* characters);

/// Returns read options whose warnings go to kinplace_last_warnings().
[[nodiscard]] ReadOptions read_options();

void require_struct_size(std::size_t size, std::size_t ours, const char* name);

/// Copies a struct that begins with `size`, taking `defaults` for members that the caller's lacks.
template <class Struct>
[[nodiscard]] Struct completed(const Struct* given, Struct defaults, const char* name) {
  if (given != nullptr) {
    require_struct_size(given->size, sizeof(Struct), name);
    std::memcpy(&defaults, given, given->size);
  }
  return defaults;
}

/// Copies `result` into a struct that begins with `size`, writing only that many bytes.
template <class Struct>
void fill(Struct* given, Struct result, const char* name) {
  result.size = checked(given, name).size;
  require_struct_size(result.size, sizeof(Struct), name);
  std::memcpy(given, &result, result.size);
}

/// Stores `result` in an optional output parameter, unless that is null.
template <class T>
void give(T* wanted, const std::type_identity_t<T>& result) {
  if (wanted != nullptr) {
    *wanted = result;
  }
}

}  // namespace kinplace::c_api

struct kinplace_hierarchy {
  kinplace::Hierarchy value;
  /// The options for reading this hierarchy's constraints and plans.
  kinplace::ReadOptions reading = kinplace::c_api::read_options();
};

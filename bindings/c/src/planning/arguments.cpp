#include "planning/arguments.hpp"

#include <fmt/core.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>

#include "planning/status.hpp"

namespace kinplace::c_api {

void require_pointer(const void* pointer, const char* name) {
  if (pointer == nullptr) {
    throw InputError(fmt::format("{} is null", name));
  }
}

void require_range(std::int64_t value, std::int64_t least, std::int64_t most, const char* name) {
  if (value < least || value > most) {
    throw InputError(fmt::format("{} is {}, but must be from {} to {}", name, value, least, most));
  }
}

void require_count(std::int64_t count, std::int64_t expected, const char* name) {
  if (count != expected) {
    throw ShapeError(fmt::format("{} has a length of {}, but needs {}", name, count, expected));
  }
}

std::string text(const char* characters, const char* name) {
  require_pointer(characters, name);
  return characters;
}

std::string optional_text(const char* characters) {
  return characters == nullptr ? "" : characters;
}

std::vector<std::string> words(const char* characters) {
  const std::string all = optional_text(characters);
  std::vector<std::string> found;
  for (std::size_t start = all.find_first_not_of(' '); start != std::string::npos;) {
    const std::size_t end = all.find(' ', start);
    found.push_back(all.substr(start, end - start));
    start = all.find_first_not_of(' ', end);
  }
  return found;
}

ReadOptions read_options() {
  return {.on_warning = warn};
}

void require_struct_size(std::size_t size, std::size_t ours, const char* name) {
  if (size <= sizeof size || size > ours || size % alignof(void*) != 0) {
    throw InputError(fmt::format(
        "{} has a size of {}, and this library's has {}; start it from its _INIT macro, with "
        "headers no newer than the library",
        name, size, ours));
  }
}

}  // namespace kinplace::c_api

#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kinplace::detail {

/// A message of values, texts and vectors, which are taken out in the order in which they were put
/// in. Parcels that are joined end to end form a parcel.
struct Parcel {
  template <class T>
    requires std::is_trivially_copyable_v<T> && (!std::ranges::range<T>)
  void put(const T& value) {
    append(&value, sizeof value);
  }

  /// Puts in a string, a vector or a span, to be taken out as a string or a vector.
  template <std::ranges::contiguous_range Range>
  void put(const Range& items) {
    put(std::ranges::size(items));
    append(std::ranges::data(items), std::span(items).size_bytes());
  }

  void put(const std::vector<std::string>& texts) {
    put(texts.size());
    for (const std::string& text : texts) {
      put(text);
    }
  }

  void put_all(const auto&... values) { (put(values), ...); }
  template <class... T>
  void take_all(T&... values) {
    ((values = take<T>()), ...);
  }

  template <class T>
  [[nodiscard]] T take() {
    T value{};
    if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      value.resize(take<std::size_t>());
      for (std::string& text : value) {
        text = take_text();
      }
    } else if constexpr (std::ranges::range<T>) {
      value.resize(take<std::size_t>());
      extract(value.data(), std::span(value).size_bytes());
    } else {
      extract(&value, sizeof value);
    }
    return value;
  }

  /// Takes out a string without copying it.
  [[nodiscard]] std::string_view take_text() {
    const auto size = take<std::size_t>();
    taken += size;
    return {bytes.data() + taken - size, size};
  }

  [[nodiscard]] bool has_more() const { return taken < bytes.size(); }

  std::vector<char> bytes{};
  std::size_t taken = 0;

 private:
  void append(const void* from, std::size_t size) {
    bytes.insert(bytes.end(), static_cast<const char*>(from),
                 static_cast<const char*>(from) + size);
  }
  void extract(void* to, std::size_t size) {
    if (size > 0) {
      std::memcpy(to, bytes.data() + taken, size);
    }
    taken += size;
  }
};

}  // namespace kinplace::detail

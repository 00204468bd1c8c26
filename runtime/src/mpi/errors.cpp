#include "runtime/errors.hpp"

#include <array>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "runtime/communicator.hpp"

namespace kinplace {
namespace detail {
namespace {

enum class ErrorType : int {
  input,
  output,
  conflict,
  proved_conflict,
  shape,
  overflow,
  device,
  memory,
  other
};

/// An error in a fixed-size form, so that it can be broadcast even when memory has run out.
struct ErrorRecord {
  ErrorType type = ErrorType::other;
  std::array<char, 16384> message{};
};

/// A std::bad_alloc whose message names the rank and host that ran out of memory.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::string_view message) {
    message.copy(message_.data(), message_.size() - 1);
  }

  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 320> message_{};
};

ErrorRecord make_memory_record(int rank) {
  ErrorRecord record{.type = ErrorType::memory};
  std::snprintf(record.message.data(), record.message.size(),
                "out of memory on rank %d, on host '%s'", rank, own_host_name().data());
  return record;
}

ErrorRecord make_record(ErrorType type, const char* message, int rank) {
  ErrorRecord record{.type = type};
  char* const text = record.message.data();
  const std::size_t room = record.message.size();
  if (rank == 0) {
    std::snprintf(text, room, "%s", message);
  } else {
    std::snprintf(text, room, "%s (on rank %d)", message, rank);
  }
  return record;
}

ErrorRecord make_record(const std::exception_ptr& error, int rank) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& found) {
    return make_record(ErrorType::input, found.what(), rank);
  } catch (const OutputError& found) {
    return make_record(ErrorType::output, found.what(), rank);
  } catch (const ConflictError& found) {
    return make_record(found.proved() ? ErrorType::proved_conflict : ErrorType::conflict,
                       found.what(), rank);
  } catch (const OverflowError& found) {
    return make_record(ErrorType::overflow, found.what(), rank);
  } catch (const ShapeError& found) {
    return make_record(ErrorType::shape, found.what(), rank);
  } catch (const DeviceError& found) {
    return make_record(ErrorType::device, found.what(), rank);
  } catch (const OutOfMemory& found) {
    return make_record(ErrorType::memory, found.what(), 0);
  } catch (const std::bad_alloc&) {
    return make_memory_record(rank);
  } catch (const std::exception& found) {
    return make_record(ErrorType::other, found.what(), rank);
  } catch (...) {
    return make_record(ErrorType::other, "an exception of unknown type", rank);
  }
}

[[noreturn]] void raise(const ErrorRecord& record) {
  const char* message = record.message.data();
  switch (record.type) {
    case ErrorType::input:
      throw InputError(message);
    case ErrorType::output:
      throw OutputError(message);
    case ErrorType::conflict:
    case ErrorType::proved_conflict:
      throw ConflictError(message, record.type == ErrorType::proved_conflict);
    case ErrorType::overflow:
      throw OverflowError(message);
    case ErrorType::shape:
      throw ShapeError(message);
    case ErrorType::device:
      throw DeviceError(message);
    case ErrorType::memory:
      throw OutOfMemory(message);
    case ErrorType::other:
      break;
  }
  throw std::runtime_error(message);
}

}  // namespace

std::array<char, MPI_MAX_PROCESSOR_NAME> own_host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check(MPI_Get_processor_name(name.data(), &length));
  return name;
}

void DeferredError::raise_everywhere(MPI_Comm comm) const {
  const int rank = rank_in(comm);
  const int size = size_of(comm);
  int first = failed() ? rank : size;
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm, requests.add()));
  requests.wait_patiently();
  if (first == size) {
    return;
  }
  ErrorRecord record = rank == first ? make_record(error_, rank) : ErrorRecord{};
  check(MPI_Bcast(&record, sizeof record, MPI_BYTE, first, comm));
  raise(record);
}

}  // namespace detail

void collectively(MPI_Comm comm, const std::function<void()>& work) {
  detail::require_communicator(comm);
  detail::DeferredError error;
  error.attempt(work);
  error.raise_everywhere(comm);
}

}  // namespace kinplace

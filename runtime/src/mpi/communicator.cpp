#include "runtime/communicator.hpp"

#include <algorithm>
#include <thread>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

namespace kinplace::detail {

void require_communicator(MPI_Comm comm) {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (initialized == 0 || finalized != 0) {
    throw InputError("MPI is not running; make this call between MPI_Init and MPI_Finalize");
  }
  if (comm == MPI_COMM_NULL) {
    throw InputError("comm is MPI_COMM_NULL; make this call only on the ranks that are in it");
  }
  int is_inter = 0;
  check(MPI_Comm_test_inter(comm, &is_inter));
  if (is_inter != 0) {
    throw InputError("comm is an intercommunicator; make one group of it with MPI_Intercomm_merge");
  }
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  check(MPI_Comm_rank(comm, &rank));
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  check(MPI_Comm_size(comm, &size));
  return size;
}

Communicator::Communicator(MPI_Comm owned, std::size_t piece)
    : comm_(owned),
      rank_(rank_in(owned)),
      size_(size_of(owned)),
      piece_(piece),
      sink_(std::make_unique_for_overwrite<std::byte[]>(piece)) {
  check(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
}

Communicator Communicator::duplicate(MPI_Comm comm, std::size_t piece) {
  require_communicator(comm);
  MPI_Comm copy = MPI_COMM_NULL;
  Requests requests;
  check(MPI_Comm_idup(comm, &copy, requests.add()));
  requests.wait_patiently();
  return {copy, piece};
}

Communicator Communicator::on_host(MPI_Comm comm) {
  require_communicator(comm);
  MPI_Comm part = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part));
  return {part, default_piece};
}

Communicator Communicator::split(MPI_Comm comm, int group) {
  MPI_Comm part = MPI_COMM_NULL;
  check(MPI_Comm_split(comm, group, 0, &part));
  return {part, default_piece};
}

Communicator::~Communicator() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) {
    MPI_Comm_free(&comm_);
  }
}

std::int64_t Communicator::combine(std::int64_t value, MPI_Op op) const {
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, op, comm_, requests.add()));
  requests.wait();
  return value;
}

double Communicator::combine(double value, MPI_Op op) const {
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, op, comm_, requests.add()));
  requests.wait();
  return value;
}

void Communicator::add_up(std::span<double> values) const {
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                       MPI_SUM, comm_, requests.add()));
  requests.wait();
}

int Communicator::next_tag() const {
  constexpr int highest_portable_tag = 32767;
  last_tag_ = (last_tag_ == highest_portable_tag ? transfer_tag : last_tag_) + 1;
  return last_tag_;
}

// The receiver knows that a message has ended when it gets a piece that is not full.
void Communicator::send_bytes(int destination, std::span<const std::byte> bytes, Requests& requests,
                              int tag) const {
  for (std::size_t sent = 0; sent <= bytes.size(); sent += piece_) {
    const auto count = static_cast<int>(std::min(piece_, bytes.size() - sent));
    check(MPI_Isend(bytes.data() + sent, count, MPI_BYTE, destination, tag, comm_, requests.add()));
  }
}

void Communicator::receive_bytes(int source, const std::function<void*(std::size_t)>& extend,
                                 DeferredError& error, int tag) const {
  const Waiting waiting;
  int count = 0;
  do {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    for (int arrived = 0; arrived == 0; std::this_thread::yield()) {
      check(MPI_Improbe(source, tag, comm_, &arrived, &message, &status));
    }
    check(MPI_Get_count(&status, MPI_BYTE, &count));
    void* room = sink_.get();
    error.attempt([&] { room = extend(count); });
    check(MPI_Mrecv(room, count, MPI_BYTE, &message, MPI_STATUS_IGNORE));
  } while (static_cast<std::size_t>(count) == piece_);
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  Requests requests;
  start_broadcast(bytes, root, requests);
  requests.wait();
}

void Communicator::start_broadcast(std::span<std::byte> bytes, int root, Requests& requests) const {
  for (std::size_t sent = 0; sent < bytes.size(); sent += piece_) {
    const auto count = static_cast<int>(std::min(piece_, bytes.size() - sent));
    check(MPI_Ibcast(bytes.data() + sent, count, MPI_BYTE, root, comm_, requests.add()));
  }
}

}  // namespace kinplace::detail

int kinplace::this_rank(MPI_Comm comm) {
  detail::require_communicator(comm);
  return detail::rank_in(comm);
}

int kinplace::rank_count(MPI_Comm comm) {
  detail::require_communicator(comm);
  return detail::size_of(comm);
}

#include "common/mpi/trace.hpp"

#include <map>

#include <fmt/format.h>

#include "common/mpi/hosts.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace::app {
namespace {

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char letter : printable(text)) {
    json.append(letter == '"' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
  }
  return json + '"';
}

/// Returns the spans as JSON events, each after a comma. A rank becomes a process, and a row a
/// thread whose id is a hash of its name, so that all ranks agree on it.
std::vector<char> trace_events(std::span<const TraceSpan> spans) {
  std::string text;
  std::map<std::pair<int, std::string_view>, std::size_t> threads;
  for (const TraceSpan& span : spans) {
    const std::size_t number = std::hash<std::string>()(fmt::format("{} {}", span.rank, span.row));
    const auto [thread, is_new] = threads.try_emplace({span.rank, span.row}, number >> 33);
    const std::string place = fmt::format(R"("pid":{},"tid":{})", span.rank + 1, thread->second);
    if (is_new) {
      text +=
          fmt::format(",\n{{\"ph\":\"M\",{},\"name\":\"thread_name\",\"args\":{{\"name\":{}}}}}",
                      place, json_string(span.row));
    }
    text += fmt::format(
        ",\n{{\"ph\":\"X\",{},\"name\":{},\"ts\":{:.3f},\"dur\":{:.3f},\"args\":{{\"note\":{}}}}}",
        place, json_string(span.name), span.start * 1e6, span.seconds * 1e6,
        json_string(span.note));
  }
  return {text.begin(), text.end()};
}

}  // namespace

void write_trace(MPI_Comm comm, const std::filesystem::path& path,
                 std::span<const TraceSpan> spans) {
  const auto own = Communicator::duplicate(comm);
  const std::vector<std::string> hosts = gather_host_names(own);
  DeferredError error;
  const std::vector<char> events =
      own.gather(own.together([&] { return trace_events(spans); }), error);
  error.attempt([&] {
    if (!own.is_root()) {
      return;
    }
    std::string start = R"({"traceEvents":[)";
    for (int rank = 0; rank < own.size(); ++rank) {
      // Process ids start at 1, because viewers treat process 0 as the kernel.
      start += fmt::format(
          "{}\n{{\"ph\":\"M\",\"pid\":{},\"name\":\"process_name\",\"args\":{{\"name\":{}}}}}",
          rank == 0 ? "" : ",", rank + 1,
          json_string(fmt::format("rank {} on {}", rank, hosts[rank])));
    }
    OutputFile file(path);
    file.write(start);
    file.write({events.data(), events.size()});
    file.write("\n]}\n");
    file.commit();
  });
  error.raise_everywhere(own.get());
}

}  // namespace kinplace::app

#include "jobs/resume.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "common/jobs/job_graph.hpp"
#include "partition/entity_lookup.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {

void History::add(JournalEntry entry) {
  Line& line = last_[entry.id];
  line = {std::move(entry), ++size_};
}

const History::Line* History::find(const std::string& id, JobEvent event) const {
  const auto found = last_.find(id);
  return found != last_.end() && found->second.entry.event == event ? &found->second : nullptr;
}

Successes History::successes_in(const Hierarchy& hierarchy, const JobOptions& options) const {
  Successes lines;
  for (const auto& [id, line] : last_) {
    lines.push_back(&line);
  }
  std::ranges::sort(lines, {}, &Line::position);
  Successes successes(hierarchy.entity_count());
  std::vector<std::string_view> unknown_ids;
  EntityLookup lookup(hierarchy);
  for (const Line* line : lines) {
    const std::string_view id = line->entry.id;
    const bool has_succeeded = line->entry.event == JobEvent::succeeded;
    // The jobs of an inner workflow are named after the job that it belongs to.
    std::size_t plus = 0;
    while ((plus = id.find('+', plus + 1)) != std::string_view::npos &&
           !lookup.find(id.substr(0, plus))) {
    }
    if (const auto job = lookup.find(id)) {
      successes[*job] = has_succeeded ? line : nullptr;
    } else if (has_succeeded && plus == std::string_view::npos) {
      unknown_ids.push_back(id);
    }
  }
  warn_of_entries(options, unknown_ids, "is in the journal, but is no job of this run");
  return successes;
}

std::string folder_for_checksums(const JobOptions& options) {
  std::error_code error;
  const std::filesystem::path here = std::filesystem::current_path(error);
  const std::filesystem::path journal =
      std::filesystem::weakly_canonical(here / options.journal.value_or("journal"), error);
  return here.lexically_proximate(journal.parent_path());
}

Resumption drop_outdated(Successes& successes, const Workflow& workflow, std::int64_t start,
                         const JobOptions& options) {
  Resumption resumption{std::vector<bool>(successes.size()),
                        std::vector<std::int64_t>(successes.size(), start)};
  if (options.keep_finished) {
    std::ranges::replace_if(
        successes, [start](auto* line) { return line != nullptr && line->position <= start; },
        nullptr);
    return resumption;
  }
  const JobSource& source = *workflow.source;
  const std::string folder = folder_for_checksums(options);
  const JobGraph graph(workflow.hierarchy);
  for (const EntityIndex job : graph.parents_first()) {
    const History::Line*& line = successes[job];
    std::int64_t newest = resumption.newest_above[job];
    // A job that its DAG marks as done never runs, but passes on what is new above it.
    if (!source.traits(job).is_done) {
      if (line != nullptr &&
          (line->position <= newest || (line->entry.command != job_checksum(source, job, folder) &&
                                        line->entry.command != job_checksum(source, job, "")))) {
        resumption.is_outdated[job] = true;
        line = nullptr;
      }
      newest = line == nullptr ? History::future : newest;
    }
    newest = std::max(newest, line != nullptr ? line->position : 0);
    for (const EntityIndex child : graph.children(job)) {
      resumption.newest_above[child] = std::max(resumption.newest_above[child], newest);
    }
  }
  return resumption;
}

void warn_of_entries(const JobOptions& options, const std::vector<std::string_view>& ids,
                     std::string_view fault) {
  if (!ids.empty()) {
    options.on_warning(fmt::format("{}: {}{} {}", printable(options.journal->native()),
                                   in_quotes(ids[0]), and_more(std::ssize(ids)), fault));
  }
}

}  // namespace kinplace::app

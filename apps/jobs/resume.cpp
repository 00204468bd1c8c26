#include "jobs/resume.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "common/jobs/job_graph.hpp"
#include "partition/entity_lookup.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// A final job counts as a descendant of all others. Even --keep-finished does not keep it.
void drop_early_final(Successes& successes, const JobSource& source) {
  const History::Line** of_final = nullptr;
  std::int64_t newest = 0;
  for (EntityIndex job = 0; job < std::ssize(successes); ++job) {
    if (const JobTraits traits = source.traits(job); traits.precedence.is_final) {
      of_final = &successes[job];
    } else if (!traits.is_done) {
      newest =
          std::max(newest, successes[job] != nullptr ? successes[job]->position : History::future);
    }
  }
  if (of_final != nullptr && *of_final != nullptr && (*of_final)->position < newest) {
    *of_final = nullptr;
  }
}

}  // namespace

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

std::vector<JournalEntry> History::moves_in(const Workflow& list, std::string_view folder) const {
  std::map<std::string_view, const JournalEntry*> unclaimed;
  for (const auto& [id, line] : last_) {
    if (line.entry.event == JobEvent::succeeded) {
      unclaimed.emplace(id, &line.entry);
    }
  }
  std::multimap<std::string, std::string_view> open_ids;
  for (EntityIndex job = 0; !unclaimed.empty() && job < list.hierarchy.entity_count(); ++job) {
    std::string checksum = job_checksum(*list.source, job, folder);
    const auto own = unclaimed.find(list.hierarchy.name(job));
    if (own != unclaimed.end() && own->second->command == checksum) {
      unclaimed.erase(own);
    } else {
      open_ids.emplace(std::move(checksum), list.hierarchy.name(job));
    }
  }
  std::vector<JournalEntry> cancelled;
  std::vector<JournalEntry> moved;
  for (auto& [id, entry] : unclaimed) {
    if (const auto open = open_ids.extract(entry->command)) {
      cancelled.emplace_back(*entry).event = JobEvent::restarted;
      moved.emplace_back(*std::exchange(entry, nullptr)).id = open.mapped();
    }
  }
  // Once lines have shifted, another command at a line's number is no edit of the old one.
  for (const auto& [checksum, id] : open_ids) {
    if (const auto old = unclaimed.find(id);
        old != unclaimed.end() && old->second != nullptr && !moved.empty()) {
      cancelled.emplace_back(*old->second).event = JobEvent::restarted;
    }
  }
  cancelled.insert(cancelled.end(), moved.begin(), moved.end());
  return cancelled;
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
    drop_early_final(successes, *workflow.source);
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
  drop_early_final(successes, source);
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

#include "formats/dagman/dag_wiring.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

bool DagWiring::is_taken(std::string_view name) const {
  const Scope& scope = scopes_.back();
  return scope.splices.contains(name) || names_.find(scope.prefix + std::string(name)) != not_found;
}

bool DagWiring::add_job(DagJob job) {
  if (is_taken(job.name)) {
    return false;
  }
  job.scope = scope();
  job.name.insert(0, job.scope);
  names_.add(job.name);
  dag_.jobs.push_back(std::move(job));
  has_parent_.push_back(false);
  has_child_.push_back(false);
  return true;
}

bool DagWiring::open_splice(std::string_view name) {
  if (is_taken(name)) {
    return false;
  }
  scopes_.push_back({.name = std::string(name),
                     .prefix = fmt::format("{}{}+", scopes_.back().prefix, name),
                     .first_job = static_cast<EntityIndex>(dag_.jobs.size())});
  return true;
}

void DagWiring::close() {
  Splice splice;
  for (const Wire& wire : scopes_.back().wires) {
    if (wire.verb == DagVerb::parent) {
      const Jobs parents = find(wire.from, &Splice::terminal, wire);
      link(parents, find(wire.to, &Splice::initial, wire), wire);
    } else if (wire.verb == DagVerb::connect) {
      connect(wire);
    } else {
      const bool is_in = wire.verb == DagVerb::pin_in;
      const Jobs jobs = find(wire.from, is_in ? &Splice::initial : &Splice::terminal, wire);
      Jobs& pinned = (is_in ? splice.pins_in : splice.pins_out)[wire.pin];
      pinned.insert(pinned.end(), jobs.begin(), jobs.end());
    }
  }
  // Links from outside the splice do not exist yet, so this finds its initial and terminal jobs.
  for (EntityIndex job = scopes_.back().first_job; job < std::ssize(dag_.jobs); ++job) {
    if (dag_.jobs[job].takes_links() && !has_parent_[job]) {
      splice.initial.push_back(job);
    }
    if (dag_.jobs[job].takes_links() && !has_child_[job]) {
      splice.terminal.push_back(job);
    }
  }
  std::string name = std::move(scopes_.back().name);
  scopes_.pop_back();
  if (!scopes_.empty()) {
    scopes_.back().splices.emplace(std::move(name), std::move(splice));
  }
}

DagWiring::Jobs DagWiring::find(const std::vector<std::string>& names, Jobs Splice::* end,
                                const Wire& wire) {
  const Scope& scope = scopes_.back();
  Jobs jobs;
  for (const std::string& name : names) {
    if (const auto splice = scope.splices.find(name); splice != scope.splices.end()) {
      gather(splice->second.*end, wire);
      jobs.insert(jobs.end(), (splice->second.*end).begin(), (splice->second.*end).end());
      continue;
    }
    const EntityIndex job = names_.find(scope.prefix + name);
    if (job == not_found) {
      fail(wire, fmt::format("no job or splice is named {}; names must match letter for letter",
                             in_quotes(name)));
    }
    if (!dag_.jobs[job].takes_links()) {
      fail(wire, fmt::format("{} is a FINAL, PROVISIONER or SERVICE job, which can have no parent "
                             "or child; remove it from this line",
                             in_quotes(name)));
    }
    jobs.push_back(job);
  }
  std::sort(jobs.begin(), jobs.end());
  return jobs;
}

void DagWiring::gather(const Jobs& jobs, const Wire& wire) {
  gathered_ += static_cast<double>(jobs.size());
  if (!max_link_ends.allows(gathered_, static_cast<double>(dag_.jobs.size()))) {
    fail(wire, fmt::format("as parents and children, the splices stand for over {} jobs in all; "
                           "give a large one all its links on one line",
                           max_link_ends.base));
  }
}

const DagWiring::Splice& DagWiring::find_splice(std::string_view name, const Wire& wire) const {
  const auto splice = scopes_.back().splices.find(name);
  if (splice == scopes_.back().splices.end()) {
    fail(wire, fmt::format("no splice is named {}; CONNECT joins two splices", in_quotes(name)));
  }
  return splice->second;
}

void DagWiring::link(const Jobs& parents, const Jobs& children, const Wire& wire) {
  if (parents.empty() || children.empty()) {
    return;
  }
  for (const EntityIndex parent : parents) {
    if (std::ranges::binary_search(children, parent)) {
      fail(wire, fmt::format("{} is its own parent, which is a cycle; remove that link",
                             in_quotes(dag_.jobs[parent].name)));
    }
    has_child_[parent] = true;
  }
  for (const EntityIndex child : children) {
    has_parent_[child] = true;
  }
  dag_.links.add(parents, children, wire.line, wire.file);
}

void DagWiring::connect(const Wire& wire) {
  const Pins& out = find_splice(wire.from[0], wire).pins_out;
  const Pins& in = find_splice(wire.to[0], wire).pins_in;
  if (!std::ranges::equal(out, in, {}, &Pins::value_type::first, &Pins::value_type::first)) {
    fail(wire, fmt::format("the PIN_OUT numbers of {} are not the PIN_IN numbers of {}; make them "
                           "match",
                           in_quotes(wire.from[0]), in_quotes(wire.to[0])));
  }
  for (const auto& [pin, parents] : out) {
    Jobs children = in.at(pin);
    gather(parents, wire);
    gather(children, wire);
    std::sort(children.begin(), children.end());
    link(parents, children, wire);
  }
}

void DagWiring::fail(const Wire& wire, std::string_view cause) const {
  refuse_line(
      dag_.links.file_name(wire.file), wire.line,
      dag_.jobs.empty()
          ? "the DAG links jobs but has none; if another DAG includes this file, name that one"
          : cause);
}

}  // namespace kinplace::detail

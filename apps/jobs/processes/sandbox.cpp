#include "jobs/processes/sandbox.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <stdexcept>

#include <fmt/format.h>

#include "partition/text/descriptor.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

namespace fs = std::filesystem;

/// Copies a file or a whole folder, and makes the folders above it.
void transfer(const fs::path& from, const fs::path& to, std::string_view listed) {
  if (to == "/dev/null") {
    return;
  }
  std::error_code error;
  fs::create_directories(to.parent_path(), error);
  if (!error) {
    fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::overwrite_existing, error);
  }
  if (error) {
    throw std::runtime_error(
        fmt::format("could not transfer {}: {}", in_quotes(listed), error.message()));
  }
}

}  // namespace

Sandbox::Sandbox() {
  std::string pattern = fs::absolute(fs::temp_directory_path()) / "kinplace-job.XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("could not make a scratch folder: " + last_system_error());
  }
  scratch_ = pattern;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

// A folder that is listed with a final slash has no file name, so only its contents are copied.
fs::path Sandbox::name_after_transfer(const fs::path& file) const {
  const fs::path normal = file.lexically_normal();
  const bool is_below = normal.is_relative() && *normal.begin() != "..";
  return transfers_.keeps_paths && is_below ? normal : normal.filename();
}

void Sandbox::receive(Command& command) {
  home_ = command.folder;
  transfers_ = *command.transfers;
  for (const std::string& file : transfers_.inputs) {
    transfer(home_ / file, scratch_ / name_after_transfer(file), file);
  }
  if (transfers_.copies_program) {
    const fs::path program = command.arguments[0];
    command.arguments[0] = scratch_ / program.filename();
    fs::remove(command.arguments[0]);  // It may be among the inputs too.
    transfer(program, command.arguments[0], program.native());
    fs::permissions(command.arguments[0], fs::perms::owner_exec, fs::perm_options::add);
  }
  // Backdating makes a change show even within one tick of the file system's clock.
  for (const fs::directory_entry& file : fs::directory_iterator(scratch_)) {
    fs::last_write_time(file, file.last_write_time() - std::chrono::seconds(2));
    received_[file] = fs::last_write_time(file);
  }
  for (std::string* stream : {&command.input, &command.output, &command.error}) {
    if (!stream->empty()) {
      *stream = home_ / *stream;
      std::error_code reported_by_the_start;
      fs::create_directories(fs::path(*stream).parent_path(), reported_by_the_start);
    }
  }
  command.folder = scratch_;
  command.environment.push_back("_CONDOR_SCRATCH_DIR=" + command.folder);
}

std::vector<std::string> Sandbox::changed_files() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& file : fs::directory_iterator(scratch_)) {
    const auto before = received_.find(file);
    if (file.is_regular_file() &&
        (before == received_.end() || before->second != file.last_write_time())) {
      names.push_back(file.path().filename());
    }
  }
  return names;
}

void Sandbox::deliver(bool has_succeeded) const {
  if (transfers_.only_on_success && !has_succeeded) {
    return;
  }
  // The scratch folder is about to go, so one missing file must not cost the others.
  std::exception_ptr failure;
  for (const std::string& file : transfers_.lists_outputs ? transfers_.outputs : changed_files()) {
    if (has_succeeded || fs::exists(scratch_ / file)) {
      const std::string name = name_after_transfer(file);
      const std::string renamed = transfers_.remapped(file);
      try {
        transfer(scratch_ / file, home_ / (renamed != file ? renamed : transfers_.remapped(name)),
                 file);
      } catch (const std::runtime_error&) {
        failure = failure ? failure : std::current_exception();
      }
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace kinplace::app

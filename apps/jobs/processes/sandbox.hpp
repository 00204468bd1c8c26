#pragma once

#include <filesystem>
#include <map>

#include "jobs/workflows/workflow.hpp"

namespace kinplace::app {

/// The scratch folder of a command that uses HTCondor's file transfer. It lies in the host's
/// temporary folder, and is removed with this object. Failures throw std::runtime_error.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// Copies the command's inputs in, and changes the command to run here.
  void receive(Command& command);
  /// Copies the outputs to the command's own folder. After a failure some may be missing.
  void deliver(bool has_succeeded) const;

 private:
  /// Returns where a listed file goes in the folder that it is copied to.
  [[nodiscard]] std::filesystem::path name_after_transfer(const std::filesystem::path& file) const;
  [[nodiscard]] std::vector<std::string> changed_files() const;

  std::filesystem::path scratch_;
  std::filesystem::path home_;
  Transfers transfers_;
  /// The time of each file that the command found here.
  std::map<std::filesystem::path, std::filesystem::file_time_type> received_;
};

}  // namespace kinplace::app

#pragma once

namespace kinplace::app {

/// The rules for a job's turn that do not follow from its parents and its resources.
struct Precedence {
  /// Higher values go first, whatever the critical paths.
  int priority = 0;
  /// At most `category_limit` jobs of a workflow's category run at once, unless that is 0.
  int category = 0;
  int category_limit = 0;
  /// Whether the job starts once all others of its workflow have ended, in whatever way.
  bool is_final = false;
};

}  // namespace kinplace::app

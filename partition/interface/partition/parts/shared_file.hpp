// Divides a text file among ranks, into consecutive parts of whole lines or CSV records.
//
// If all ranks see the same plain file, each takes an equal range of its bytes, from the first line
// that starts in it. One fast pass counts the lines and follows the quotes, both for a start inside
// quotes and for one outside. The ranks then know which start was true, and skip the rest of a
// record that began earlier. Any other input is read by rank 0, which deals it out in pieces as it
// arrives; the ranks then swap pieces until each holds consecutive ones.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "partition/parts/peers.hpp"
#include "partition/text/descriptor.hpp"
#include "partition/text/input_file.hpp"
#include "partition/text/name_list.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {

/// The files that this returns read from it, so it must outlive them.
class SharedFile {
 public:
  /// Collective. Only rank 0 calls `open`.
  SharedFile(const Peers& peers, const std::function<InputFile()>& open);
  /// Wraps a file that one rank reads alone.
  explicit SharedFile(InputFile file);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  [[nodiscard]] const Peers& peers() const { return peers_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Collective. Tells whether rank 0 reads the file faster alone.
  [[nodiscard]] bool is_small();

  /// Opens the file at its start. Until split() only rank 0 may, and after it every rank gets the
  /// bytes that rank 0 had read. A rank that is alone may call it once, and needs nothing else.
  [[nodiscard]] InputFile open_start();

  /// Collective. Divides the text from rank 0's `start` on.
  void split(RowsStart start);
  /// Opens this rank's part, any number of times. Text with no encoding set must be UTF-8.
  [[nodiscard]] InputFile open_part() const;
  [[nodiscard]] std::int64_t first_line() const { return first_line_; }
  /// Frees the text that has been dealt to this rank.
  void close();

 private:
  /// Appends more of the file to `kept_`. Returns false at its end, or at an error.
  bool read_more();
  /// Collective. Opens the file on every rank. Returns its size, or 0 if they do not all see it.
  [[nodiscard]] std::int64_t open_everywhere();
  void deal_pieces(RowsStart start);
  /// Collective. Swaps the `count` pieces, which were dealt in turn, into consecutive runs.
  void collect_pieces(std::int64_t count);
  /// Collective. Leaves the error that ended the file to the rank that reads its end.
  void pass_error_on();
  /// Removes the first records from `kept_`, and returns them. Returns "" at the end of the file.
  [[nodiscard]] std::string cut_piece(char delimiter);

  const Peers& peers_;
  /// The path, or "" unless the file is stored just as it is read.
  std::string path_;
  std::string name_;
  /// The encoding that the text has after `file_` has read it.
  std::string encoding_;

  std::optional<InputFile> file_;
  /// The text that rank 0 has read, and the error that ended it.
  std::string kept_;
  std::exception_ptr error_;
  /// How much open_start() has delivered, and after split() that text.
  std::size_t start_size_ = 0;
  std::string start_;
  bool is_split_ = false;

  std::int64_t first_line_ = 1;
  /// The part is either a range of a file, or pieces that are to be read in the given order.
  Descriptor descriptor_;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  NameList pieces_;
  std::vector<EntityIndex> piece_order_;
  /// The message of an error that comes after the pieces.
  std::string last_error_;
};

}  // namespace kinplace::detail

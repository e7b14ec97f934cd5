// MPI-IO. Each operation has a file of its own, which the first member writes and reads without MPI.
#include "suites/lib/program/lowering/builder.h"

namespace gamut::program {
namespace {

// A view skips so many elements at the start of the file.
constexpr long kHeader = 3;

class FileWriter {
 public:
  explicit FileWriter(Builder& builder)
      : b_(builder),
        reads_(b_.info.reads_file()),
        keeper_(only(b_.members.front())),
        name_(b_.named("data") + ".tmp"),
        file_(b_.variable("file", "MPI_File")),
        status_(b_.variable("status", "MPI_Status")) {
    lay_out();
    std::vector<Place> in_memory;
    in_memory.reserve(b_.size());
    for (int member = 0; member < b_.size(); ++member)
      in_memory.push_back(type_of(member).holding(wanted_[member]));
    data_ = b_.allocate("data", reads_ ? Side::receive : Side::send, in_memory);
    contents_ = b_.allocate("contents", Side::host, in_file_);
  }

  void write() {
    for (int round = 0; round < b_.operation.rounds; ++round) {
      b_.add(keeper_, Fill{contents_.name, reads_ ? b_.data(round) : Formula{}});
      b_.add(keeper_, AccessFile{AccessFile::write, name_, contents_.name});
      b_.add(b_.all_members, Fill{data_.name, reads_ ? Formula{} : b_.data(round)});
      b_.call(b_.all_members, "MPI_Barrier", {b_.comm});
      open();
      access(round);
      b_.call(b_.all_members, "MPI_File_close", {address_of(file_)});
      b_.call(b_.all_members, "MPI_Barrier", {b_.comm});
      if (!reads_) b_.add(keeper_, AccessFile{AccessFile::read, name_, contents_.name});
      b_.add(keeper_, AccessFile{AccessFile::remove, name_, ""});
      if (!reads_) b_.add(keeper_, ExpectContents{contents_.name, {{}, arrivals(round)}});
    }
  }

 private:
  const MadeType& type_of(int member) const { return member % 2 == 0 ? b_.send_type : b_.receive_type; }
  long header() const { return b_.operation.view == View::none ? 0 : kHeader; }
  // The order of several calls on a shared pointer is undefined, so only one member makes the call.
  bool takes_part(int member) const { return !b_.info.stem_has("_shared") || member == b_.operation.root; }

  RankSet callers() const {
    return b_.info.stem_has("_shared") ? only(b_.members[b_.operation.root]) : b_.all_members;
  }

  void lay_out() {
    const long piece = b_.elements_in_unit;
    if (b_.operation.view == View::interleaved) {
      const TypeTree one_piece = types::contiguous(static_cast<int>(piece), types::basic(1));
      file_type_ = b_.make_type("file_type", types::resized(one_piece, 0, piece * b_.size()));
    }
    long next = header();
    for (int member = 0; member < b_.size(); ++member) {
      const long elements = wanted_.emplace_back(takes_part(member) ? b_.block_elements(member) : 0);
      if (b_.operation.view == View::interleaved) {
        in_file_.push_back(file_type_.holding(elements, header() + member * piece));
      } else {
        in_file_.push_back(b_.element_type.holding(elements, next));
      }
      next += elements;
    }
    // The file ends halfway through the last member's block.
    if (b_.operation.reads_past_end) in_file_.back().count = in_file_.back().count / piece / 2 * piece;
    // A script cannot make an empty file.
    if (in_file_.back().high() == 0 && wanted_.back() != 0) in_file_.back().count = wanted_.back();
  }

  // The offset counts the elementary types of the view.
  long offset_of(int rank) const {
    const long start = in_file_[b_.index_of(rank)].start - header();
    if (b_.operation.view == View::interleaved) return 0;
    return b_.operation.view == View::none ? b_.bytes_in(start) : start;
  }

  void open() {
    b_.call(b_.all_members, "MPI_File_open",
            {b_.comm, Value(Value::file_name, name_), constant(reads_ ? "MPI_MODE_RDONLY" : "MPI_MODE_RDWR"),
             constant("MPI_INFO_NULL"), address_of(file_)});
    if (b_.operation.view != View::none) {
      const bool is_interleaved = b_.operation.view == View::interleaved;
      b_.call(b_.all_members, "MPI_File_set_view", [&](int rank) {
        const long start = is_interleaved ? in_file_[b_.index_of(rank)].start : header();
        return Values{file_,
                      b_.bytes_in(start),
                      b_.element_type.handle,
                      file_type_.handle,
                      constant(kNativeFormat),
                      constant("MPI_INFO_NULL")};
      });
    }
    if (!b_.info.stem_has("_at") && !b_.info.uses_shared_pointer() &&
        b_.operation.view != View::interleaved) {
      b_.call(b_.all_members, "MPI_File_seek", [&](int rank) {
        return Values{file_, offset_of(rank), constant("MPI_SEEK_SET")};
      });
    }
  }

  void access(int round) {
    const CallForm form = b_.info.form;
    const Value request = b_.variable("request", "MPI_Request");
    b_.call(callers(), b_.info.name, [&](int rank) {
      const int member = b_.index_of(rank);
      Values values{file_, b_.pointer_or_null(data_), type_of(member).holding(wanted_[member]).count,
                    type_of(member).handle};
      if (b_.info.stem_has("_at")) values.insert(values.begin() + 1, offset_of(rank));
      if (form != CallForm::split)
        values.push_back(address_of(form == CallForm::blocking ? status_ : request));
      return values;
    });
    b_.under_way(round);
    if (form == CallForm::nonblocking) b_.complete(callers(), request, status_);
    if (form == CallForm::split)
      b_.call(callers(), "MPI_File_" + b_.info.stem + "_end",
              {file_, b_.pointer_or_null(data_), address_of(status_)});
    b_.add(b_.all_members, ExpectContents{data_.name, reads_ ? Expectation{{}, arrivals(round)}
                                                             : Expectation{b_.data(round)}});
    expect_counts();
  }

  void expect_counts() {
    const bool has_one_type = b_.send_type.layout == b_.receive_type.layout;
    for (int parity = 0; parity < (has_one_type ? 1 : 2); ++parity) {
      RankSet ranks;
      for (int member = parity; member < b_.size(); member += has_one_type ? 1 : 2)
        ranks.set(b_.members[member]);
      b_.expect_count(ranks & callers(), status_, type_of(parity), [&](int rank) {
        return type_of(parity).holding(in_file_[b_.index_of(rank)].size()).count;
      });
    }
  }

  std::vector<Arrival> arrivals(int round) const {
    const int keeper = b_.members.front();
    std::vector<Arrival> all;
    for (int member = 0; member < b_.size(); ++member) {
      const int rank = b_.members[member];
      const Place in_memory = data_.at(type_of(member).holding(in_file_[member].size()));
      if (reads_) {
        // The standard does not say what a read leaves in the part of the buffer that it cannot fill.
        all.push_back({rank, data_.at(type_of(member).holding(wanted_[member])), {}});
        all.push_back({rank, in_memory, {{b_.data(round), keeper, in_file_[member]}}});
      } else {
        all.push_back({keeper, in_file_[member], {{b_.data(round), rank, in_memory}}});
      }
    }
    return all;
  }

  Builder& b_;
  bool reads_;
  RankSet keeper_;
  std::string name_;
  Value file_;
  Value status_;
  MadeType file_type_ = b_.element_type;
  std::vector<long> wanted_;  // Each member asks to move so many elements.
  std::vector<Place> in_file_;
  MadeBuffer data_;
  MadeBuffer contents_;
};

}  // namespace

void add_file_access(Builder& builder) {
  FileWriter(builder).write();
}

}  // namespace gamut::program

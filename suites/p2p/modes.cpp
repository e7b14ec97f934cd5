// Each call that sends or receives.
#include "suites/lib/mpi/session.h"
#include "suites/p2p/p2p.h"

namespace gamut {
namespace {

enum class Mode { standard, buffered, synchronous, ready };

// Makes the call and completes it. `arguments` are those up to the communicator.
template <typename... Arguments>
void complete(const Procedure& call, Form form, const Arguments&... arguments) {
  if (form == Form::blocking) return call(arguments...);
  MPI_Request request = MPI_REQUEST_NULL;
  call(arguments..., &request);
  if (form == Form::persistent) REQUIRE_MPI(MPI_Start(&request));
  REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
  if (form == Form::persistent) REQUIRE_MPI(MPI_Request_free(&request));
}

// Each mode's promise is checked by when the receive is posted. The buffer is overwritten as soon as the send
// is complete.
void send_in_mode(Case& c, MemoryPair memory, const Procedure& send, Form form, Mode mode) {
  for (int message = 0; message < static_cast<int>(kSizes.size()); ++message) {
    c.testing_bytes(kSizes.at(message));
    if (c.rank() == 0) {
      const Borrowed out = outgoing(c, memory.from, kSizes.at(message), message);
      if (mode == Mode::ready) await_signal(c, 1);
      complete(send, form, out->data(), Count(out->size()), MPI_BYTE, 1, message, c.comm());
      EXPECT_HOLDS(*out, c.pattern(0, message)) << ", in the send buffer";
      out->fill(c.background());
      signal(c, 1);
      continue;
    }
    const Borrowed in = incoming(c, memory.to, kSizes.at(message), 0, message);
    if (mode == Mode::buffered) await_signal(c, 0);
    if (mode == Mode::synchronous) {
      REQUIRE_MPI(MPI_Probe(0, message, c.comm(), MPI_STATUS_IGNORE));
      if (is_signalled_soon(c)) ADD_FAILURE() << "a synchronous send completed before its receive was posted";
    }
    MPI_Request receive = begin_receive(c, *in, 0, message);
    if (mode == Mode::ready) signal(c, 0);
    expect_received(c, *in, wait_for(receive), 0, message);
    if (mode != Mode::buffered) await_signal(c, 0);
  }
}

// The attached buffer is host memory, with room for every message at once. `owner` is nothing, a communicator
// or a session.
template <typename Body, typename... Owner>
void with_attached_buffer(const std::string& attach, const std::string& detach, Body body, Owner... owner) {
  std::size_t size = 0;
  for (const std::size_t message : kSizes) size += message + MPI_BSEND_OVERHEAD;
  auto* room = new std::uint8_t[size];  // An exception leaks it, because the MPI may still use it.
  Procedure{attach}(owner..., room, Count(size));
  body();
  void* returned = nullptr;
  int narrow_size = 0;
  MPI_Count wide_size = 0;
  const Procedure undo(detach);
  if (undo.is_large()) {
    undo(owner..., &returned, &wide_size);
  } else {
    undo(owner..., &returned, &narrow_size);
  }
  EXPECT_EQ(returned, room) << "from " << detach;
  EXPECT_EQ(static_cast<std::size_t>(narrow_size + wide_size), size) << "from " << detach;
  delete[] room;
}

void define_sends(Catalog& catalog, const std::string& suffix) {
  constexpr std::array<std::pair<const char*, Mode>, 4> kModes{{{"Send", Mode::standard},
                                                                {"Bsend", Mode::buffered},
                                                                {"Ssend", Mode::synchronous},
                                                                {"Rsend", Mode::ready}}};
  constexpr std::array kSections{"3.4", "3.7.2", "3.9"};
  for (const auto& row : kModes) {
    for (const Form form : kForms) {
      const Mode mode = row.second;
      const std::string call = call_name(row.first, form) + suffix;
      const std::string attach = "MPI_Buffer_attach" + suffix;
      const std::string detach = "MPI_Buffer_detach" + suffix;
      Family family{family_name("p2p", call), Ranks{2}, {kSections.at(static_cast<int>(form)), {call}}};
      if (mode == Mode::buffered) family.subject.other_calls = {attach, detach};
      catalog.add(family, suffix.empty() ? broadly(Level::smoke) : narrowly(),
                  [=](Case& c, MemoryPair memory) {
                    const auto body = [&] { send_in_mode(c, memory, Procedure(call), form, mode); };
                    if (mode == Mode::buffered) {
                      with_attached_buffer(attach, detach, body);
                    } else {
                      body();
                    }
                  });
    }
  }
}

void define_owned_buffers(Catalog& catalog, const std::string& suffix) {
  for (const std::string owner : {"Comm", "Session"}) {
    const std::string attach = "MPI_" + owner + "_attach_buffer" + suffix;
    const std::string detach = "MPI_" + owner + "_detach_buffer" + suffix;
    const auto body = [=](Case& c, MemoryPair memory) {
      const auto send = [&](Case& on) {
        send_in_mode(on, memory, Procedure("MPI_Bsend"), Form::blocking, Mode::buffered);
      };
      if (owner == "Comm")
        return with_attached_buffer(
            attach, detach, [&] { send(c); }, c.comm());
      MpiSession session(MPI_INFO_NULL);
      Case in_session = c.over(session.comm());
      with_attached_buffer(
          attach, detach, [&] { send(in_session); }, session.handle());
      session.finalize();
    };
    catalog.add({family_name("p2p", attach), Ranks{2}, {"3.6", {attach}, {detach}}}, narrowly(), body);
  }
}

// The receive has room for more than comes, and that room has to stay untouched.
void receive(Case& c, MemoryPair memory, const Procedure& call, Form form, bool is_matched) {
  constexpr int kSpare = 200;
  static_assert(kSpare <= Buffer::kGuardSize);
  for (int message = 0; message < static_cast<int>(kSizes.size()); ++message) {
    c.testing_bytes(kSizes.at(message));
    const std::size_t size = kSizes.at(message);
    if (c.rank() == 0) {
      send_checked(c, *c.borrow(memory.from, size), 1, message);
      continue;
    }
    const Borrowed in = incoming(c, memory.to, size, 0, message);
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message handle = MPI_MESSAGE_NULL;
    if (is_matched) {
      if (form == Form::blocking) REQUIRE_MPI(MPI_Mprobe(0, message, c.comm(), &handle, &status));
      for (int found = static_cast<int>(form == Form::blocking); found == 0;)
        REQUIRE_MPI(MPI_Improbe(0, message, c.comm(), &found, &handle, &status));
      EXPECT_STATUS(status, 0, message, in->count()) << ", from the probe";
      int seen_again = 0;
      REQUIRE_MPI(MPI_Iprobe(0, message, c.comm(), &seen_again, MPI_STATUS_IGNORE));
      EXPECT_EQ(seen_again, 0) << "a message can still be probed after it was matched";
      status = {};
    }
    void* last = form == Form::blocking ? static_cast<void*>(&status) : &request;
    if (is_matched) {
      call(in->data(), Count(size + kSpare), MPI_BYTE, &handle, last);
    } else {
      call(in->data(), Count(size + kSpare), MPI_BYTE, 0, message, c.comm(), last);
    }
    if (form == Form::persistent) REQUIRE_MPI(MPI_Startall(1, &request));
    if (form != Form::blocking) REQUIRE_MPI(MPI_Wait(&request, &status));
    if (form == Form::persistent) REQUIRE_MPI(MPI_Request_free(&request));
    expect_received(c, *in, status, 0, message);
  }
}

// Both ranks send and receive at once. With `replace`, rank 0 has the first kind of memory and rank 1 the
// second.
void exchange(Case& c, MemoryPair memory, const Procedure& call, Form form, bool replace) {
  const int peer = 1 - c.rank();
  for (int message = 0; message < static_cast<int>(kSizes.size()); ++message) {
    c.testing_bytes(kSizes.at(message));
    const std::size_t size = kSizes.at(message);
    const Borrowed out = outgoing(c, replace ? own_side(c, memory) : memory.from, size, message);
    const Borrowed in = replace ? out : incoming(c, memory.to, size, peer, message);
    MPI_Status status{};
    MPI_Request request = MPI_REQUEST_NULL;
    void* last = form == Form::blocking ? static_cast<void*>(&status) : &request;
    if (replace) {
      call(out->data(), Count(size), MPI_BYTE, peer, message, peer, message, c.comm(), last);
    } else {
      call(out->data(), Count(size), MPI_BYTE, peer, message, in->data(), Count(size), MPI_BYTE, peer,
           message, c.comm(), last);
    }
    if (form != Form::blocking) REQUIRE_MPI(MPI_Wait(&request, &status));
    expect_received(c, *in, status, peer, message);
  }
}

void define_receives(Catalog& catalog, const std::string& suffix) {
  struct Row {
    const char* call;
    const char* section;
    void (*driver)(Case&, MemoryPair, const Procedure&, Form, bool);
    Form form;
    bool is_matched_or_replaces;
  };
  for (const Row& row : {
           Row{"MPI_Recv", "3.2.4", receive, Form::blocking, false},
           Row{"MPI_Irecv", "3.7.2", receive, Form::nonblocking, false},
           Row{"MPI_Recv_init", "3.9", receive, Form::persistent, false},
           Row{"MPI_Mrecv", "3.8.3", receive, Form::blocking, true},
           Row{"MPI_Imrecv", "3.8.3", receive, Form::nonblocking, true},
           Row{"MPI_Sendrecv", "3.2.7", exchange, Form::blocking, false},
           Row{"MPI_Isendrecv", "3.7.2", exchange, Form::nonblocking, false},
           Row{"MPI_Sendrecv_replace", "3.2.7", exchange, Form::blocking, true},
           Row{"MPI_Isendrecv_replace", "3.7.2", exchange, Form::nonblocking, true},
       }) {
    const std::string call = row.call + suffix;
    catalog.add({family_name("p2p", call), Ranks{2}, {row.section, {call}}},
                suffix.empty() ? broadly() : narrowly(), [=](Case& c, MemoryPair memory) {
                  row.driver(c, memory, Procedure(call), row.form, row.is_matched_or_replaces);
                });
  }
}

}  // namespace

void define_mode_cases(Catalog& catalog) {
  for (const char* suffix : {"", "_c"}) {
    define_sends(catalog, suffix);
    define_owned_buffers(catalog, suffix);
    define_receives(catalog, suffix);
  }
}

}  // namespace gamut

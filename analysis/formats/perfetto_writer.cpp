// The numbers of the fields are those of Perfetto's trace_packet.proto and the files that it imports.
#include "analysis/formats/perfetto_writer.h"

#include "analysis/formats/model_json.h"

namespace blocksched::perfetto {
namespace {

namespace packet {
constexpr unsigned timestamp = 8, sequence = 10, event = 11, interned = 12, flags = 13, descriptor = 60;
constexpr unsigned state_cleared = 1, needs_state = 2;
}  // namespace packet
namespace descriptor {
constexpr unsigned uuid = 1, name = 2, parent = 5, counter = 8, child_ordering = 11, rank = 12;
constexpr unsigned by_rank = 3;
}  // namespace descriptor
namespace event {
constexpr unsigned annotation = 4, type = 9, name_id = 10, track = 11, value = 44, flow = 47;
constexpr unsigned begin = 1, end = 2, counter = 4;
}  // namespace event
namespace annotation {
constexpr unsigned name_id = 1, number = 3, text = 6;
}
namespace interned {
constexpr unsigned event_name = 2, annotation_name = 3, id = 1, name = 2;
}

constexpr std::array keys{"launch", "block",      "warp",  "cycles", "flags",
                          "blocks", "block_size", "bytes", "graph",  "status"};

}  // namespace

Details& Details::add(Key key, std::uint64_t value) {
  event_.nested(
      event::annotation,
      Message().number(annotation::name_id, static_cast<unsigned>(key)).number(annotation::number, value));
  return *this;
}

Details& Details::add(Key key, std::string_view value) {
  event_.nested(
      event::annotation,
      Message().number(annotation::name_id, static_cast<unsigned>(key)).text(annotation::text, value));
  return *this;
}

Details& Details::link(std::uint64_t flow) {
  event_.fixed(event::flow, flow);
  return *this;
}

Writer::Writer(std::ostream& out) : out_(&out) {
  Message names;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    names.nested(interned::annotation_name,
                 Message().number(interned::id, i + 1).text(interned::name, keys.at(i)));
  }
  send(Message().number(packet::flags, packet::state_cleared).nested(packet::interned, names));
}

std::uint32_t Writer::add_name(const std::string& name) {
  send(Message()
           .number(packet::flags, packet::needs_state)
           .nested(packet::interned,
                   Message().nested(
                       interned::event_name,
                       Message().number(interned::id, ++names_).text(interned::name, valid_utf8(name)))));
  return names_;
}

std::uint64_t Writer::add_track(const std::string& name, std::uint64_t parent, std::uint64_t rank,
                                bool counter) {
  Message track;
  track.number(descriptor::uuid, ++tracks_).text(descriptor::name, valid_utf8(name));
  if (parent == 0) {
    track.number(descriptor::child_ordering, descriptor::by_rank);
  } else {
    track.number(descriptor::parent, parent).number(descriptor::rank, rank);
  }
  if (counter) track.text(descriptor::counter, "");
  send(Message().nested(packet::descriptor, track));
  return tracks_;
}

void Writer::add_slice(std::uint64_t track, std::uint32_t name, const Period& period, Details details) {
  details.event_.number(event::type, event::begin).number(event::track, track).number(event::name_id, name);
  send(Message()
           .number(packet::timestamp, period.begin)
           .number(packet::flags, packet::needs_state)
           .nested(packet::event, details.event_));
  send(Message()
           .number(packet::timestamp, period.end)
           .nested(packet::event, Message().number(event::type, event::end).number(event::track, track)));
}

void Writer::add_value(std::uint64_t track, std::uint64_t time, double value) {
  send(Message()
           .number(packet::timestamp, time)
           .nested(packet::event, Message()
                                      .number(event::type, event::counter)
                                      .number(event::track, track)
                                      .fixed(event::value, std::bit_cast<std::uint64_t>(value))));
}

void Writer::send(Message& content) {
  Message file;
  const auto bytes = file.nested(1, content.number(packet::sequence, 1)).view();
  out_->write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
}

std::uint64_t Lanes::track_for(const Period& period) {
  const bool free = !lanes_.empty() && lanes_.top().first < period.begin;
  const auto track = free ? lanes_.top().second : writer_->add_track(name_, parent_, rank_);
  if (free) lanes_.pop();
  lanes_.emplace(period.end, track);
  return track;
}

}  // namespace blocksched::perfetto

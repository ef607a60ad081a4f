/* The timeline's directory and messages, which Arm NN programs send and the monitor can show. */
#include "subscribers/counters/arm/bytes.h"

#define MESSAGE_BYTES_MIN 12

const gprof_arm_message_form gprof_arm_message_forms[5] = {
    {"label", "ps", {"guid", "value"}},
    {"entity", "p", {"guid"}},
    {"event_class", "pp", {"guid", "name_guid"}},
    {"relationship", "Ipppp", {"type", "guid", "head_guid", "tail_guid", "attribute_guid"}},
    {"event", "@tp", {"program_ns", "tid", "guid"}},
};

void gprof_arm_get_timeline(gprof_arm_reader *reader, gprof_arm_packet *packet)
{
    gprof_arm_timeline_directory *timeline = &packet->timeline;
    timeline->version = (uint8_t)gprof_arm_get(reader, 1);
    timeline->guid_bytes = (uint8_t)gprof_arm_get(reader, 1);
    timeline->thread_id_bytes = (uint8_t)gprof_arm_get(reader, 1);
    timeline->count = gprof_arm_get(reader, 4);
    gprof_arm_require(reader,
                      timeline->guid_bytes == 8 &&
                          (timeline->thread_id_bytes == 4 || timeline->thread_id_bytes == 8),
                      "its GUIDs or thread ids have an unknown size");
    gprof_arm_require(reader, timeline->count <= GPROF_ARM_ROWS_MAX, "it has over 4096 rows");

    gprof_arm_declaration *rows =
        gprof_arm_allocate(reader, packet, timeline->count * sizeof *rows);
    for (size_t i = 0; rows && i < timeline->count; i++) {
        rows[i].id = (uint32_t)gprof_arm_get(reader, 4);
        rows[i].name = gprof_arm_get_text(reader);
        rows[i].title = gprof_arm_get_text(reader);
        rows[i].types = gprof_arm_get_text(reader);
        rows[i].arguments = gprof_arm_get_text(reader);
    }
    timeline->declarations = rows;
    timeline->missing_bytes = reader->at > reader->size ? (uint8_t)(reader->at - reader->size) : 0;
    reader->dialect.wide_thread_ids = timeline->thread_id_bytes == 8;
}

void gprof_arm_put_timeline(gprof_arm_writer *writer, const gprof_arm_packet *packet)
{
    const gprof_arm_timeline_directory *timeline = &packet->timeline;
    gprof_arm_put(writer, timeline->version, 1);
    gprof_arm_put(writer, timeline->guid_bytes, 1);
    gprof_arm_put(writer, timeline->thread_id_bytes, 1);
    gprof_arm_put(writer, timeline->count, 4);
    for (size_t i = 0; i < timeline->count; i++) {
        const gprof_arm_declaration *row = &timeline->declarations[i];
        gprof_arm_put(writer, row->id, 4);
        gprof_arm_put_text(writer, row->name);
        gprof_arm_put_text(writer, row->title);
        gprof_arm_put_text(writer, row->types);
        gprof_arm_put_text(writer, row->arguments);
    }
    if (!writer->failed) {
        writer->buffer->size -= timeline->missing_bytes;
    }
}

static unsigned bytes_of(char type, gprof_arm_dialect dialect)
{
    return type == 'I' || (type == 't' && !dialect.wide_thread_ids) ? 4 : 8;
}

void gprof_arm_get_messages(gprof_arm_reader *reader, gprof_arm_packet *packet)
{
    gprof_arm_message *message = gprof_arm_allocate(
        reader, packet, (reader->size / MESSAGE_BYTES_MIN + 1) * sizeof *message);
    packet->messages.items = message;
    for (; !reader->fault && reader->at < reader->size; message++) {
        message->id = (uint32_t)gprof_arm_get(reader, 4);
        if (!gprof_arm_require(reader, message->id < GPROF_COUNT(gprof_arm_message_forms),
                               "a message's declaration is unknown")) {
            return;
        }
        const char *types = gprof_arm_message_forms[message->id].types;
        for (size_t i = 0; types[i]; i++) {
            if (types[i] == 's') {
                message->text = gprof_arm_get_text(reader);
            } else {
                message->numbers[i] = gprof_arm_get(reader, bytes_of(types[i], reader->dialect));
            }
        }
        packet->messages.count++;
    }
}

void gprof_arm_put_messages(gprof_arm_writer *writer, const gprof_arm_packet *packet)
{
    for (size_t k = 0; k < packet->messages.count; k++) {
        const gprof_arm_message *message = &packet->messages.items[k];
        const char *types = gprof_arm_message_forms[message->id].types;
        gprof_arm_put(writer, message->id, 4);
        for (size_t i = 0; types[i]; i++) {
            if (types[i] == 's') {
                gprof_arm_put_text(writer, message->text);
            } else {
                gprof_arm_put(writer, message->numbers[i], bytes_of(types[i], writer->dialect));
            }
        }
    }
}

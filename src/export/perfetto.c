#include "export/perfetto.h"

#include "core/base/escape.h"
#include "core/base/map.h"
#include "export/backlog.h"
#include "sinks/timeline/timeline.h"

#include <perfetto.pb-c.h>
#include <stdlib.h>
#include <string.h>

#define EVENT_NAMES_MAX 16384 /* later names are spelled out in each event */

typedef enum name_sort {
    CATEGORY,
    EVENT,
    ARGUMENT,
    NAME_SORTS
} name_sort;

typedef struct name {
    gprof_map_link link;
    uint64_t id;
    char text[];
} name;

typedef struct perfetto {
    FILE *out;
    bool has_packets;
    gprof_map names[NAME_SORTS];
    uint8_t packed[GPROF_BACKLOG_BLOCK];
    /* Perfetto nests slices that begin at one time in the order of the file, and ours come inner
     * first. So their beginnings are written last, in reverse. */
    gprof_backlog nested;
} perfetto;

/* A copy that is valid UTF-8, as protobuf's strings must be. The caller frees it. */
static char *clean_copy(const char *text)
{
    const char *at = text;
    while (*at >= ' ' && *at <= '~') {
        at++;
    }
    if (!*at) {
        return gprof_outfile_need(strdup(text));
    }
    char *copy = NULL;
    size_t size = 0;
    FILE *stream = gprof_outfile_need(open_memstream(&copy, &size));
    gprof_put_terminal(stream, text);
    fclose(stream);
    return gprof_outfile_need(copy);
}

static void write_packet(perfetto *self, Pf__Packet *packet, bool is_held_back)
{
    packet->sequence = 1;
    packet->flags =
        self->has_packets ? PF__PACKET__FLAG__NEEDS_STATE : PF__PACKET__FLAG__STATE_CLEARED;
    self->has_packets = true;
    Pf__Trace trace = PF__TRACE__INIT;
    trace.n_packet = 1;
    trace.packet = &packet;
    const size_t size = pf__trace__get_packed_size(&trace);
    if (size > sizeof self->packed) {
        gprof_outfile_fail("a timeline event", "it is larger than any sound record");
    }
    pf__trace__pack(&trace, is_held_back ? gprof_backlog_add(&self->nested, size) : self->packed);
    if (!is_held_back) {
        fwrite_unlocked(self->packed, 1, size, self->out);
    }
}

static void write_event(perfetto *self, Pf__Event *event, uint64_t time_ns, bool is_held_back)
{
    Pf__Packet packet = PF__PACKET__INIT;
    packet.has_timestamp = true;
    packet.timestamp = time_ns;
    packet.event = event;
    write_packet(self, &packet, is_held_back);
}

static void write_name(perfetto *self, name_sort sort, const name *named)
{
    Pf__Name entry = PF__NAME__INIT;
    entry.id = named->id;
    entry.text = clean_copy(named->text);
    Pf__Name *entries = &entry;
    Pf__Names names = PF__NAMES__INIT;
    names.categories = names.events = names.arguments = &entries;
    names.n_categories = sort == CATEGORY;
    names.n_events = sort == EVENT;
    names.n_arguments = sort == ARGUMENT;
    Pf__Packet packet = PF__PACKET__INIT;
    packet.names = &names;
    write_packet(self, &packet, false);
    free(entry.text);
}

/* The text's number, which is written out when it is new; 0 if there are too many. */
static uint64_t name_id(perfetto *self, name_sort sort, const char *text)
{
    const size_t length = strlen(text);
    name *named = gprof_map_find(&self->names[sort], text, length);
    if (!named && gprof_map_count(&self->names[sort]) < EVENT_NAMES_MAX) {
        named = gprof_outfile_need(malloc(sizeof *named + length + 1));
        named->id = gprof_map_count(&self->names[sort]) + 1;
        memcpy(named->text, text, length + 1);
        gprof_outfile_need(
            gprof_map_add(&self->names[sort], &named->link, named->text, length) ? named : NULL);
        write_name(self, sort, named);
    }
    return named ? named->id : 0;
}

static void write_track(void *user, const gprof_track *track)
{
    char *title = clean_copy(track->name);
    Pf__Process process = PF__PROCESS__INIT;
    Pf__Thread thread = PF__THREAD__INIT;
    Pf__Counter counter = PF__COUNTER__INIT;
    Pf__Track message = PF__TRACK__INIT;
    message.id = track->id;
    if (track->type == GPROF_TRACK_PROCESS) {
        process.pid = (int32_t)track->pid;
        process.name = title;
        message.process = &process;
    } else if (track->type == GPROF_TRACK_THREAD) {
        thread.pid = (int32_t)track->pid;
        thread.tid = (int32_t)track->tid;
        thread.name = title;
        message.thread = &thread;
    } else {
        counter.has_unit = track->in_bytes;
        counter.unit = PF__COUNTER__UNIT__BYTES;
        message.counter = track->type == GPROF_TRACK_COUNTER ? &counter : NULL;
        message.name = title;
        message.has_parent = true;
        message.parent = track->parent;
    }
    Pf__Packet packet = PF__PACKET__INIT;
    packet.track = &message;
    write_packet(user, &packet, false);
    free(title);
}

static void set_argument(Pf__Argument *argument, gprof_field_value value)
{
    switch (value.type) {
    case GPROF_VALUE_NONE:
    case GPROF_VALUE_UNSIGNED:
        argument->value_case = PF__ARGUMENT__VALUE_NATURAL;
        argument->natural = value.number;
        break;
    case GPROF_VALUE_SIGNED:
        argument->value_case = PF__ARGUMENT__VALUE_INTEGER;
        argument->integer = (int64_t)value.number;
        break;
    case GPROF_VALUE_BOOL:
        argument->value_case = PF__ARGUMENT__VALUE_TRUTH;
        argument->truth = value.number != 0;
        break;
    case GPROF_VALUE_TEXT:
    case GPROF_VALUE_JSON:
        argument->value_case =
            value.type == GPROF_VALUE_TEXT ? PF__ARGUMENT__VALUE_TEXT : PF__ARGUMENT__VALUE_JSON;
        argument->text = clean_copy(value.text);
        break;
    }
}

typedef struct argument_list {
    size_t count;
    Pf__Argument items[GPROF_FIELDS_MAX];
    Pf__Argument *pointers[GPROF_FIELDS_MAX];
} argument_list;

static void list_arguments(perfetto *self, argument_list *list, gprof_fields *fields,
                           const gprof_record *record)
{
    for (const gprof_field *const *field = gprof_fields_of(fields, record->kind); *field; field++) {
        if ((*field)->in_heading) {
            continue;
        }
        const gprof_field_value value = gprof_field_read(fields, *field, record);
        if (gprof_field_shows(*field, value)) {
            Pf__Argument *argument = &list->items[list->count];
            pf__argument__init(argument);
            argument->name_id = name_id(self, ARGUMENT, (*field)->name);
            set_argument(argument, value);
            list->pointers[list->count++] = argument;
        }
    }
}

static void free_arguments(argument_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].value_case == PF__ARGUMENT__VALUE_TEXT ||
            list->items[i].value_case == PF__ARGUMENT__VALUE_JSON) {
            free(list->items[i].text);
        }
    }
}

static void write_slice(void *user, const gprof_slice *slice, gprof_fields *fields)
{
    perfetto *self = user;
    argument_list arguments;
    arguments.count = 0;
    if (slice->record) {
        list_arguments(self, &arguments, fields, slice->record);
    }
    uint64_t category = name_id(self, CATEGORY, slice->category);
    uint64_t arrow = slice->arrow;
    const bool has_length = slice->end_ns > slice->start_ns;

    Pf__Event begin = PF__EVENT__INIT;
    begin.type = has_length ? PF__EVENT__TYPE__BEGIN : PF__EVENT__TYPE__INSTANT;
    begin.track = slice->track->id;
    begin.name_id = name_id(self, EVENT, slice->name);
    begin.has_name_id = begin.name_id != 0;
    begin.name = begin.has_name_id ? NULL : clean_copy(slice->name);
    begin.n_category_ids = 1;
    begin.category_ids = &category;
    begin.n_arguments = arguments.count;
    begin.arguments = arguments.pointers;
    begin.n_arrow_tails = slice->arrow_end == GPROF_ARROW_TAIL;
    begin.n_arrow_heads = slice->arrow_end == GPROF_ARROW_HEAD;
    begin.arrow_tails = begin.arrow_heads = &arrow;
    write_event(self, &begin, slice->start_ns,
                has_length && slice->track->type == GPROF_TRACK_THREAD);
    free(begin.name);
    free_arguments(&arguments);

    if (has_length) {
        Pf__Event end = PF__EVENT__INIT;
        end.type = PF__EVENT__TYPE__END;
        end.track = slice->track->id;
        write_event(self, &end, slice->end_ns, false);
    }
}

static void write_counter(void *user, const gprof_track *track, uint64_t time_ns, int64_t value)
{
    Pf__Event event = PF__EVENT__INIT;
    event.type = PF__EVENT__TYPE__COUNTER;
    event.track = track->id;
    event.has_value = true;
    event.value = value;
    write_event(user, &event, time_ns, false);
}

static void close_perfetto(void *user)
{
    perfetto *self = user;
    gprof_backlog_finish(&self->nested, self->out);
    for (size_t sort = 0; sort < NAME_SORTS; sort++) {
        gprof_map_clear(&self->names[sort], free);
    }
    free(self);
}

gprof_status gprof_perfetto_sink(FILE *out, gprof_sink *sink)
{
    static const gprof_timeline_format format = {write_track, write_slice, write_counter,
                                                 close_perfetto};
    perfetto *self = gprof_outfile_need(calloc(1, sizeof *self));
    self->out = out;
    const gprof_status status = gprof_timeline_sink(&format, self, out, sink);
    if (status != GPROF_OK) {
        free(self);
    }
    return status;
}

/* What the traces are, what they lack, and what went wrong in them. */
#include "analysis/format.h"
#include "analysis/names.h"
#include "analysis/parts.h"
#include "analysis/parts/clock_error.h"

#include <gprof/switches.h>

#include <stdlib.h>
#include <string.h>

#define IN_FLIGHT_LIMIT 1000
#define EVENT_LIMIT 100
#define REPLAY_LIMIT 65536

/* Beyond this, a device's times cannot be set against the host's stalls. */
#define CLOCK_ERROR_LIMIT_NS 1000000

typedef struct pending {
    uint64_t age;
    uint64_t enqueue_ns;
    uint64_t step;
    uint64_t queue;
    int64_t rank;
    const char *kind;
    const char *name;
    const char *op;
} pending;

/* A command buffer's kernels are never timed, but the time of its replay includes theirs. Their
 * records may come before or after the replay's. This counts those that came first. */
typedef struct replay {
    gprof_row row; /* by the replay's correlation */
    uint64_t kernels;
} replay;

typedef struct quality {
    uint64_t incomplete;
    uint64_t unclosed;
    uint64_t left; /* of those, the processes whose ending casts no doubt */
    gprof_record_end sums;
    uint64_t untimed;
    uint64_t covered; /* of those, the kernels inside a replay that was timed */
    gprof_table replays;
    uint64_t timed_commands[1024]; /* the latest correlations, since any may be a replay's */
    uint64_t timed_count;
    uint64_t sampled_out;
    uint64_t failed;
    uint64_t cut;
    bool cuts_inferred_steps;
    uint64_t unlisted; /* faults, dumps and open ranges that their lists had no room for */
    gprof_clock_errors clock_errors;
    uint64_t clock_error_ns; /* the largest that is typical of a device */
    uint64_t profiling;
    uint64_t dump;
    uint64_t start_ns;
    uint64_t end_ns;
    bool by_wall_time;
    gprof_top in_flight;
    cJSON *faults;
    cJSON *dumps;
    cJSON *open;
} quality;

static void take_process(quality *self, gprof_analysis *analysis, const gprof_record *record)
{
    const gprof_source *source = &analysis->source;
    gprof_json_add_text(analysis->trace, "path", source->path);
    gprof_json_add_text(analysis->trace, "command", record->name);
    gprof_json_add_text(analysis->trace, "host", record->process.host);
    gprof_json_add_count(analysis->trace, "pid", record->pid);
    gprof_json_add_whole(analysis->trace, "rank", (double)source->rank);
    gprof_json_add_whole(analysis->trace, "offset_ns", (double)source->offset_ns);
    self->by_wall_time |= source->by_wall_time;
}

static void take_end(quality *self, gprof_analysis *analysis, const gprof_record_end *end)
{
    self->incomplete = !end->complete;
    self->unclosed = !end->closed;
    self->sums = *end;
    self->clock_error_ns = gprof_clock_errors_finish(&self->clock_errors);

    const bool has_times = analysis->start_ns <= analysis->end_ns;
    const uint64_t start = has_times ? gprof_aligned(analysis, analysis->start_ns) : 0;
    const uint64_t end_ns = has_times ? gprof_aligned(analysis, analysis->end_ns) : 0;
    self->start_ns = has_times ? start : UINT64_MAX;
    self->end_ns = end_ns;
    gprof_json_add_count(analysis->trace, "start_ns", start);
    gprof_json_add_count(analysis->trace, "end_ns", end_ns);
    gprof_json_add_bool(analysis->trace, "complete", end->complete);
}

static void add_note(gprof_analysis *analysis, const char *code, const char *message)
{
    cJSON *notes = gprof_json_at(analysis->document, "quality.notes");
    /* Those come last, and must not be crowded out. */
    const bool is_about_a_filter = strstr(code, "_filter_unmatched") != NULL;
    if (cJSON_GetArraySize(notes) < EVENT_LIMIT * (is_about_a_filter ? 2 : 1) &&
        !gprof_json_find(notes, "message", message)) {
        cJSON *note = gprof_json_add_object(notes, NULL);
        gprof_json_add_text(note, "code", code);
        gprof_json_add_text(note, "message", message);
    }
}

static void take_note(gprof_analysis *analysis, const gprof_record *record)
{
    const char *message = record->detail ? record->detail : record->name;
    if (record->flags & GPROF_FLAG_GAP || strcmp(record->name, "exit_status") == 0) {
        gprof_doubt(analysis, record->name, "%s", message);
    } else {
        add_note(analysis, record->name, message);
    }
}

static void add_event(quality *self, cJSON *list, const gprof_analysis *analysis,
                      const gprof_record *record)
{
    if (cJSON_GetArraySize(list) >= EVENT_LIMIT) {
        self->unlisted++;
        return;
    }
    const bool has_path = record->kind == GPROF_RECORD_DUMP;
    cJSON *row = gprof_json_add_object(list, NULL);
    gprof_json_add_text(row, "kind", gprof_record_kind_name(record->kind));
    gprof_json_add_text(row, "name", record->name);
    gprof_json_add_text(row, "detail", record->detail);
    gprof_json_add_text(row, "path", has_path ? record->dump.path : NULL);
    gprof_json_add_count(row, "start_ns", gprof_aligned(analysis, record->start_ns));
    gprof_write_place(analysis, record, row);
}

static void take_timed_command(quality *self, uint64_t correlation)
{
    self->timed_commands[self->timed_count++ % GPROF_COUNT(self->timed_commands)] = correlation;
    replay *waiting = gprof_table_find(&self->replays, correlation, 0, 0);
    if (waiting) {
        self->covered += waiting->kernels;
        gprof_table_remove(&self->replays, waiting);
    }
}

static void take_replayed(quality *self, uint64_t parent)
{
    const size_t capacity = GPROF_COUNT(self->timed_commands);
    const bool is_waiting = gprof_table_find(&self->replays, parent, 0, 0) != NULL;
    for (size_t age = 1; !is_waiting && age <= GPROF_MIN(self->timed_count, capacity); age++) {
        if (self->timed_commands[(self->timed_count - age) % capacity] == parent) {
            self->covered++;
            return;
        }
    }
    ((replay *)gprof_table_by_key(&self->replays, parent, 0, 0))->kernels++;
}

static void take_odd_command(quality *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    if (record->flags & GPROF_FLAG_UNFINISHED) {
        const uint64_t enqueue_ns = gprof_aligned(analysis, record->command.enqueue_ns);
        pending *place = gprof_top_offer(&self->in_flight, UINT64_MAX - enqueue_ns);
        if (place) {
            *place = (pending){
                .age = place->age,
                .enqueue_ns = enqueue_ns,
                .step = record->step,
                .queue = record->command.queue,
                .rank = analysis->source.rank,
                .kind = gprof_record_kind_name(record->kind),
                .name = gprof_keep(analysis, record->name),
                .op = gprof_op_name(item->op),
            };
        }
    } else if (record->flags & GPROF_FLAG_FAILED) {
        self->failed++;
    } else if (record->flags & GPROF_FLAG_SAMPLED_OUT) {
        self->sampled_out++;
    } else if (record->kind != GPROF_RECORD_COMMAND) {
        self->untimed++;
        if (record->flags & GPROF_FLAG_REPLAYED) {
            take_replayed(self, record->command.parent);
        }
    }
}

static __attribute__((noinline)) void take_any_command(quality *self, gprof_analysis *analysis,
                                                       const gprof_item *item)
{
    const gprof_record *record = item->record;
    if (record->flags & GPROF_FLAG_TIMED) {
        gprof_clock_errors_choose(&self->clock_errors, record->command.device);
        gprof_clock_errors_add(&self->clock_errors, record->command.clock_error_ns);
    }
    if (!(record->flags & GPROF_FLAG_TIMED) || record->flags & GPROF_FLAG_FAILED) {
        take_odd_command(self, analysis, item);
    } else if (record->kind == GPROF_RECORD_COMMAND) {
        take_timed_command(self, record->correlation);
    }
}

/* Nearly every command is a kernel or a copy that was timed, on the same device as the last. */
static void take_command(void *state, gprof_analysis *analysis, gprof_item *item)
{
    quality *self = state;
    const gprof_record *record = item->record;
    if (GPROF_LIKELY((record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_FAILED)) == GPROF_FLAG_TIMED &&
                     record->kind != GPROF_RECORD_COMMAND &&
                     gprof_clock_errors_are_at(&self->clock_errors, record->command.device))) {
        gprof_clock_errors_add(&self->clock_errors, record->command.clock_error_ns);
    } else {
        take_any_command(self, analysis, item);
    }
}

static void take_interval(void *state, gprof_analysis *analysis, gprof_item *item)
{
    quality *self = state;
    const gprof_record *record = item->record;
    if (GPROF_UNLIKELY(record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED))) {
        self->cut += (record->flags & GPROF_FLAG_CUT) != 0;
        self->cuts_inferred_steps |= record->flags & GPROF_FLAG_CUT &&
                                     record->kind == GPROF_RECORD_STEP &&
                                     analysis->steps.are_inferred;
        if (record->flags & GPROF_FLAG_UNFINISHED) {
            add_event(self, self->open, analysis, record);
        }
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    quality *self = state;
    const gprof_record *record = item->record;
    switch (record->kind) {
    case GPROF_RECORD_PROCESS:
        take_process(self, analysis, record);
        break;
    case GPROF_RECORD_END:
        take_end(self, analysis, &record->end);
        break;
    case GPROF_RECORD_SWITCH:
        self->dump |= record->switches.dump;
        self->profiling |= record->switches.profiling;
        break;
    case GPROF_RECORD_NOTE:
        self->left += !(record->flags & GPROF_FLAG_GAP) && strcmp(record->name, "not_closed") == 0;
        take_note(analysis, record);
        break;
    case GPROF_RECORD_FAULT:
        add_event(self, self->faults, analysis, record);
        break;
    default:
        add_event(self, self->dumps, analysis, record);
        break;
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    quality *self = state;
    self->start_ns = UINT64_MAX;
    self->replays = GPROF_TABLE(replay, REPLAY_LIMIT);
    gprof_clock_errors_begin(&self->clock_errors);
    self->in_flight = (gprof_top){.item_size = sizeof(pending), .limit = IN_FLIGHT_LIMIT};
    self->faults = gprof_json_add_list(analysis->document, "faults");
    self->dumps = gprof_json_add_list(analysis->document, "dumps");
    self->open = gprof_json_add_list(analysis->document, "open");
    gprof_listen(analysis, self, GPROF_COMMAND_KINDS, take_command);
    gprof_listen(analysis, self, GPROF_KIND(STEP) | GPROF_KIND(RANGE) | GPROF_KIND(SPAN),
                 take_interval);
}

static void merge_in_flight(quality *self, gprof_analysis *analysis, const gprof_top *later)
{
    const pending *more = (const pending *)later->items;
    for (size_t i = 0; i < later->count; i++) {
        pending *place = gprof_top_offer(&self->in_flight, more[i].age);
        if (place) {
            *place = more[i];
            place->name = gprof_keep(analysis, more[i].name);
            place->op = gprof_op_name(gprof_op_named(analysis, more[i].op));
        }
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    quality *self = state;
    const quality *later = later_state;
    GPROF_JSON_EACH (other, gprof_json_at(analysis->document, "traces")) {
        if (gprof_json_number(other, "rank") == (double)from->source.rank) {
            gprof_doubt(analysis, "same_rank",
                        "several traces have one rank; are they of one run?");
        }
    }
    GPROF_JSON_EACH (note, gprof_json_at(from->document, "quality.notes")) {
        add_note(analysis, gprof_json_text(note, "code"), gprof_json_text(note, "message"));
    }
    self->incomplete += later->incomplete;
    self->unclosed += later->unclosed;
    self->left += later->left;
    self->sums.lost += later->sums.lost;
    self->sums.lost_endings += later->sums.lost_endings;
    self->sums.unfinished += later->sums.unfinished;
    self->sums.clock_error_ns = GPROF_MAX(self->sums.clock_error_ns, later->sums.clock_error_ns);
    self->untimed += later->untimed;
    self->covered += later->covered;
    self->sampled_out += later->sampled_out;
    self->failed += later->failed;
    self->cut += later->cut;
    self->cuts_inferred_steps |= later->cuts_inferred_steps;
    self->unlisted += later->unlisted + gprof_json_move(self->faults, later->faults, EVENT_LIMIT) +
                      gprof_json_move(self->dumps, later->dumps, EVENT_LIMIT) +
                      gprof_json_move(self->open, later->open, EVENT_LIMIT);
    self->clock_error_ns = GPROF_MAX(self->clock_error_ns, later->clock_error_ns);
    self->profiling |= later->profiling;
    self->dump |= later->dump;
    self->start_ns = GPROF_MIN(self->start_ns, later->start_ns);
    self->end_ns = GPROF_MAX(self->end_ns, later->end_ns);
    self->by_wall_time |= later->by_wall_time;
    merge_in_flight(self, analysis, &later->in_flight);
}

static void write_doubts(const quality *self, gprof_analysis *analysis)
{
    const cJSON *doubts = gprof_json_at(analysis->document, "quality.doubts");
    const gprof_record_end *sums = &self->sums;
    if (self->unclosed > self->left && !gprof_json_find(doubts, "code", "not_closed") &&
        !gprof_json_find(doubts, "code", "cut_short")) {
        gprof_doubt(analysis, "not_closed",
                    "the trace has no proper end, so its last part may be missing");
    }
    if (sums->lost) {
        gprof_doubt(analysis, "lost",
                    "%s %s lost, so counts and totals are too low; record fewer switches, to a "
                    "faster disk, or with a larger recording.buffer_kib",
                    GPROF_COUNTED(sums->lost, "record was", "records were"));
    }
    if (sums->lost_endings) {
        gprof_doubt(analysis, "lost_endings", "the end of %s %s was lost",
                    GPROF_COUNTED(sums->lost_endings, "command or range", "commands or ranges"));
    }
    if (sums->unfinished) {
        gprof_doubt(analysis, "unfinished", "%s %s still in flight when the trace ended",
                    GPROF_COUNTED(sums->unfinished, "command was", "commands were"));
    }
    if (self->untimed > self->covered) {
        gprof_doubt(analysis, "untimed", "%s %s counted but not timed, so device times are too low",
                    GPROF_COUNTED(self->untimed - self->covered, "command is", "commands are"));
    }
    if (self->sampled_out) {
        gprof_doubt(analysis, "estimated",
                    "the overhead budget left %s %s untimed: counts are exact, and times marked ~ "
                    "are estimates",
                    GPROF_COUNTED(self->sampled_out, "command", "commands"));
    }
    if (self->unlisted) {
        gprof_doubt(analysis, "unlisted",
                    "%s more %s not listed here; 'gprofctl export' has them all",
                    GPROF_COUNTED(self->unlisted, "fault, dump or open range is",
                                  "faults, dumps or open ranges are"));
    }
    if (self->clock_error_ns > CLOCK_ERROR_LIMIT_NS) {
        gprof_doubt(
            analysis, "clock_error",
            "a device's times may typically be off by %s against the host's; durations are not "
            "affected, but the causes of idle time may be",
            GPROF_AS_NS(self->clock_error_ns));
    }
    if (self->dump & GPROF_WAITING_DUMPS) {
        gprof_doubt(analysis, "dump_waits",
                    "dumps waited for the device and read its buffers, so the times of the host, "
                    "of steps and of idling are not the program's own");
    }
    if (self->cut) {
        gprof_doubt(analysis, "cut",
                    "%s %s cut, by a switch, an edge of the trace or a parent that ended first, "
                    "and may lack work%s",
                    GPROF_COUNTED(self->cut, "step or range was", "steps or ranges were"),
                    self->cuts_inferred_steps ? ". An inferred step also counts as cut if it "
                                                "has far more launches than the usual one"
                                              : "");
    }
    if (self->start_ns == UINT64_MAX && gprof_json_at(analysis->document, "traces")->child) {
        gprof_doubt(analysis, "empty", "nothing was recorded; 'gprofctl doctor' may say why");
    }
}

/* This covers every table, so that none can fill unsaid. Names and ops have a doubt of their own.
 */
static void doubt_full_tables(gprof_analysis *analysis)
{
    if (analysis->has_full_table) {
        gprof_doubt(
            analysis, "table_full",
            "the trace has more different things than a table of the report keeps apart, so "
            "the later ones are summed as (other); --steps, --from and --to take less of it");
    }
}

static void write_in_flight(quality *self, cJSON *document)
{
    cJSON *list = gprof_json_add_list(document, "in_flight");
    pending *all = gprof_top_finish(&self->in_flight);
    for (size_t i = 0; i < self->in_flight.count; i++) {
        cJSON *row = gprof_json_add_object(list, NULL);
        char *label = gprof_name_brief(all[i].name);
        gprof_json_add_text(row, "name", all[i].name);
        gprof_json_add_text(row, "label", label);
        free(label);
        gprof_json_add_text(row, "kind", all[i].kind);
        gprof_json_add_text(row, "op", all[i].op);
        gprof_json_add_step(row, "step", all[i].step);
        gprof_json_add_count(row, "queue", all[i].queue);
        gprof_json_add_count(row, "enqueue_ns", all[i].enqueue_ns);
        gprof_json_add_whole(row, "rank", (double)all[i].rank);
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    quality *self = state;
    write_doubts(self, analysis);
    doubt_full_tables(analysis);
    write_in_flight(self, analysis->document);

    cJSON *out = gprof_json_at(analysis->document, "quality");
    gprof_json_add_bool(out, "complete", !self->incomplete && !analysis->has_missed);
    gprof_json_add_bool(out, "closed", !self->unclosed);
    gprof_json_add_count(out, "lost", self->sums.lost);
    gprof_json_add_count(out, "lost_endings", self->sums.lost_endings);
    gprof_json_add_count(out, "unfinished", self->sums.unfinished);
    gprof_json_add_count(out, "untimed", self->untimed);
    gprof_json_add_count(out, "sampled_out", self->sampled_out);
    gprof_json_add_count(out, "failed", self->failed);
    gprof_json_add_bool(out, "estimated", self->sampled_out > 0);
    gprof_json_add_count(out, "clock_error_ns", self->sums.clock_error_ns);
    gprof_json_add_count(out, "typical_clock_error_ns", self->clock_error_ns);
    gprof_json_add_bool(out, "aligned_by_wall_time", self->by_wall_time);
    gprof_json_add_hex(out, "profiling", self->profiling);

    cJSON *totals = gprof_json_at(analysis->document, "totals");
    const uint64_t start_ns = GPROF_MIN(self->start_ns, self->end_ns);
    gprof_json_add_count(totals, "records", analysis->records);
    gprof_json_add_count(totals, "start_ns", start_ns);
    gprof_json_add_count(totals, "end_ns", self->end_ns);
    gprof_json_add_count(totals, "wall_ns", self->end_ns - start_ns);
}

static void clear(void *state)
{
    quality *self = state;
    gprof_table_clear(&self->replays);
    gprof_clock_errors_finish(&self->clock_errors);
    free(self->in_flight.items);
}

const gprof_part gprof_quality_part = {
    .size = sizeof(quality),
    .kinds = GPROF_KIND(PROCESS) | GPROF_KIND(END) | GPROF_KIND(SWITCH) | GPROF_KIND(NOTE) |
             GPROF_KIND(FAULT) | GPROF_KIND(DUMP),
    .begin = begin,
    .take = take,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};

/* Device idle time. Commands come as they complete, so they wait here to be put in order of start,
 * beside what each host thread was doing. */
#include "analysis/format.h"
#include "analysis/parts/gaps.h"

#include <stdlib.h>

#define PENDING_LIMIT 65536
#define PRESSURE_LIMIT (3 * PENDING_LIMIT)
#define THREAD_LIMIT 1024
#define QUEUE_LIMIT 16384
#define PLACE_LIMIT 32768
#define LISTED_PLACES 200
#define SHORTEST_RANGE_NS 10000
#define SMALL_TRANSFER_BYTES (16 * GPROF_KIB)
#define RADIX_BITS 11

typedef struct sort_key {
    uint64_t ns;
    uint64_t index;
} sort_key;

typedef struct idle {
    gprof_gaps gaps;
    gprof_table threads;
    gprof_table devices;
    gprof_table queues;
    gprof_interval_budget budget;
    size_t most_devices;
    bool has_holes; /* whole commands may be missing */

    size_t pressure; /* how much has come since commands were last settled */
    uint64_t settled_step;
    size_t count;
    bool unsorted;
    gprof_gap_command pending[PENDING_LIMIT];
    gprof_gap_command kept[PENDING_LIMIT / 2];
    sort_key keys[2][PENDING_LIMIT];
} idle;

static void begin(void *state, gprof_analysis *analysis)
{
    idle *self = state;
    self->gaps.steps = &analysis->steps;
    self->gaps.places = GPROF_TABLE(gprof_idle_place, PLACE_LIMIT);
    self->threads = GPROF_TABLE(gprof_host_thread, THREAD_LIMIT);
    self->devices = GPROF_TABLE(gprof_gap_device, QUEUE_LIMIT);
    self->queues = GPROF_TABLE(gprof_gap_queue, QUEUE_LIMIT);
}

/* A radix sort: with qsort(), ordering alone would take longer than reading the trace. */
static const sort_key *sort_pending(idle *self)
{
    sort_key *from = self->keys[0];
    sort_key *to = self->keys[1];
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < self->count; i++) {
        from[i] = (sort_key){self->pending[i].start_ns, i};
        least = GPROF_MIN(least, from[i].ns);
        most = GPROF_MAX(most, from[i].ns);
    }
    for (int shift = 0; self->unsorted && shift < 64 && (most - least) >> shift;
         shift += RADIX_BITS) {
        uint32_t places[(1 << RADIX_BITS) + 1] = {0};
        for (size_t i = 0; i < self->count; i++) {
            places[((from[i].ns - least) >> shift) % (1 << RADIX_BITS) + 1]++;
        }
        for (size_t digit = 1; digit < GPROF_COUNT(places); digit++) {
            places[digit] += places[digit - 1];
        }
        for (size_t i = 0; i < self->count; i++) {
            to[places[((from[i].ns - least) >> shift) % (1 << RADIX_BITS)]++] = from[i];
        }
        sort_key *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* Takes all but the latest `keep` commands, before which others may yet turn up. */
static void settle(idle *self, size_t keep)
{
    const sort_key *keys = sort_pending(self);
    const size_t taken = self->count - keep;
    for (size_t i = 0; i < taken; i++) {
        gprof_gaps_take(&self->gaps, &self->pending[keys[i].index]);
    }
    for (size_t i = 0; i < keep; i++) {
        self->kept[i] = self->pending[keys[taken + i].index];
    }
    memcpy(self->pending, self->kept, keep * sizeof *self->kept);
    self->count = keep;
    self->unsorted = false;
    self->pressure = 0;
    self->settled_step = self->gaps.steps->newest;

    self->budget.needed_from_ns = UINT64_MAX;
    GPROF_TABLE_EACH (gprof_gap_device, device, &self->devices) {
        self->budget.needed_from_ns = GPROF_MIN(self->budget.needed_from_ns, device->busy_until_ns);
    }
}

static void take_command(idle *self, const gprof_item *item)
{
    const gprof_record *record = item->record;
    const gprof_record_command *command = &record->command;
    /* The command buffer that holds an untimed command covers it. */
    const bool is_covered =
        record->flags & GPROF_FLAG_REPLAYED && !(record->flags & GPROF_FLAG_TIMED);
    if (record->flags & GPROF_FLAG_NO_WORK || is_covered) {
        return;
    }
    gprof_gap_queue *queue = gprof_table_by_key(&self->queues, command->queue, command->device, 0);
    if (!queue->device) {
        queue->device = gprof_table_by_key(&self->devices, command->device, 0, 0);
    }
    const bool crosses_bus = command->direction == GPROF_DIRECTION_TO_DEVICE ||
                             command->direction == GPROF_DIRECTION_TO_HOST;
    self->unsorted |= self->count && record->start_ns < self->pending[self->count - 1].start_ns;
    self->pending[self->count++] = (gprof_gap_command){
        .start_ns = record->start_ns,
        .end_ns = record->start_ns + item->ns,
        .enqueue_ns = command->enqueue_ns,
        .step = item->step->serial,
        .op = item->op,
        .queue = queue,
        .thread = gprof_table_by_key(&self->threads, record->tid, 0, 0),
        .flags = record->flags,
        .kind = (uint8_t)record->kind,
        .direction = (uint8_t)command->direction,
        .first_launch = item->first_launch,
        .is_small = crosses_bus && record->bytes < SMALL_TRANSFER_BYTES,
    };
}

static void take_interval(idle *self, const gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_host_thread *thread = gprof_table_by_key(&self->threads, record->tid, 0, 0);
    gprof_interval interval = {.start_ns = record->start_ns, .end_ns = record->start_ns + item->ns};
    if (thread->row.name) {
        thread->stalls.forgotten_ns = UINT64_MAX; /* one thread too many */
    } else if (record->kind == GPROF_RECORD_STALL) {
        interval.op = item->op;
        interval.stall.queue = record->stall.queue;
        interval.stall.cause = record->stall.cause;
        *gprof_interval_add(&thread->stalls, &self->budget) = interval;
    } else {
        interval.op = item->range;
        gprof_interval_add_range(&thread->ranges, &self->budget, interval);
    }
}

static void take_break(idle *self, const gprof_record *record)
{
    gprof_gaps *gaps = &self->gaps;
    /* Commands must have their turn while the breaks among them are still remembered. */
    if (gaps->break_count % (GPROF_BREAK_MEMORY / 2) == GPROF_BREAK_MEMORY / 2 - 1) {
        settle(self, self->count / 4);
    }
    gaps->breaks[gaps->break_count++ % GPROF_BREAK_MEMORY] =
        (gprof_gap_break){record->start_ns, record->end_ns};
}

static void end_trace(idle *self, const gprof_record_end *end)
{
    settle(self, 0);
    self->has_holes |= end->lost > 0;
    self->most_devices = GPROF_MAX(self->most_devices, gprof_table_count(&self->devices));
    GPROF_TABLE_EACH (gprof_host_thread, thread, &self->threads) {
        free(thread->stalls.items);
        free(thread->ranges.items);
    }
    gprof_table_clear(&self->threads);
    gprof_table_clear(&self->devices);
    gprof_table_clear(&self->queues);
    self->budget = (gprof_interval_budget){0};
    self->gaps.break_count = 0;
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    idle *self = state;
    const gprof_record *record = item->record;
    switch (record->kind) {
    case GPROF_RECORD_RANGE:
    case GPROF_RECORD_STALL:
        if (record->kind == GPROF_RECORD_RANGE && item->ns < SHORTEST_RANGE_NS) {
            return;
        }
        take_interval(self, item);
        break;
    case GPROF_RECORD_SWITCH:
        take_break(self, record);
        break;
    case GPROF_RECORD_NOTE:
        if (item->ns != 0) {
            take_break(self, record); /* a note that lasts is a hole */
        }
        self->has_holes |=
            strcmp(record->name, "damaged") == 0 || strcmp(record->name, "thread_unrecorded") == 0;
        break;
    case GPROF_RECORD_END:
        end_trace(self, &record->end);
        break;
    case GPROF_RECORD_STEP:
        break;
    default:
        take_command(self, item);
        break;
    }
    /* Commands must have their turn while their steps and their threads' past are still kept. */
    if (self->count == PENDING_LIMIT || ++self->pressure >= PRESSURE_LIMIT ||
        analysis->steps.newest - self->settled_step >= GPROF_STEP_WINDOW / 4) {
        settle(self, self->count / 4);
    }
}

static void write_cause(cJSON *list, gprof_idle_cause cause, uint64_t ns, double span_ns)
{
#define CAUSE_ROW(constant, name, words) {name, words},
    static const char *const names[][2] = {GPROF_IDLE_CAUSES(CAUSE_ROW)};
#undef CAUSE_ROW
    cJSON *out = gprof_json_add_object(list, NULL);
    gprof_json_add_text(out, "cause", names[cause][0]);
    gprof_json_add_text(out, "label", names[cause][1]);
    gprof_json_add_count(out, "total_ns", ns);
    gprof_json_add_real(out, "share", (double)ns / span_ns);
}

static void finish(void *state, gprof_analysis *analysis)
{
    idle *self = state;
    gprof_gaps *gaps = &self->gaps;
    uint64_t idle_ns = 0;
    for (size_t cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        idle_ns += gaps->causes_ns[cause];
    }
    const uint64_t span_ns = gaps->busy_ns + idle_ns + gaps->unknown_ns;
    const bool is_known = !self->has_holes && !gaps->late;
    if (!is_known && idle_ns) {
        gprof_doubt(analysis, "idle_unknown", "idle time is not given, since %s",
                    self->has_holes ? "missing records could explain it"
                                    : "some commands came too far out of order to be placed");
    }

    cJSON *out = gprof_json_add_object(analysis->document, "idle");
    gprof_json_add_bool(out, "known", is_known);
    gprof_json_add_count(out, "devices", self->most_devices);
    gprof_json_add_count(out, "span_ns", span_ns);
    gprof_json_add_count(out, "busy_ns", gaps->busy_ns);
    gprof_json_add_count(out, "idle_ns", is_known ? idle_ns : 0);
    gprof_json_add_count(out, "unknown_ns", gaps->unknown_ns + (is_known ? 0 : idle_ns));
    cJSON *causes = gprof_json_add_list(out, "causes");
    for (gprof_idle_cause cause = 0; is_known && cause < GPROF_IDLE_COUNT; cause++) {
        if (gaps->causes_ns[cause]) {
            write_cause(causes, cause, gaps->causes_ns[cause], (double)span_ns);
        }
    }
    gprof_json_sort(causes, "total_ns", SIZE_MAX);
    cJSON *places = gprof_json_add_list(out, "places");
    GPROF_TABLE_EACH (gprof_idle_place, place, &gaps->places) {
        if (is_known && place->ns && !place->row.name) {
            write_cause(places, place->cause, place->ns, (double)span_ns);
            gprof_json_add_text(places->child->prev, "op", gprof_op_name(place->op));
            gprof_json_add_count(places->child->prev, "count", place->count);
        }
    }
    gprof_json_sort(places, "total_ns", LISTED_PLACES);
    gprof_table_clear(&gaps->places);
}

const gprof_part gprof_idle_part = {
    .size = sizeof(idle),
    .kinds = GPROF_COMMAND_KINDS | GPROF_KIND(RANGE) | GPROF_KIND(STALL) | GPROF_KIND(STEP) |
             GPROF_KIND(SWITCH) | GPROF_KIND(NOTE) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .finish = finish,
};

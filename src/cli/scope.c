#include "cli/scope.h"

#include "analysis/step.h"
#include "analysis/steps/survey.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "reader/fields.h"

#include <gprof/gprof.h>
#include <stdlib.h>
#include <string.h>

#define K GPROF_KIND_BIT
#define DESCRIBES_TRACE \
    (K(PROCESS) | K(END) | K(THREAD) | K(SWITCH) | K(NOTE) | K(LOSS) | K(DEVICE) | K(FAULT))
#define COMMANDS (K(KERNEL) | K(COPY) | K(COMMAND))
#define HOLDINGS (K(ALLOC) | K(FREE) | K(RESERVE) | K(RELEASE) | K(OBJECT))

enum {
    OPTION_STEPS = 4096,
    OPTION_FROM,
    OPTION_TO
};

static const struct argp_option options[] = {
    {"steps", OPTION_STEPS, "STEPS", 0, "Only these steps, as in 10-20,50", 0},
    {"from", OPTION_FROM, "TIME", 0, "Only from this long after the trace began, as in 1.5s", 0},
    {"to", OPTION_TO, "TIME", 0, "Only until then; @NANOSECONDS is a time as records give it", 0},
    {0},
};

/* Takes "1.5s", "200ms", "30us", "5ns" or "0", or "@" and nanoseconds. */
static gprof_status parse_edge(const char *text, gprof_scope_edge *edge)
{
    static const struct {
        const char *name;
        long double ns;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 6e10}};

    const char *number = text + strspn(text, " ");
    const bool absolute = *number == '@';
    number += absolute;
    char *unit = NULL;
    const long double value = strtold(number, &unit);
    const bool is_number = unit != number && value >= 0;
    unit += strspn(unit, " ");
    long double scale = !*unit && (absolute || value == 0) ? 1 : 0;
    for (size_t i = 0; i < GPROF_COUNT(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0) {
            scale = units[i].ns;
        }
    }
    if (!is_number || scale == 0 || value * scale >= (long double)INT64_MAX) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "'%s' is no time: write a number and a unit, as in 1.5s, 200ms or 30us",
                          text);
    }
    *edge = (gprof_scope_edge){true, absolute, (uint64_t)(value * scale + 0.5L)};
    return GPROF_OK;
}

static error_t check(const char *option, gprof_status status)
{
    if (status != GPROF_OK) {
        exit(gprof_cli_fail(GPROF_EXIT_USAGE, "%s: %s", option, gprof_last_error()));
    }
    return 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    gprof_scope *scope = state->input;
    switch (key) {
    case OPTION_STEPS:
        return check("--steps", gprof_step_set_parse(text, &scope->steps));
    case OPTION_FROM:
        return check("--from", parse_edge(text, &scope->from));
    case OPTION_TO:
        return check("--to", parse_edge(text, &scope->to));
    case ARGP_KEY_END:
        if (scope->from.given && scope->to.given && scope->from.absolute == scope->to.absolute &&
            scope->from.ns >= scope->to.ns) {
            exit(gprof_cli_fail(GPROF_EXIT_USAGE, "--from must come before --to"));
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp gprof_scope_parser = {.options = options, .parser = parse_option};

static void pass(const gprof_scope_filter *self, const gprof_record *record)
{
    self->sink->write(&record, 1, self->sink->user);
}

static uint64_t own_time(const gprof_scope_filter *self, gprof_scope_edge edge)
{
    const int64_t offset_ns = self->source->offset_ns;
    const uint64_t ns = edge.ns + (edge.absolute ? 0 : self->origin_ns);
    return offset_ns > 0 && ns < (uint64_t)offset_ns ? 0 : ns - (uint64_t)offset_ns;
}

static void begin_trace(gprof_scope_filter *self, const gprof_record *process)
{
    const gprof_scope *scope = self->scope;
    self->from_ns = scope->from.given ? own_time(self, scope->from) : 0;
    self->to_ns = scope->to.given ? own_time(self, scope->to) : UINT64_MAX;
    self->left_out = gprof_note_of(
        process, GPROF_NOTE_LEFT_OUT,
        "this covers only the chosen steps or times, but memory from the start of the run");
    pass(self, process);
    pass(self, &self->left_out);
    self->left_out.end_ns = 0;
}

/* Someone who asks for start-up alone wants its figures, and not to have it set apart. */
static void take_start_up(const gprof_scope_filter *self, gprof_record note)
{
    const gprof_step_set *steps = &self->scope->steps;
    bool reaches_steady = steps->count == 0;
    for (uint32_t i = 0; i < steps->count; i++) {
        reaches_steady |= steps->ranges[i].last >= note.step;
    }
    if (!reaches_steady || self->to_ns <= note.start_ns) {
        note.start_ns = note.end_ns = GPROF_ALL_STEADY_NS;
    }
    pass(self, &note);
}

static bool is_within(const gprof_scope_filter *self, const gprof_record *record)
{
    if (!gprof_step_set_has(&self->scope->steps, record->step) &&
        !gprof_lead_ins_have(&self->lead_ins, record)) {
        return false;
    }
    if (record->kind == GPROF_RECORD_STEP) {
        return record->start_ns >= self->from_ns && record->end_ns <= self->to_ns;
    }
    const uint64_t ns = gprof_host_ns(record);
    const bool lasts = !gprof_kind_set_has(COMMANDS, record->kind);
    return ns < self->to_ns && (ns >= self->from_ns || (lasts && record->end_ns > self->from_ns));
}

/* While the device ran what is left out, it was not idle. */
static void leave_out(gprof_scope_filter *self, const gprof_record *record)
{
    gprof_record *note = &self->left_out;
    if (gprof_kind_set_has(COMMANDS, record->kind)) {
        note->start_ns =
            note->end_ns ? GPROF_MIN(note->start_ns, record->start_ns) : record->start_ns;
        note->end_ns = GPROF_MAX(note->end_ns, GPROF_MAX(record->end_ns, note->start_ns + 1));
    } else if (gprof_kind_set_has(HOLDINGS, record->kind) && record->start_ns < self->to_ns) {
        gprof_record held = *record;
        held.flags |= GPROF_FLAG_CUT;
        pass(self, &held);
    } else if (record->kind == GPROF_RECORD_LEAK && self->to_ns == UINT64_MAX) {
        pass(self, record);
    }
}

static void keep(gprof_scope_filter *self, const gprof_record *record)
{
    self->kept += gprof_step_set_has(&self->scope->steps, record->step);
    if (!gprof_kind_set_has(COMMANDS, record->kind)) {
        gprof_record trimmed = *record;
        trimmed.start_ns = GPROF_MAX(record->start_ns, self->from_ns);
        trimmed.end_ns = GPROF_MIN(record->end_ns, self->to_ns);
        pass(self, &trimmed);
        return;
    }
    if (self->left_out.end_ns) {
        pass(self, &self->left_out);
        self->left_out.end_ns = 0;
    }
    pass(self, record);
}

static void filter_records(const gprof_record *const *records, size_t count, void *user)
{
    gprof_scope_filter *self = user;
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = records[i];
        if (record->kind == GPROF_RECORD_STEP) {
            gprof_lead_ins_take(&self->lead_ins, &self->scope->steps, record);
        }
        if (record->kind == GPROF_RECORD_PROCESS) {
            begin_trace(self, record);
        } else if (record->kind == GPROF_RECORD_NOTE &&
                   strcmp(record->name, GPROF_NOTE_START_UP) == 0) {
            take_start_up(self, *record);
        } else if (gprof_kind_set_has(DESCRIBES_TRACE, record->kind)) {
            pass(self, record);
        } else if (is_within(self, record)) {
            keep(self, record);
        } else {
            leave_out(self, record);
        }
    }
}

gprof_sink gprof_scope_sink(gprof_scope_filter *filter)
{
    return (gprof_sink){.size = sizeof(gprof_sink), .write = filter_records, .user = filter};
}

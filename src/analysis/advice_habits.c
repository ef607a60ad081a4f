/* The rules about the program's habits, which read the document's `losses`. A habit is a finding if
 * its cost in all is a real share of the steady state, or of one kind of step. */
#include "analysis/advice.h"
#include "analysis/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_COST_NS 1e6
#define LONGEST_LAUNCH_NS 1e6

/* The share of the time that a habit must cost. Every program has some work on the host and some
 * cost of launching, so those must cost more. */
#define FAULT_SHARE 0.05
#define OVERHEAD_SHARE 0.10

/* A cost in one kind of step is not worth mending below this share of all steps. */
#define LEAST_SHARE_OF_ALL 0.02

/* A finding is about one kind of step if that has this much of its cost. */
#define KIND_PART 0.8

typedef struct habit_rule {
    const char *rule;
    const char *habit;
    double least_share;
    const char *one; /* these follow a count, and come before a time */
    const char *many;
    const char *action;
} habit_rule;

#define LEFT_IDLE "left the device idle for"

/* A rule comes before those whose findings it may take in. */
static const habit_rule rules[] = {
    {"small_transfers", "small_transfers", FAULT_SHARE,
     "transfer under 16 KiB between host and device cost",
     "transfers under 16 KiB between host and device cost",
     "Gather them into one transfer that does not block, or pass small values as kernel "
     "arguments."},
    {"blocking_read", "blocking_reads", FAULT_SHARE,
     "blocking read or map, besides the last of each step, " LEFT_IDLE,
     "blocking reads or maps, besides the last of each step, " LEFT_IDLE,
     "Keep these values on the device, or read them without blocking and wait once, at the step's "
     "last read."},
    {"blocking_write", "blocking_writes", FAULT_SHARE, "blocking write " LEFT_IDLE,
     "blocking writes " LEFT_IDLE,
     "Write without blocking: an in-order queue already runs the write before later kernels. Keep "
     "the source unchanged until it has ended."},
    {"needless_wait", "needless_waits", FAULT_SHARE,
     "wait between commands of one in-order queue, with nothing read back, " LEFT_IDLE,
     "waits between commands of one in-order queue, with nothing read back, " LEFT_IDLE,
     "Remove these waits unless the host reads shared memory after them: the queue keeps the "
     "order."},
    {"tiny_kernels", "tiny_kernels", OVERHEAD_SHARE, "short gap between launches " LEFT_IDLE,
     "short gaps between launches " LEFT_IDLE,
     "Launch less often: fuse these kernels, or give each more work"},
    {"late_host", "late_host", OVERHEAD_SHARE,
     "long stretch of host work, with nothing queued, " LEFT_IDLE,
     "long stretches of host work, with nothing queued, " LEFT_IDLE,
     "Shorten this work, queue the device's work before it, or move it to another thread or out of "
     "the loop."},
    {"build_in_step", "builds", FAULT_SHARE, "program build inside steady steps took",
     "program builds inside steady steps took",
     "Build each program once, before the loop, and keep it. If shapes change, pass them as "
     "arguments."},
    {"allocation_in_step", "allocations", FAULT_SHARE,
     "allocation from the driver inside steady steps took",
     "allocations from the driver inside steady steps took",
     "Allocate once and reuse the buffers, or take them from a pool. Many drivers pay again at a "
     "buffer's first use."},
    {"late_start", "late_starts", OVERHEAD_SHARE,
     "command was submitted long before it started, and " LEFT_IDLE,
     "commands were submitted long before they started, and " LEFT_IDLE,
     "gprof cannot tell why. The queue may not have been flushed, the command may have waited for "
     "another queue's, or other programs may be using the device or its cores."},
    {"between_steps", "between_steps", OVERHEAD_SHARE,
     "long pause between steps, in no range, " LEFT_IDLE,
     "long pauses between steps, in no range, " LEFT_IDLE,
     "gprof cannot tell whether this is a fault. A wait for requests is none: open a span for each "
     "request to say so. If it is work, such as loading a batch, put a range around it."},
};

static bool is(const habit_rule *rule, const char *name)
{
    return strcmp(rule->rule, name) == 0;
}

/* These say what the trace cannot explain, so they are notes and claim no saving. */
static bool is_a_doubt(const habit_rule *rule)
{
    return is(rule, "between_steps") || is(rule, "late_start");
}

static bool is_on_the_host(const habit_rule *rule)
{
    return is(rule, "build_in_step") || is(rule, "allocation_in_step");
}

static bool is_mostly_special(const cJSON *row)
{
    return gprof_json_number(row, "special_ns") > gprof_json_number(row, "idle_ns") / 2;
}

/* A loss as a rule judges it. */
typedef struct judged {
    const cJSON *row;
    double cost_ns;
    double saves_ns;
    double time_ns;
} judged;

/* Time spent where ranks meet is caused by the slowest rank, not by the one that waits. */
static double waiting_for_ranks(const cJSON *document, const cJSON *row)
{
    double ns = 0;
    GPROF_JSON_EACH (place, gprof_json_at(row, "places")) {
        const char *op = gprof_json_text(place, "op");
        if (op && gprof_json_find(gprof_json_at(document, "meetings"), "op", op)) {
            ns += gprof_json_number(place, "total_ns");
        }
    }
    return ns;
}

/* Ranks' times do not add up, so the one that loses the largest share stands for all. Where one
 * holds up the rest, they would gain nothing by mending their own habits. */
static judged worst_loss(const cJSON *document, const habit_rule *rule)
{
    const cJSON *straggler = gprof_straggler_of(document);
    judged worst = {0};
    GPROF_JSON_EACH (row, gprof_json_at(document, "losses")) {
        if (strcmp(gprof_json_text(row, "habit"), rule->habit) != 0 ||
            (straggler && gprof_json_number(row, "rank") != gprof_json_number(straggler, "rank"))) {
            continue;
        }
        const double waited_ns = is(rule, "late_host") ? waiting_for_ranks(document, row) : 0;
        judged own = {.row = row,
                      .saves_ns = fmax(gprof_json_number(row, "saves_ns") - waited_ns, 0),
                      .time_ns = fmax(gprof_json_number(row, "time_ns"), 1)};
        own.cost_ns = fmin(gprof_json_number(row, "total_ns") - waited_ns,
                           is_a_doubt(rule) ? gprof_json_number(row, "free_ns") : own.saves_ns);
        if (!worst.row || own.cost_ns / own.time_ns > worst.cost_ns / worst.time_ns) {
            worst = own;
        }
    }
    return worst;
}

static bool matters(const habit_rule *rule, const judged *loss)
{
    const double share = loss->cost_ns / loss->time_ns;
    const double counted = loss->cost_ns / gprof_json_number(loss->row, "total_ns");
    bool holds = share >= rule->least_share;
    GPROF_JSON_EACH (kind, gprof_json_at(loss->row, "kinds")) {
        holds |= counted * gprof_json_number(kind, "share") >= rule->least_share &&
                 share * gprof_json_number(kind, "part") >= LEAST_SHARE_OF_ALL;
    }
    return holds && loss->cost_ns >= LEAST_COST_NS;
}

/* Drivers hide much of what a build or an allocation costs, so those are worth a note anyway. */
static bool is_worth_a_note(const habit_rule *rule, const cJSON *row)
{
    const double steps = gprof_json_number(row, "steps");
    const double count = gprof_json_number(row, "count");
    return steps >= 2 && count >= fmax(steps / 2, 2) && is_on_the_host(rule);
}

/* The kind of step that has most of the cost, if the others suffer far less from it. */
static const cJSON *kind_of(const cJSON *row)
{
    const cJSON *first = gprof_json_at(row, "kinds")->child;
    bool stands_out = first && first->next && gprof_json_number(first, "part") >= KIND_PART;
    for (const cJSON *other = stands_out ? first->next : NULL; other; other = other->next) {
        stands_out &= gprof_json_number(other, "share") <= gprof_json_number(first, "share") / 2;
    }
    return stands_out ? first : NULL;
}

static void append_whereabouts(char **text, const cJSON *document, const cJSON *row)
{
    const cJSON *foremost = gprof_json_at(row, "places")->child;
    const bool has_place = gprof_append_place(text, ", mostly in op ", row);
    const double a_step = gprof_json_number(row, "count") / gprof_json_number(row, "steps");
    if (isfinite(a_step) && a_step >= 0.95) {
        gprof_append(text, a_step < 1000 ? " (%.3g a step)" : " (%.0f a step)", a_step);
    }
    if (!has_place && gprof_append_place(text, ", in many places, of which op ", foremost)) {
        gprof_append(text, " has %s", GPROF_AS_SHARE(gprof_json_number(foremost, "share")));
    }
    if (gprof_json_number(document, "idle.devices") > 1 && gprof_json_number(row, "device") > 0) {
        gprof_append(text, ", on device %.0f", gprof_json_number(row, "device"));
    }
    if (cJSON_GetArraySize(gprof_json_at(document, "traces")) > 1) {
        gprof_append(text, ", on rank %.0f", gprof_json_number(row, "rank"));
    }
    gprof_append(text, ".");
}

static char *message_of(const cJSON *document, const habit_rule *rule, const cJSON *row)
{
    const double count = gprof_json_number(row, "count");
    /* Idle time that would stay without the habit is not of its making. */
    const bool is_idle_time = !is_a_doubt(rule) && !is_on_the_host(rule);
    const double total_ns = fmin(gprof_json_number(row, "total_ns"),
                                 is_idle_time ? gprof_json_number(row, "saves_ns") : INFINITY);
    const char *about = gprof_json_is(row, "estimated") ? "~" : "";
    char *text = NULL;
    gprof_append(&text, "%s%s %s %s%s", about, GPROF_COUNTED(count, rule->one, rule->many), about,
                 total_ns > 0 ? GPROF_AS_NS(total_ns) : "a time that was not recorded");
    append_whereabouts(&text, document, row);
    if (is(rule, "tiny_kernels") && count > 0) {
        gprof_append(&text,
                     " On average a kernel ran for %s, after "
                     "a gap of %s.",
                     GPROF_AS_NS(gprof_json_number(row, "work_ns") / count),
                     GPROF_AS_NS(total_ns / count));
    }
    const cJSON *kind = kind_of(row);
    if (kind && is(rule, "between_steps")) {
        gprof_append(&text, " They come before steps of kind %.60s.",
                     gprof_json_text(kind, "name"));
    } else if (kind) {
        gprof_append(&text, " It is in the steps of kind %.60s, and %s of their time.",
                     gprof_json_text(kind, "name"),
                     GPROF_AS_SHARE(gprof_json_number(kind, "share")));
    }
    return text;
}

static void add(cJSON *document, const habit_rule *rule, const judged *loss, bool is_warning,
                const char *remark)
{
    char *message = message_of(document, rule, loss->row);
    char *action = NULL;
    gprof_append(&action, "%s", rule->action);
    if (is(rule, "tiny_kernels")) {
        const char *graph =
            is_mostly_special(loss->row) ? NULL : gprof_json_text(loss->row, "graph");
        gprof_append(&action, "%s%s%s.", graph ? ". Or record them once in " : "",
                     graph ? graph : "", graph ? " and replay that" : "");
    }
    gprof_add_finding(document,
                      &(gprof_finding){rule->rule, is_warning ? "warning" : "note", action,
                                       .cost_ns = loss->cost_ns, .saves_ns = loss->saves_ns,
                                       .of_ns = is_warning ? loss->time_ns : 0, .source = loss->row,
                                       .kind = gprof_json_text(kind_of(loss->row), "name")},
                      "%s%s", message, remark ? remark : "");
    free(message);
    free(action);
}

/* Whether the second habit's loss has the same cause as the first's. Small transfers that block are
 * mended by gathering them. And a host that is slow to launch has some pauses that are longer than
 * the rest, though not by far. */
static bool has_same_cause(const habit_rule *first, const habit_rule *second, const cJSON *row)
{
    const double mean_ns = gprof_json_number(row, "total_ns") / gprof_json_number(row, "count");
    return is_mostly_special(row) &&
           (is(first, "small_transfers")
                ? is(second, "blocking_read") || is(second, "blocking_write")
                : is(first, "tiny_kernels") && is(second, "late_host") &&
                      mean_ns < LONGEST_LAUNCH_NS);
}

static void join(judged *first, const judged *second, const habit_rule *rule, char **remark)
{
    const double free_ns =
        fmax(gprof_json_number(first->row, "free_ns"), gprof_json_number(second->row, "free_ns"));
    first->cost_ns += second->cost_ns;
    first->saves_ns = fmin(first->saves_ns + second->saves_ns, free_ns);
    gprof_append(
        remark, " Another %s %s cost %s.", GPROF_AS_COUNT(gprof_json_number(second->row, "count")),
        is(rule, "late_host") ? "longer gaps" : "that block", GPROF_AS_NS(second->cost_ns));
}

void gprof_advise_on_habits(cJSON *document)
{
    judged losses[GPROF_COUNT(rules)];
    for (size_t i = 0; i < GPROF_COUNT(rules); i++) {
        losses[i] = worst_loss(document, &rules[i]);
    }
    for (size_t i = 0; i < GPROF_COUNT(rules); i++) {
        const habit_rule *rule = &rules[i];
        judged *loss = &losses[i];
        const bool is_notable = loss->row && matters(rule, loss);
        char *remark = NULL;
        for (size_t j = i + 1; is_notable && j < GPROF_COUNT(rules); j++) {
            if (losses[j].row && has_same_cause(rule, &rules[j], losses[j].row)) {
                join(loss, &losses[j], &rules[j], &remark);
                losses[j].row = NULL;
            }
        }
        if (is_notable || (loss->row && is_worth_a_note(rule, loss->row))) {
            add(document, rule, loss, is_notable && !is_a_doubt(rule), remark);
        }
        free(remark);
    }
}

#include "subscribers/triggers.h"

#include "core/base/error.h"
#include "core/record/trigger.h"
#include "subscribers/peers.h"
#include "switch/module.h"

#include <gprof/lifecycle.h>
#include <inttypes.h>
#include <stdio.h>

/* An open span lies in any of SPAN_WAYS places, and replaces the oldest if all are taken. */
#define SPAN_PLACES 16384
#define SPAN_WAYS 8
#define SPAN_NAME_WORDS 5

typedef struct trigger_settings {
    double step_ms;
    double step_factor;
    double span_ms;
    double span_factor;
} trigger_settings;

static const gprof_config_key keys[] = {
    {.name = "flight.step_ms",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(trigger_settings, step_ms),
     .most = 1000000000,
     .help = "trigger on a step that takes longer than this; 0: never"},
    {.name = "flight.step_factor",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(trigger_settings, step_factor),
     .initial = "3",
     .most = 1000000,
     .help = "trigger on a step this many times as long as most of the last 32 of its kind; "
             "0: never"},
    {.name = "flight.span_ms",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(trigger_settings, span_ms),
     .most = 1000000000,
     .help = "trigger on a span that takes longer than this; 0: never"},
    {.name = "flight.span_factor",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(trigger_settings, span_factor),
     .most = 1000000,
     .help = "trigger on a span this many times as long as most of the last 32 of its name; "
             "0: never"},
    {0},
};

/* When a step, or a span, is slow. */
typedef struct rule {
    _Atomic uint64_t limit_ns;
    _Atomic double factor;
    gprof_peer_table peers;
} rule;

typedef struct open_span {
    _Atomic uint64_t id; /* 0 while the place is free */
    _Atomic uint64_t ticks;
    _Atomic uint64_t hash;
    _Atomic uint64_t name[SPAN_NAME_WORDS]; /* its beginning, for the trigger's reason */
} open_span;

static rule steps;
static rule spans;
static open_span open_spans[SPAN_PLACES];

/* What threads with no step of their own have launched for another's. The next step to end has it.
 */
static struct {
    _Atomic uint64_t kernels[GPROF_NAME_SET_WORDS];
    _Atomic uint64_t launches;
    _Atomic uint64_t items;
} lent;

static bool compares(const rule *by)
{
    return gprof_flight_is_on() && GPROF_LOAD(by->factor) > 0;
}

static bool applies(const rule *by)
{
    return compares(by) || (gprof_flight_is_on() && GPROF_LOAD(by->limit_ns) != 0);
}

/* Says in `why` how the duration breaks the rule, if it does. */
static bool is_slow(rule *by, gprof_peer_kind kind, uint64_t ns, char *why, size_t size)
{
    const uint64_t limit_ns = GPROF_LOAD(by->limit_ns);
    const uint64_t usual_ns =
        compares(by) ? gprof_peers_judge(&by->peers, &kind, ns, GPROF_LOAD(by->factor)) : 0;
    if (usual_ns == 0 && (limit_ns == 0 || ns <= limit_ns)) {
        return false;
    }
    snprintf(why, size, "took %" PRIu64 " us, against %s %" PRIu64 " us", ns / GPROF_US,
             usual_ns != 0 ? "a usual" : "a limit of",
             (usual_ns != 0 ? usual_ns : limit_ns) / GPROF_US);
    return true;
}

void gprof_triggers_step_begins(gprof_thread *thread)
{
    thread->is_watched = compares(&steps) && thread->step_kind == 0;
    if (thread->is_watched) {
        thread->step_traits = (gprof_step_traits){0};
    }
}

/* Counts that lie between the same two powers of four are alike. */
static uint64_t magnitude(uint64_t count)
{
    return count == 0 ? 0 : (uint64_t)(65 - __builtin_clzll(count)) / 2;
}

/* A kind that the host declared rules, whatever the step did. */
static gprof_peer_kind kind_of_step(const gprof_thread *thread)
{
    gprof_step_traits traits = thread->step_traits;
    if (GPROF_LOAD(lent.launches) != 0) {
        for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
            traits.kernels.words[i] |= atomic_exchange(&lent.kernels[i], 0);
        }
        traits.launches += atomic_exchange(&lent.launches, 0);
        traits.items += atomic_exchange(&lent.items, 0);
    }
    if (thread->step_kind != 0) {
        return (gprof_peer_kind){.work = thread->step_kind};
    }
    const uint64_t work[] = {gprof_hash(&traits.kernels, sizeof traits.kernels, 0),
                             magnitude(traits.launches), magnitude(traits.items)};
    return (gprof_peer_kind){gprof_hash(work, sizeof work, 0), traits.ranges};
}

void gprof_triggers_step_ended(gprof_thread *thread, uint64_t step, uint64_t end_ticks)
{
    thread->is_watched = false;
    if (!applies(&steps)) {
        return;
    }
    GPROF_KEEP_ERRNO;
    char why[96];
    const uint64_t ns = gprof_ticks_between_ns(thread->step_ticks, end_ticks);
    if (is_slow(&steps, kind_of_step(thread), ns, why, sizeof why)) {
        char reason[128];
        snprintf(reason, sizeof reason, "step %" PRIu64 " %s", step, why);
        gprof_flight_trigger_in(thread, step, reason);
    }
}

static open_span *span_place(uint64_t id, size_t way)
{
    return &open_spans[(id + way) % SPAN_PLACES];
}

void gprof_triggers_span_begins(uint64_t id, const char *name, size_t length)
{
    if (!applies(&spans)) {
        return;
    }
    uint64_t words[SPAN_NAME_WORDS] = {0};
    memcpy(words, name, gprof_text_length(name, sizeof words - 1));
    open_span *place = NULL;
    uint64_t oldest = 0;
    do {
        oldest = UINT64_MAX;
        for (size_t way = 0; way < SPAN_WAYS && oldest != 0; way++) {
            const uint64_t other = GPROF_LOAD(span_place(id, way)->id);
            if (way == 0 || other < oldest) {
                oldest = other;
                place = span_place(id, way);
            }
        }
    } while (!atomic_compare_exchange_strong(&place->id, &oldest, id));
    for (size_t i = 0; i < SPAN_NAME_WORDS; i++) {
        GPROF_STORE(place->name[i], words[i]);
    }
    GPROF_STORE(place->hash, gprof_hash(name, length, 0));
    GPROF_STORE(place->ticks, gprof_ticks());
}

static void end_span(gprof_thread *thread, open_span *place, uint64_t id)
{
    GPROF_KEEP_ERRNO;
    const uint64_t ns = gprof_ticks_between_ns(GPROF_LOAD(place->ticks), gprof_ticks());
    const gprof_peer_kind kind = {.work = GPROF_LOAD(place->hash)};
    uint64_t words[SPAN_NAME_WORDS];
    for (size_t i = 0; i < SPAN_NAME_WORDS; i++) {
        words[i] = GPROF_LOAD(place->name[i]);
    }
    char why[96];
    if (atomic_compare_exchange_strong(&place->id, &id, 0) &&
        is_slow(&spans, kind, ns, why, sizeof why)) {
        char reason[160];
        snprintf(reason, sizeof reason, "span \"%.*s\" %s", (int)sizeof words, (const char *)words,
                 why);
        gprof_flight_trigger_in(thread, GPROF_NO_STEP, reason);
    }
}

void gprof_triggers_span_ended(gprof_thread *thread, uint64_t id)
{
    for (size_t way = 0; way < SPAN_WAYS && applies(&spans); way++) {
        if (GPROF_LOAD(span_place(id, way)->id) == id) {
            end_span(thread, span_place(id, way), id);
            return;
        }
    }
}

void gprof_trigger(const char *reason)
{
    gprof_flight_trigger(reason);
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    /* What a backend reports late was launched in some earlier step. */
    if (command->kind != GPROF_RECORD_KERNEL || command->origin || !compares(&steps)) {
        return;
    }
    uint64_t items = command->shape ? 1 : 0;
    for (size_t i = 0; items != 0 && i < GPROF_MIN(command->shape->dimensions, 3); i++) {
        items *= command->shape->global[i];
    }
    if (GPROF_LOAD(thread->own_step) != GPROF_NO_STEP) {
        gprof_name_set_add(&thread->step_traits.kernels, command->command);
        thread->step_traits.launches++;
        thread->step_traits.items += items;
    } else if (gprof_thread_step(thread) != GPROF_NO_STEP) {
        const unsigned bit = gprof_name_set_bit(command->command);
        lent.kernels[bit / 64] |= UINT64_C(1) << bit % 64;
        lent.launches++;
        lent.items += items;
    }
}

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    (void)thread;
    gprof_flight_trigger(gprof_tables_text(&gprof_registry, fault->name));
}

static bool is_on(uint32_t *needs)
{
    *needs = 0;
    return gprof_flight_is_on();
}

static void set_rule(rule *by, double limit_ms, double factor)
{
    by->limit_ns = (uint64_t)(limit_ms * (double)GPROF_MS);
    by->factor = factor;
    gprof_peers_clear(&by->peers);
}

static void apply(const void *data)
{
    const trigger_settings *settings = data;
    set_rule(&steps, settings->step_ms, settings->step_factor);
    set_rule(&spans, settings->span_ms, settings->span_factor);
}

static const gprof_config_section section = {
    .keys = keys, .size = sizeof(trigger_settings), .apply = apply};
static const gprof_listener listener = {
    .is_on = is_on, .on_submitted = on_submitted, .on_fault = on_fault};

const gprof_module gprof_triggers_module = {
    .name = "triggers", .config = &section, .listener = &listener};

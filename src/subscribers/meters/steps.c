/* A kind that the host declared rules. Other steps are of one kind if they launch the same kernels,
 * and such a kind is named after a kernel that set it apart from the kinds before it. */
#include "subscribers/meters/steps.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/record/recent_commands.h"

#include <stdio.h>
#include <string.h>

#define STEP_SLOTS 1024
#define KINDS (GPROF_STEP_METERS - 1)

/* Once there are so many kinds, a step that is much like one of them joins it. */
#define EXACT_KINDS 8

typedef struct step_kind {
    gprof_entry declared; /* its name, or 0 */
    gprof_name_set kernels;
} step_kind;

gprof_meter gprof_step_meters[GPROF_STEP_METERS];

static gprof_metered_step steps[STEP_SLOTS]; /* by their threads' indexes */
static _Atomic uint32_t openers[STEP_SLOTS]; /* by step number: the slot of the last to begin it */
static _Atomic uint64_t known_kernels[GPROF_NAME_SET_WORDS];
static step_kind kinds[KINDS];
static _Atomic uint32_t kind_count;
static _Atomic bool is_adding;

void gprof_metered_step_open(const gprof_thread *thread, uint64_t number)
{
    gprof_metered_step *step = &steps[thread->index % STEP_SLOTS];
    GPROF_STORE(step->turn, 0);
    GPROF_STORE(step->commands, 0);
    for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
        GPROF_STORE(step->kernels[i], 0);
    }
    GPROF_STORE(step->first_kernel, 0);
    GPROF_STORE(step->new_kernel, 0);
    GPROF_STORE(step->number, number + 1);
    GPROF_STORE(openers[number % STEP_SLOTS], thread->index % STEP_SLOTS);
}

gprof_metered_step *gprof_metered_step_find(const gprof_thread *thread, uint64_t number)
{
    if (number == GPROF_NO_STEP) {
        return NULL;
    }
    gprof_metered_step *step = GPROF_LOAD(thread->own_step) == number
                                   ? &steps[thread->index % STEP_SLOTS]
                                   : &steps[GPROF_LOAD(openers[number % STEP_SLOTS])];
    return GPROF_LOAD(step->number) == number + 1 ? step : NULL;
}

void gprof_metered_step_launch(gprof_metered_step *step, gprof_entry command)
{
    const unsigned place = gprof_name_set_bit(command);
    const uint64_t bit = UINT64_C(1) << place % 64;
    if (GPROF_LOAD(step->kernels[place / 64]) & bit) {
        return;
    }
    atomic_fetch_or_explicit(&step->kernels[place / 64], bit, memory_order_relaxed);
    if (GPROF_LOAD(step->first_kernel) == 0) {
        step->first_kernel = command;
    }
    if (GPROF_LOAD(step->new_kernel) == 0 && !(GPROF_LOAD(known_kernels[place / 64]) & bit)) {
        step->new_kernel = command;
    }
}

void gprof_command_name(gprof_entry command, char *name, size_t capacity)
{
    if (gprof_command_is_recent(command)) {
        gprof_recent_command recent;
        gprof_text_copy(name, capacity,
                        gprof_recent_command_read(command, &recent) ? recent.name : NULL);
        return;
    }
    const gprof_command_entry *entry =
        gprof_tables_find(&gprof_registry, command, GPROF_ENTRY_COMMAND, sizeof *entry, NULL);
    gprof_text_copy(name, capacity, entry ? gprof_tables_text(&gprof_registry, entry->name) : NULL);
}

/* Gives KINDS if there is none. */
static uint32_t find_kind(const step_kind *set)
{
    const uint32_t count = kind_count;
    uint32_t nearest = KINDS;
    double most = count < EXACT_KINDS ? 1 : GPROF_ALIKE;
    for (uint32_t kind = 0; kind < count; kind++) {
        const double share = gprof_name_set_likeness(&set->kernels, &kinds[kind].kernels);
        if (set->declared == kinds[kind].declared && share >= most) {
            most = share;
            nearest = kind;
        }
    }
    return nearest;
}

static void name_kind(uint32_t kind, const gprof_metered_step *step)
{
    char *text = gprof_step_meters[kind].name;
    const size_t room = GPROF_METER_NAME_BYTES - 16;
    if (kinds[kind].declared != 0) {
        gprof_text_copy(text, room, gprof_tables_text(&gprof_registry, kinds[kind].declared));
    } else {
        const gprof_entry kernel = step->new_kernel ? step->new_kernel : step->first_kernel;
        gprof_command_name(kernel, text, room);
        if (*text == '\0') {
            gprof_text_copy(text, room, kernel ? "(unknown)" : "(no launches)");
        }
    }
    for (uint32_t other = 0; other < kind; other++) {
        if (strcmp(text, gprof_step_meters[other].name) == 0) {
            snprintf(text + strlen(text), 16, " (%u)", kind + 1);
            break;
        }
    }
    gprof_step_meters[kind].is_named = true;
}

/* A thread that finds another adding a kind does not wait: its one step counts as "other". */
static GPROF_COLD uint32_t add_kind(const step_kind *set, const gprof_metered_step *step)
{
    if (atomic_exchange(&is_adding, true)) {
        return KINDS;
    }
    GPROF_KEEP_ERRNO;
    uint32_t kind = find_kind(set);
    if (kind == KINDS && kind_count < KINDS) {
        kind = kind_count;
        kinds[kind] = *set;
        name_kind(kind, step);
        for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
            known_kernels[i] |= set->kernels.words[i];
        }
        kind_count++;
    }
    is_adding = false;
    return kind;
}

void gprof_metered_step_close(const gprof_thread *thread, uint64_t now_ticks)
{
    gprof_meters_note_work();
    const gprof_metered_step *step = gprof_metered_step_find(thread, GPROF_LOAD(thread->own_step));
    uint32_t kind = KINDS;
    if (step || thread->step_kind != 0) {
        step_kind set = {.declared = thread->step_kind};
        for (size_t i = 0; set.declared == 0 && i < GPROF_NAME_SET_WORDS; i++) {
            set.kernels.words[i] = GPROF_LOAD(step->kernels[i]);
        }
        kind = find_kind(&set);
        kind = kind == KINDS && kind_count < KINDS ? add_kind(&set, step) : kind;
    }
    gprof_meter_add(&gprof_step_meters[kind],
                    gprof_ticks_between_ns(thread->step_ticks, now_ticks));
}

void gprof_step_meters_forked(void)
{
    memset(gprof_step_meters, 0, sizeof gprof_step_meters);
    memset((void *)known_kernels, 0, sizeof known_kernels);
    kind_count = 0;
    is_adding = false;
}

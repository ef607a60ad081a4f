#include "backends/cuda/commands/activity.h"

#include "backends/cuda/objects/graph.h"
#include "core/record/note.h"

#include <stdlib.h>

/* Past these 64 MiB CUPTI is given no buffer, and drops its records. */
#define BUFFER_BYTES (256 * GPROF_KIB)
#define BUFFER_LIMIT 256

#define BUFFERS_TO_HURRY 16

/* Records go off only after so many commands that need none, in case another thread's do. */
#define PASSED_TO_STOP 16
#define PASSED_TO_RETRY 512

#define SWITCH_PATIENCE_NS GPROF_SECOND

/* For other threads to leave their calls. Those that make new ones wait meanwhile. */
#define PASS_PATIENCE_NS (100 * GPROF_US)
#define REST_PATIENCE_NS (2 * GPROF_MS)
#define START_PATIENCE_NS (100 * GPROF_MS)

typedef enum slot_state {
    UNUSED,
    RESERVED,
    LENT,
    RETURNED
} slot_state;

typedef struct slot {
    _Atomic slot_state state;
    _Atomic uint64_t serial; /* of its loan; 0 while it is unused */
    uint8_t *_Atomic bytes;
    size_t used;
} slot;

/* What CUPTI has done to the host's graphs since it was last finalized. */
typedef enum graph_state {
    UNTOUCHED,
    TRACED, /* one has been replayed with the records on */
    LEFT    /* and the host has had the chance to replay it with them off */
} graph_state;

static const uint32_t kinds[] = {GPROF_CUPTI_KERNEL, GPROF_CUPTI_COPY, GPROF_CUPTI_FILL,
                                 GPROF_CUPTI_PEER_COPY};

static slot slots[BUFFER_LIMIT];
static _Atomic uint64_t last_serial;
static _Atomic uint32_t returned_count;
static void (*_Atomic when_full)(void);

static gprof_claim switch_claim;
static _Atomic bool is_open;
static _Atomic bool is_on;
static _Atomic bool has_passed;
static _Atomic int32_t passed_count;
static _Atomic graph_state graphs;

static void lend(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    GPROF_KEEP_ERRNO;
    *buffer = NULL;
    *size = *record_limit = 0;
    for (slot *place = slots; place < slots + BUFFER_LIMIT; place++) {
        if (place->state == UNUSED &&
            atomic_compare_exchange_strong(&place->state, &(slot_state){UNUSED}, RESERVED)) {
            *buffer = place->bytes ? place->bytes : malloc(BUFFER_BYTES);
            place->bytes = *buffer;
            *size = *buffer ? BUFFER_BYTES : 0;
            place->serial = *buffer ? ++last_serial : 0;
            place->state = *buffer ? LENT : UNUSED;
            return;
        }
    }
}

/* CUPTI's own thread calls this while others wait for it, so the records are read elsewhere. */
static void take_back(gprof_cu_handle context, uint32_t stream, uint8_t *buffer, size_t size,
                      size_t used)
{
    (void)context;
    (void)stream;
    (void)size;
    for (slot *place = slots; buffer && place < slots + BUFFER_LIMIT; place++) {
        if (place->bytes == buffer) {
            place->used = used;
            place->state = RETURNED;
            if (++returned_count == BUFFERS_TO_HURRY && is_open) {
                when_full();
            }
            return;
        }
    }
}

static void lend_v2(uint8_t **buffer, size_t *size, size_t *record_limit, void *details)
{
    (void)details;
    lend(buffer, size, record_limit);
}

static void take_back_v2(uint8_t *buffer, size_t size, size_t used, void *details)
{
    (void)details;
    take_back(NULL, 0, buffer, size, used);
}

int gprof_cu_activity_open(void (*full)(void))
{
    when_full = full;
    has_passed = false;
    gprof_cu_door_renew();
    const int result = gprof_cupti.is_shared
                           ? GPROF_CUPTI(cuptiActivityRegisterCallbacks_v2, gprof_cupti.subscriber,
                                         lend_v2, take_back_v2)
                           : GPROF_CUPTI(cuptiActivityRegisterCallbacks, lend, take_back);
    is_open = result == 0;
    return result;
}

static int switch_kind(uint32_t kind, bool on)
{
    if (gprof_cupti.is_shared) {
        return on ? GPROF_CUPTI(cuptiActivityEnable_v2, gprof_cupti.subscriber, kind, NULL)
                  : GPROF_CUPTI(cuptiActivityDisable_v2, gprof_cupti.subscriber, kind, NULL);
    }
    return on ? GPROF_CUPTI(cuptiActivityEnable, kind) : GPROF_CUPTI(cuptiActivityDisable, kind);
}

static int switch_kinds(bool on)
{
    int result = 0;
    for (size_t i = 0; i < GPROF_COUNT(kinds) && (result == 0 || !on); i++) {
        result = switch_kind(kinds[i], on);
    }
    return result;
}

/* The command must be timed, so this goes ahead even if another thread stays behind the door. */
static int switch_on(void)
{
    gprof_cu_door_shut(false, START_PATIENCE_NS);
    const int result = switch_kinds(true);
    gprof_cu_door_open();
    return result;
}

static GPROF_COLD bool turn_on(void)
{
    if (!is_open || !gprof_claim_take(&switch_claim, SWITCH_PATIENCE_NS)) {
        return false;
    }
    const int result = is_on || !is_open ? 0 : switch_on();
    if (result != 0) {
        is_open = false;
        switch_kinds(false);
        gprof_note_gap("cuda_untimed", "CUPTI will not time this device's work: %s",
                       gprof_cupti_error_name(result));
    }
    is_on = is_open;
    gprof_claim_give_back(&switch_claim);
    return is_on;
}

static GPROF_COLD bool turn_off(uint64_t patience_ns)
{
    if (!gprof_claim_take(&switch_claim, 0)) {
        return false;
    }
    if (is_on && gprof_cu_door_shut(true, patience_ns)) {
        is_on = false;
        switch_kinds(false);
    }
    gprof_cu_door_open();
    const bool is_off = !is_on;
    gprof_claim_give_back(&switch_claim);
    return is_off;
}

bool gprof_cu_activity_rest(void)
{
    return turn_off(REST_PATIENCE_NS);
}

void gprof_cu_activity_close(void)
{
    is_open = false;
    const uint64_t deadline = gprof_now_ns() + SWITCH_PATIENCE_NS;
    while (!gprof_cu_activity_rest()) {
        if (gprof_now_ns() >= deadline) {
            is_on = false;
            switch_kinds(false);
            return;
        }
        gprof_nap(REST_PATIENCE_NS);
    }
}

/* Another thread may turn them off again while this one is outside. */
static GPROF_COLD bool step_out_to_turn_on(gprof_cu_entrant who)
{
    bool may_go_on = true;
    while (may_go_on && !is_on) {
        gprof_cu_door_leave(who);
        may_go_on = turn_on();
        gprof_cu_door_enter(who);
    }
    return is_on;
}

static GPROF_COLD void step_out_to_turn_off(gprof_cu_entrant who)
{
    gprof_cu_door_leave(who);
    if (turn_off(PASS_PATIENCE_NS)) {
        gprof_cu_activity_leave_graphs();
    } else {
        passed_count = -PASSED_TO_RETRY;
    }
    gprof_cu_door_enter(who);
}

bool gprof_cu_activity_begin(gprof_cu_entrant who)
{
    GPROF_STORE(passed_count, 0);
    return GPROF_LIKELY(is_on) || step_out_to_turn_on(who);
}

void gprof_cu_activity_pass(gprof_cu_entrant who, uint32_t count)
{
    if (GPROF_UNLIKELY(!GPROF_LOAD(has_passed))) {
        has_passed = true;
    }
    /* A conditional node's records are made as it runs, and are lost if they are off by then. */
    if (GPROF_UNLIKELY(GPROF_LOAD(is_on)) && !GPROF_LOAD(gprof_cu_graphs_have_conditions) &&
        atomic_fetch_add(&passed_count, (int32_t)count) + (int32_t)count >= PASSED_TO_STOP) {
        step_out_to_turn_off(who);
    }
}

void gprof_cu_activity_has_replayed(void)
{
    if (GPROF_UNLIKELY(GPROF_LOAD(graphs) == UNTOUCHED) && is_on) {
        atomic_compare_exchange_strong(&graphs, &(graph_state){UNTOUCHED}, TRACED);
    }
}

void gprof_cu_activity_leave_graphs(void)
{
    atomic_compare_exchange_strong(&graphs, &(graph_state){TRACED}, LEFT);
}

bool gprof_cu_activity_finalize(void)
{
    if (graphs == LEFT) {
        return false;
    }
    gprof_assert_unlocked();
    gprof_cupti.cuptiFinalize();
    graphs = UNTOUCHED;
    return true;
}

bool gprof_cu_activity_has_passed(void)
{
    return has_passed;
}

uint64_t gprof_cu_activity_flush(bool is_forced)
{
    GPROF_CUPTI(cuptiActivityFlushAll, is_forced ? GPROF_CUPTI_FLUSH_FORCED : 0);
    return last_serial + 1;
}

/* The one that was lent first, so that a replay's records keep their order. */
static slot *oldest(bool must_be_returned)
{
    slot *found = NULL;
    for (slot *place = slots; place < slots + BUFFER_LIMIT; place++) {
        const bool counts = must_be_returned ? place->state == RETURNED : place->serial != 0;
        found = counts && (!found || place->serial < found->serial) ? place : found;
    }
    return found;
}

uint64_t gprof_cu_activity_read(void (*take)(const gprof_cupti_record *record, void *context),
                                void *context)
{
    const uint64_t latest = last_serial + 1;
    returned_count = 0;
    for (slot *place; (place = oldest(true)) && place->serial < latest;) {
        for (gprof_cupti_record *record = NULL;
             GPROF_CUPTI_EITHER(cuptiActivityGetNextRecord, place->bytes, place->used, &record) ==
             0;) {
            take(record, context);
        }
        place->serial = 0;
        place->state = UNUSED;
    }
    const slot *unread = oldest(false);
    return unread ? GPROF_MIN(unread->serial, latest) : latest;
}

uint64_t gprof_cu_activity_dropped(void)
{
    size_t count = 0;
    return GPROF_CUPTI_EITHER(cuptiActivityGetNumDroppedRecords, NULL, 0, &count) == 0 ? count : 0;
}

void gprof_cu_activity_trim(void)
{
    for (slot *place = slots; place < slots + BUFFER_LIMIT; place++) {
        if (atomic_compare_exchange_strong(&place->state, &(slot_state){UNUSED}, RESERVED)) {
            free(atomic_exchange(&place->bytes, NULL));
            place->state = UNUSED;
        }
    }
}

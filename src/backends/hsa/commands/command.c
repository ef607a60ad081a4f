/* Lanes, and the pool of commands with their signals. */
#include "backends/hsa/commands/command.h"

#include "core/base/lock.h"
#include "core/record/note.h"

#include <stdlib.h>
#include <utlist.h>

/* The driver has 4096 interrupts for the whole process. Past this share, signals are polled. */
#define INTERRUPT_LIMIT 1024

/* How far finished commands may pile up before a submitter harvests them itself. */
#define BACKLOG 256

/* Signals last until the runtime shuts down. Their alarms last for good, since ROCr may call a
 * handler even after that. */
static gprof_hsa_command *reserve[2];
static _Atomic bool alarms[INTERRUPT_LIMIT];
static _Atomic uint32_t alarm_count;

gprof_hsa_lane *gprof_hsa_lane_new(gprof_hsa_agent *agent, uint32_t capacity, bool is_copies)
{
    gprof_hsa_lane *lane = calloc(1, sizeof *lane);
    if (lane) {
        lane->id = gprof_new_object_id();
        lane->agent = agent;
        lane->capacity = capacity;
        lane->is_copies = is_copies;
    }
    return lane;
}

void gprof_hsa_lane_close(gprof_hsa_lane *lane)
{
    if (lane->listed) {
        lane->closed = true;
        gprof_hsa_harvest();
    } else {
        gprof_hsa_lane_free(lane);
    }
}

void gprof_hsa_lane_forget_ring(gprof_hsa_lane *lane)
{
    if (lane->ring) {
        gprof_hsa_harvest();
        lane->ring = NULL;
        gprof_hsa_harvest(); /* so that no round that saw the ring is still running */
    }
}

static void keep_in_reserve(gprof_hsa_command *list)
{
    for (gprof_hsa_command *command = list, *next; command; command = next) {
        next = command->next;
        LL_PREPEND(reserve[command->alarm != NULL], command);
    }
}

void gprof_hsa_lane_free(gprof_hsa_lane *lane)
{
    gprof_lock(GPROF_LOCK_HSA);
    keep_in_reserve(lane->inbox);
    keep_in_reserve(lane->pending);
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        keep_in_reserve(lane->spare[interrupts]);
        keep_in_reserve(lane->returned[interrupts]);
    }
    gprof_unlock(GPROF_LOCK_HSA);
    free(lane);
}

void gprof_hsa_commands_close(void)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        while (reserve[interrupts]) {
            gprof_hsa_command *command = reserve[interrupts];
            reserve[interrupts] = command->next;
            gprof_hsa_driver.hsa_signal_destroy(command->signal);
            free(command);
        }
    }
    alarm_count = 0;
}

static gprof_hsa_command *pop(gprof_hsa_command **list)
{
    gprof_hsa_command *command = *list;
    if (command) {
        *list = command->next;
    }
    return command;
}

static gprof_hsa_command *reuse(gprof_hsa_lane *lane, bool interrupts)
{
    /* ROCr lets one thread at a time into a queue, but any number may copy. */
    if (lane->is_copies) {
        gprof_lock(GPROF_LOCK_HSA);
    }
    if (!lane->spare[interrupts]) {
        lane->spare[interrupts] = atomic_exchange(&lane->returned[interrupts], NULL);
    }
    gprof_hsa_command *command = pop(&lane->spare[interrupts]);
    if (lane->is_copies) {
        gprof_unlock(GPROF_LOCK_HSA);
    }
    return command;
}

static gprof_hsa_command *make(bool interrupts)
{
    gprof_lock(GPROF_LOCK_HSA);
    gprof_hsa_command *command = pop(&reserve[interrupts]);
    gprof_unlock(GPROF_LOCK_HSA);
    if (command || (interrupts && alarm_count >= INTERRUPT_LIMIT)) {
        return command;
    }
    const uint32_t alarm = interrupts ? alarm_count++ : 0;
    if (alarm >= INTERRUPT_LIMIT) {
        return NULL;
    }
    command = malloc(sizeof *command);
    const uint64_t attributes = interrupts ? 0 : HSA_AMD_SIGNAL_AMD_GPU_ONLY;
    if (!command || gprof_hsa_driver.hsa_amd_signal_create(
                        1, 0, NULL, attributes, &command->signal) != HSA_STATUS_SUCCESS) {
        free(command);
        return NULL;
    }
    command->alarm = interrupts ? &alarms[alarm] : NULL;
    if (interrupts) {
        alarms[alarm] = false;
    }
    return command;
}

static gprof_hsa_command *obtain(gprof_hsa_lane *lane, bool interrupts)
{
    const uint32_t in_flight = GPROF_LOAD(lane->in_flight);
    if (GPROF_UNLIKELY(in_flight >= lane->capacity + BACKLOG && in_flight % BACKLOG == 0)) {
        gprof_hsa_harvest();
    }
    gprof_hsa_command *command = reuse(lane, interrupts);
    return GPROF_LIKELY(command) ? command : make(interrupts);
}

gprof_hsa_command *gprof_hsa_command_take(gprof_hsa_lane *lane, gprof_hsa_signal *hosts)
{
    /* Only a signal that the host may be waiting for is worth an interrupt. */
    gprof_hsa_command *command = NULL;
    if (gprof_hsa_harvest_prepare()) {
        command = hosts ? obtain(lane, true) : NULL;
        command = command ? command : obtain(lane, false);
    }
    if (!command) {
        gprof_note_gap("hsa_resources",
                       "Memory, signals or threads ran out, so some HSA work went unrecorded.");
        return NULL;
    }
    *command = (gprof_hsa_command){.signal = command->signal,
                                   .alarm = command->alarm,
                                   .host_signal = {hosts ? hosts->handle.handle : 0},
                                   .host_signal_id = hosts ? hosts->id : 0};
    amd_signal_t *raw = gprof_hsa_raw(command->signal);
    raw->start_ts = raw->end_ts = 0;
    __atomic_store_n(&raw->value, 1, __ATOMIC_RELEASE);
    if (hosts) {
        GPROF_STORE(hosts->queue, lane->id);
        hosts->stand_in = command->signal.handle;
    }
    return command;
}

void gprof_hsa_command_submit(gprof_thread *thread, gprof_hsa_lane *lane,
                              gprof_hsa_command *command, gprof_command_event *event)
{
    event->ticks = gprof_ticks();
    event->correlation = command->correlation = gprof_new_correlation(thread);
    event->sequence = command->sequence = ++lane->numbered;
    event->queue = lane->id;
    event->device = lane->agent->device;
    event->can_time &= (gprof_needs() & GPROF_NEED_TIMING) != 0;
    gprof_emit_submit(thread, event);

    command->entry = event->command;
    command->bytes = event->bytes;
    command->timed = event->can_time && event->wants_timing;
    command->submitted_ns = command->timed ? gprof_now_ns() : 0;
}

void gprof_hsa_command_return(gprof_hsa_lane *lane, gprof_hsa_command *command)
{
    if (command->host_signal.handle != 0) {
        lane->forwarding--;
    }
    lane->in_flight--;
    GPROF_HSA_PUSH(lane->returned[command->alarm != NULL], command);
}

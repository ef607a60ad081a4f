#include "sinks/timeline/arrows.h"

#define LOOSE_ENDS_MAX 16384

typedef struct loose_end {
    gprof_map_link link;
    uint64_t correlation;
    uint64_t time_ns;
    uint32_t tid;
    bool is_call;
} loose_end;

static void give_up(gprof_arrows *arrows, const loose_end *end)
{
    if (end->is_call) {
        arrows->forgotten_ns = GPROF_MAX(arrows->forgotten_ns, end->time_ns);
    } else if (end->time_ns > arrows->forgotten_ns) {
        arrows->no_call(arrows->user, end->correlation, end->tid, end->time_ns);
    }
}

static void add(gprof_arrows *arrows, loose_end end)
{
    loose_end *kept = GPROF_MAP_FIND(&arrows->loose, end.correlation);
    if (kept) {
        if (kept->is_call != end.is_call) {
            gprof_map_remove(&arrows->loose, kept);
            free(kept);
        }
        return;
    }
    if (gprof_map_count(&arrows->loose) >= LOOSE_ENDS_MAX) {
        kept = gprof_map_oldest(&arrows->loose);
        gprof_map_remove(&arrows->loose, kept);
        give_up(arrows, kept);
    } else {
        kept = malloc(sizeof *kept);
    }
    if (kept) {
        *kept = end;
    }
    if (!kept || !GPROF_MAP_ADD(&arrows->loose, kept, correlation)) {
        give_up(arrows, &end);
        free(kept);
    }
}

void gprof_arrows_add_call(gprof_arrows *arrows, const gprof_record *call)
{
    add(arrows,
        (loose_end){.correlation = call->correlation, .time_ns = call->end_ns, .is_call = true});
}

void gprof_arrows_add_command(gprof_arrows *arrows, const gprof_record *command)
{
    /* Viewers drop an arrow whose head they meet first, as they may when the times are equal. */
    const uint64_t tail_ns = GPROF_MIN(command->command.enqueue_ns, command->start_ns - 1);
    add(arrows,
        (loose_end){.correlation = command->correlation, .time_ns = tail_ns, .tid = command->tid});
}

void gprof_arrows_finish(gprof_arrows *arrows)
{
    GPROF_MAP_EACH (const loose_end, each, &arrows->loose) {
        if (!each->is_call) {
            give_up(arrows, each);
        }
    }
    gprof_map_clear(&arrows->loose, free);
    arrows->forgotten_ns = 0;
}

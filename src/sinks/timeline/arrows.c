#include "sinks/timeline/arrows.h"

#include "core/base/hash.h"

#define LOOSE_ENDS_MAX 16384

typedef struct gprof_loose_end {
    uint64_t correlation;
    uint64_t time_ns;
    uint32_t tid;
    bool is_call;
    UT_hash_handle hh;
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
    loose_end *kept = NULL;
    HASH_FIND(hh, arrows->loose, &end.correlation, sizeof end.correlation, kept);
    if (kept) {
        if (kept->is_call != end.is_call) {
            HASH_DEL(arrows->loose, kept);
            free(kept);
        }
        return;
    }
    if (HASH_COUNT(arrows->loose) >= LOOSE_ENDS_MAX) {
        kept = arrows->loose;
        HASH_DEL(arrows->loose, kept);
        give_up(arrows, kept);
    } else {
        kept = malloc(sizeof *kept);
    }
    if (kept) {
        *kept = end;
        HASH_ADD(hh, arrows->loose, correlation, sizeof kept->correlation, kept);
    }
    if (!kept || !kept->hh.tbl) {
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
    for (const loose_end *each = arrows->loose; each; each = each->hh.next) {
        if (!each->is_call) {
            give_up(arrows, each);
        }
    }
    GPROF_HASH_RELEASE(arrows->loose, free);
    arrows->forgotten_ns = 0;
}

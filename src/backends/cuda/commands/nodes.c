#include "backends/cuda/commands/nodes.h"

#include "backends/cuda/commands/harvest.h"
#include "core/base/handle_map.h"
#include "core/record/note.h"

#include <stdlib.h>

typedef struct gprof_cu_clone {
    struct gprof_cu_clone *next;
    gprof_cu_handle node; /* NULL once it has been destroyed */
    uint64_t id;
} gprof_cu_clone;

/* The clones that were destroyed as an executable graph was made, by that graph's handle. */
static gprof_handle_map destroyed_in;

/* The harvest forgets it, once it has reported the replays that were submitted before now. */
static void forget_later(gprof_cu_call *call, uint64_t id)
{
    gprof_cu_pending *entry =
        gprof_cu_can_harvest() ? gprof_pending_take(&gprof_cu_pool, &call->spares) : NULL;
    if (entry) {
        *entry = (gprof_cu_pending){.ended_node = id, .answer = GPROF_CU_ACCEPTED};
        gprof_cu_harvest_push(entry);
        gprof_harvester_notify(&gprof_cu_harvester);
    } else {
        gprof_cu_node_forget(id);
    }
}

static void forget_all(gprof_cu_call *call, gprof_cu_clone *list)
{
    for (gprof_cu_clone *next; list; list = next) {
        next = list->next;
        forget_later(call, list->id);
        free(list);
    }
}

static bool is_instantiating(const gprof_cu_call *call)
{
    return call->function && call->function->role == GPROF_CU_INSTANTIATE;
}

void gprof_cu_node_cloned(gprof_cu_call *call, const gprof_cupti_node *clone)
{
    const uint64_t id = is_instantiating(call) ? gprof_cu_node_noted(clone->node) : 0;
    gprof_cu_clone *kept = id != 0 ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = (gprof_cu_clone){call->clones, clone->node, id};
        call->clones = kept;
    }
}

void gprof_cu_node_ends(gprof_cu_call *call, gprof_cu_handle node)
{
    for (gprof_cu_clone *clone = call->clones; clone && is_instantiating(call);
         clone = clone->next) {
        if (clone->node == node) {
            clone->id = gprof_cu_node_follow(node, clone->id);
            clone->node = NULL;
            return;
        }
    }
    const uint64_t id = gprof_cu_node_noted(node);
    if (id != 0) {
        forget_later(call, id);
    }
}

static uint64_t flags_of_instantiation(const gprof_cu_call *call)
{
    const uint8_t form = call->function->detail;
    return form == 0   ? 0
           : form == 1 ? gprof_cu_word(call, 2)
                       : *(const uint64_t *)gprof_cu_pointer(call, 2);
}

void gprof_cu_instantiated(gprof_cu_call *call, int status)
{
    if (status == 0 && (flags_of_instantiation(call) & GPROF_CU_GRAPH_ON_DEVICE)) {
        gprof_note_gap("cuda_device_graph", "the program has graphs that its kernels may launch. "
                                            "The work of any such launch is missing");
    }
    gprof_cu_clone *destroyed = NULL;
    for (gprof_cu_clone *clone; (clone = call->clones);) {
        call->clones = clone->next;
        if (clone->node) {
            gprof_cu_node_follow(clone->node, clone->id);
            free(clone);
        } else {
            clone->next = destroyed;
            destroyed = clone;
        }
    }
    /* The handle's last graph may have gone unseen, with its context. */
    if (status == 0) {
        gprof_cu_graph_changes(*(const gprof_cu_handle *)gprof_cu_pointer(call, 0));
    }
    void *unwanted = destroyed;
    if (destroyed && status == 0) {
        gprof_handle_map_put(&destroyed_in, *(const uint64_t *)gprof_cu_pointer(call, 0), destroyed,
                             0, &unwanted);
    }
    forget_all(call, unwanted);
}

void gprof_cu_graph_ends(gprof_cu_call *call)
{
    gprof_cu_graph_changes(gprof_cu_pointer(call, 0));
    forget_all(call, gprof_handle_map_remove(&destroyed_in, gprof_cu_word(call, 0)));
}

void gprof_cu_clones_abandon(gprof_cu_call *call)
{
    forget_all(call, call->clones);
    call->clones = NULL;
}

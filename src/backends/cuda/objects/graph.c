#include "backends/cuda/objects/graph.h"

#include "core/base/handle_map.h"
#include "core/record/note.h"
#include "core/record/path.h"

#include <stdlib.h>

#define NOTED_LIMIT (1 << 20)

/* Over all graphs. A graph that finds no room is timed at every replay. */
#define LEARNT_LIMIT (1 << 18)

static gprof_handle_map graphs;
static _Atomic uint32_t learnt_capacity;

_Atomic bool gprof_cu_graphs_have_conditions;

/* By a node's id. A slot's id is the op and the path, and its object is the phase. */
static gprof_handle_map noted;

gprof_cu_graph *gprof_cu_graph_of(gprof_cu_handle handle)
{
    gprof_cu_graph *graph = gprof_handle_map_find(&graphs, (uintptr_t)handle);
    if (GPROF_UNLIKELY(!graph)) {
        uint32_t id = 0;
        if (handle && gprof_cupti.cuptiGetGraphExecId) {
            GPROF_CUPTI(cuptiGetGraphExecId, handle, &id);
        }
        gprof_lock(gprof_cu_lock);
        graph = gprof_handle_map_find(&graphs, (uintptr_t)handle);
        if (!graph && (graph = malloc(sizeof *graph))) {
            *graph = (gprof_cu_graph){.pins = 1, .id = id, .in_bulk = GPROF_BULK_UNKNOWN};
            if (!gprof_handle_map_put(&graphs, (uintptr_t)handle, graph, 0, NULL)) {
                free(graph);
                graph = NULL;
            }
        }
        gprof_unlock(gprof_cu_lock);
    }
    if (graph) {
        graph->pins++;
    }
    return graph;
}

static void forget_learnt(gprof_cu_graph *graph)
{
    learnt_capacity -= graph->learnt.capacity;
    free(graph->learnt.nodes);
    graph->learnt = (gprof_cu_nodes){0};
    graph->teacher = NULL;
}

void gprof_cu_graph_unpin(gprof_cu_graph *graph)
{
    if (graph && --graph->pins == 0) {
        forget_learnt(graph);
        free(graph);
    }
}

void gprof_cu_graph_changes(gprof_cu_handle handle)
{
    if (gprof_handle_map_find(&graphs, (uintptr_t)handle)) {
        gprof_cu_graph_unpin(gprof_handle_map_remove(&graphs, (uintptr_t)handle));
    }
}

static bool make_room(gprof_cu_nodes *list)
{
    const uint32_t more = list->capacity / 2 + 4;
    gprof_cu_node *nodes = learnt_capacity + more <= LEARNT_LIMIT
                               ? reallocarray(list->nodes, list->capacity + more, sizeof *nodes)
                               : NULL;
    if (nodes) {
        learnt_capacity += more;
        list->nodes = nodes;
        list->capacity += more;
    }
    return nodes != NULL;
}

void gprof_cu_graph_learn(gprof_cu_graph *graph, const void *replay, const gprof_cu_node *node,
                          bool is_first)
{
    gprof_cu_nodes *list = &graph->learnt;
    if (is_first && list->count == 0 && !graph->varies) {
        graph->teacher = replay;
    }
    if (graph->teacher != replay) {
        return;
    }
    if (list->count < list->capacity || make_room(list)) {
        list->nodes[list->count++] = *node;
    } else {
        forget_learnt(graph);
    }
}

void gprof_cu_graph_conclude(gprof_cu_graph *graph, const void *replay, uint32_t count)
{
    if (graph->teacher == replay && count == 0) {
        forget_learnt(graph);
    } else if (graph->teacher == replay || (count != 0 && !graph->teacher && graph->learnt.count)) {
        graph->teacher = NULL;
        graph->varies |= count != graph->learnt.count || gprof_cu_graphs_have_conditions;
        graph->in_bulk =
            graph->varies ? GPROF_BULK_UNKNOWN : (uint16_t)GPROF_MIN(count, GPROF_BULK_UNKNOWN - 1);
    }
}

static uint64_t id_of(gprof_cu_handle node)
{
    uint64_t id = 0;
    return node && GPROF_CUPTI(cuptiGetGraphNodeId, node, &id) == 0 ? id : 0;
}

void gprof_cu_node_made(gprof_thread *thread, const gprof_cupti_node *made, bool is_clone)
{
    uint64_t place;
    void *phase;
    if (is_clone) {
        const uint64_t original = id_of(made->original);
        place = gprof_handle_map_id(&noted, original);
        phase = gprof_handle_map_find(&noted, original);
    } else {
        const gprof_entry op = thread->op < GPROF_LOCAL_NAME ? thread->op : 0;
        place = (uint64_t)gprof_thread_path(thread) << 32 | op;
        phase = (void *)(uintptr_t)gprof_thread_phase(thread);
    }
    const uint64_t id = id_of(made->node);
    if (place == 0 && !phase) {
        gprof_cu_node_forget(id);
    } else if (noted.count >= NOTED_LIMIT ||
               !gprof_handle_map_put(&noted, id, phase, place, NULL)) {
        gprof_note_gap("cuda_nodes_unnamed",
                       "the program's graphs have so many nodes that some of their kernels carry "
                       "the op of the replay, not the one under which they were captured");
    }
}

uint64_t gprof_cu_node_noted(gprof_cu_handle node)
{
    const uint64_t id = noted.count != 0 ? id_of(node) : 0;
    return id != 0 && gprof_handle_map_slot(&noted, id) ? id : 0;
}

uint64_t gprof_cu_node_follow(gprof_cu_handle node, uint64_t id)
{
    const uint64_t now = id_of(node);
    if (now != id) {
        gprof_handle_map_put(&noted, now, gprof_handle_map_find(&noted, id),
                             gprof_handle_map_id(&noted, id), NULL);
        gprof_cu_node_forget(id);
    }
    return now;
}

void gprof_cu_node_origin(uint64_t id, gprof_origin *origin)
{
    const uint64_t place = gprof_handle_map_id(&noted, id);
    const uint32_t phase = (uint32_t)(uintptr_t)gprof_handle_map_find(&noted, id);
    if (place != 0) {
        origin->op = (gprof_entry)place;
        origin->path = (gprof_entry)(place >> 32);
    }
    origin->phase = phase != 0 ? phase : origin->phase;
}

void gprof_cu_node_forget(uint64_t id)
{
    if (id != 0 && gprof_handle_map_slot(&noted, id)) {
        gprof_handle_map_remove(&noted, id);
    }
}

/* A graph stays in the map only if a callback that has outlasted the subscription may be using it.
 */
static bool doubt(uint64_t handle, void *object, void *may_free)
{
    (void)handle;
    gprof_cu_graph *graph = object;
    if (*(const bool *)may_free) {
        gprof_cu_graph_unpin(graph);
        return false;
    }
    graph->in_bulk = GPROF_BULK_UNKNOWN;
    graph->varies = false;
    forget_learnt(graph);
    return true;
}

void gprof_cu_graphs_doubt(bool may_free)
{
    gprof_handle_map_sweep(&graphs, doubt, &may_free);
}

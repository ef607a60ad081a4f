/* Graphs. CUPTI reports a replay as one call, and later as a record for each node that ran. So
 * where the host was as it made each node is kept until those records come, and what a graph holds
 * is kept for the replays that are not timed. */
#ifndef GPROF_CUDA_OBJECTS_GRAPH_H
#define GPROF_CUDA_OBJECTS_GRAPH_H

#include "backends/cuda/objects/context.h"

/* A kernel, copy or fill of a graph. */
typedef struct gprof_cu_node {
    uint64_t id;
    uint64_t bytes;
    gprof_entry command;
    uint32_t kind;
    uint32_t direction;
    uint32_t flags;
    gprof_launch_shape shape;
} gprof_cu_node;

/* The nodes that one replay ran. Zero is an empty list. */
typedef struct gprof_cu_nodes {
    gprof_cu_node *nodes;
    uint32_t count;
    uint32_t capacity;
} gprof_cu_nodes;

/* An executable graph, as it is between two changes. */
typedef struct gprof_cu_graph {
    _Atomic uint32_t pins;
    uint32_t id;              /* CUPTI's, which is the upper half of its nodes' ids; or 0 */
    _Atomic uint16_t in_bulk; /* for its replays' events */

    /* The harvest's. */
    gprof_cu_nodes learnt;
    const void *teacher; /* the replay whose records are going into that list */
    bool varies;
} gprof_cu_graph;

/* Gives the graph with a pin, or NULL if memory has run out. */
gprof_cu_graph *gprof_cu_graph_of(gprof_cu_handle handle);
void gprof_cu_graph_unpin(gprof_cu_graph *graph);

/* The host changes or destroys it. */
void gprof_cu_graph_changes(gprof_cu_handle handle);

/* The harvest tells of each node of a timed replay, and then of that replay's end. `count` is how
 * many it told of, or 0 if some may be missing. */
void gprof_cu_graph_learn(gprof_cu_graph *graph, const void *replay, const gprof_cu_node *node,
                          bool is_first);
void gprof_cu_graph_conclude(gprof_cu_graph *graph, const void *replay, uint32_t count);

/* Some graph has nodes that may run any number of times, so no replay tells what the next will run.
 */
extern GPROF_HIDDEN _Atomic bool gprof_cu_graphs_have_conditions;

/* Notes where this thread is, or has the node share that with the one that it is a clone of. */
void gprof_cu_node_made(gprof_thread *thread, const gprof_cupti_node *made, bool is_clone);

/* The node's id if something is noted of it, else 0. */
uint64_t gprof_cu_node_noted(gprof_cu_handle node);

/* Moves what is noted under `id` to the id that the node has now, and returns that. */
uint64_t gprof_cu_node_follow(gprof_cu_handle node, uint64_t id);

/* Gives `origin` the op, path and phase under which the node was made, where it had them. */
void gprof_cu_node_origin(uint64_t id, gprof_origin *origin);

void gprof_cu_node_forget(uint64_t id);

/* Graphs may change unseen while CUPTI is not ours. Their nodes keep their ids, and so their ops.
 */
void gprof_cu_graphs_doubt(bool may_free);

#endif

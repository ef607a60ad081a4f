/* Keeps what is noted of a graph's nodes under the ids that records bear, for as long as those may
 * come. They come late. And as the driver makes an executable graph, it gives the nodes of child
 * graphs new ids without a word, and destroys some nodes whose ids it goes on using. */
#ifndef GPROF_CUDA_COMMANDS_NODES_H
#define GPROF_CUDA_COMMANDS_NODES_H

#include "backends/cuda/call.h"

void gprof_cu_node_cloned(gprof_cu_call *call, const gprof_cupti_node *clone);

/* The node is about to be destroyed. */
void gprof_cu_node_ends(gprof_cu_call *call, gprof_cu_handle node);

void gprof_cu_instantiated(gprof_cu_call *call, int status);

/* For an instantiation whose end was not seen. */
void gprof_cu_clones_abandon(gprof_cu_call *call);

/* Before the driver destroys an executable graph. */
void gprof_cu_graph_ends(gprof_cu_call *call);

#endif

/* The table of live memory, for the files that keep it up. */
#ifndef GPROF_HSA_MEMORY_BLOCKS_H
#define GPROF_HSA_MEMORY_BLOCKS_H

#include "backends/hsa/clients.h"
#include "backends/hsa/memory.h"

/* Each sort of memory has its own calls to end it, and its own keys. */
typedef enum gprof_hsa_sort {
    GPROF_HSA_ALLOCATION, /* by its address */
    GPROF_HSA_LOCKED,     /* by the host's address */
    GPROF_HSA_MANAGED,    /* by its address */
    GPROF_HSA_PHYSICAL,   /* by its handle: counted, but at no address */
    GPROF_HSA_MAPPING,    /* by its address: memory that is counted elsewhere */
    GPROF_HSA_SORT_COUNT
} gprof_hsa_sort;

typedef struct gprof_hsa_block {
    gprof_hsa_range range;
    gprof_hsa_sort sort;
    uint64_t key;
    const char *name; /* NULL if it raises no events */
    gprof_hsa_client client;
    uint64_t physical; /* the handle that a mapping keeps alive, or 0 */

    /* The table fills in the rest. */
    gprof_hsa_route route; /* of HIP's, while allocations are recorded */
    uint32_t references;
    bool is_announced;
    bool is_findable;
    bool is_hosts;                /* in a copy: HIP has said that it handed it out */
    struct gprof_hsa_block *prev; /* among those of its sort */
    struct gprof_hsa_block *next;
} gprof_hsa_block;

/* blocks.c. These raise the events. The runtime counts references to a locked range and to a
 * handle, and so does the table. */
void gprof_hsa_block_add(gprof_hsa_block block);
void gprof_hsa_block_drop(gprof_hsa_sort sort, uint64_t key);
void gprof_hsa_block_announce_kept(const gprof_hsa_block *block);

/* Adds a reference, and gives the block's range. False if there is no such block. */
bool gprof_hsa_block_retain(gprof_hsa_sort sort, uint64_t key, gprof_hsa_range *range);

/* Copies up to `limit` blocks of a sort, and returns how many there are. Where that is more, each
 * call goes on from where the last one ended. */
size_t gprof_hsa_blocks_list(gprof_hsa_sort sort, gprof_hsa_block *copies, size_t limit);

void gprof_hsa_blocks_close(void);

/* managed.c */
void gprof_hsa_managed_hooks(gprof_hsa_table *hooks);

/* Drops managed memory that has been unmapped. Call it before whatever could raise the peak. */
void gprof_hsa_managed_sweep(void);
void gprof_hsa_managed_sweep_all(void);

/* kept.c */
void gprof_hsa_kept_hooks(gprof_hsa_table *hooks);

/* HIP has allocated something that is on record. */
void gprof_hsa_ask_hip_at_exit(void);

#endif

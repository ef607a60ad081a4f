/* What the backend knows of the runtime's agents, signals, queues and executables. */
#ifndef GPROF_HSA_OBJECTS_OBJECT_H
#define GPROF_HSA_OBJECTS_OBJECT_H

#include "backends/hsa/driver.h"
#include "core/base/handle_map.h"

/* From each handle to its id and its record. */
extern GPROF_HIDDEN gprof_handle_map gprof_hsa_signals;
extern GPROF_HIDDEN gprof_handle_map gprof_hsa_queues;
extern GPROF_HIDDEN gprof_handle_map gprof_hsa_executables;

/* Raises an object's event. `name` may be NULL. */
void gprof_hsa_announce(const char *type, const char *name, uint64_t id, uint64_t handle,
                        gprof_entry device, bool destroyed);

/* Visitors with which gprof_handle_map_sweep() empties a map. The second calls free() too. */
bool gprof_hsa_forget_record(uint64_t handle, void *record, void *context);
bool gprof_hsa_free_record(uint64_t handle, void *record, void *context);

/* device.c */

typedef struct gprof_hsa_agent {
    hsa_agent_t handle;
    bool is_cpu;
    gprof_entry device;
    struct gprof_hsa_lane *_Atomic copies;
} gprof_hsa_agent;

/* Between these two, agents and the owners of pools and regions can be found. NULL if unknown. */
void gprof_hsa_agents_open(void);
void gprof_hsa_agents_close(void);
gprof_hsa_agent *gprof_hsa_agent_of(hsa_agent_t handle);
gprof_hsa_agent *gprof_hsa_owner_of(uint64_t pool);
gprof_hsa_agent *gprof_hsa_first_cpu(void);

#endif

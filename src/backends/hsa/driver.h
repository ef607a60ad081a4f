/* ROCr's API table, and our two layers in it:
 *
 *     host → wrapper, while calls are recorded → hook, where there is one → ROCr */
#ifndef GPROF_HSA_DRIVER_H
#define GPROF_HSA_DRIVER_H

#include "backends/hsa/table.h"
#include "core/device/raise.h"

/* It guards the hooks' places and the tables of memory. No launch, transfer or wait takes it. */
extern GPROF_HIDDEN gprof_lock_id gprof_hsa_lock;

/* For our own calls: the functions as they were when ROCr loaded us. NULL where it has none. */
extern GPROF_HIDDEN gprof_hsa_table gprof_hsa_driver;

/* What a hook passes the host's call on to. */
extern GPROF_HIDDEN gprof_hsa_table gprof_hsa_next;

/* Calls go through these. A row may change at any time, as hooks go in and out. */
#define GPROF_HSA_ROW_OF(table, function) \
    (gprof_assert_unlocked(), __atomic_load_n(&(table).function, __ATOMIC_RELAXED))
#define GPROF_HSA_DRIVER(function) GPROF_HSA_ROW_OF(gprof_hsa_driver, function)
#define GPROF_HSA_NEXT(function) GPROF_HSA_ROW_OF(gprof_hsa_next, function)

/* Reads the table's layout, and changes nothing in it. Errors: UNSUPPORTED. */
gprof_status gprof_hsa_runtime_open(void *api_table);

/* Puts in or takes out what `needs` asks for. Hold gprof_hsa_lock for both. */
void gprof_hsa_runtime_hook(uint32_t needs);
void gprof_hsa_runtime_close(void);

/* The AMD table's length, which tells releases apart, and the lengths of some. */
size_t gprof_hsa_runtime_amd_slots(void);
enum {
    GPROF_HSA_SLOTS_6_4 = 72,
    GPROF_HSA_SLOTS_7_2 = 76
};

bool gprof_hsa_runtime_is_rocm_5(void);

/* Whether we have a row for each of its functions. */
bool gprof_hsa_runtime_is_known(void);

/* Whether a tool that was loaded before us has put its own function in this row. */
bool gprof_hsa_was_hooked(gprof_hsa_row row);

/* Each sets the hooks of one file. */
void gprof_hsa_transfer_hooks(gprof_hsa_table *hooks, uint32_t needs);
void gprof_hsa_doorbell_hooks(gprof_hsa_table *hooks);
void gprof_hsa_extension_hooks(gprof_hsa_table *hooks);
void gprof_hsa_fault_hooks(gprof_hsa_table *hooks);
void gprof_hsa_intercept_hooks(gprof_hsa_table *hooks);
void gprof_hsa_memory_hooks(gprof_hsa_table *hooks);
void gprof_hsa_producer_hooks(gprof_hsa_table *hooks, uint32_t needs);
void gprof_hsa_program_hooks(gprof_hsa_table *hooks);
void gprof_hsa_queue_hooks(gprof_hsa_table *hooks);
void gprof_hsa_ring_hooks(gprof_hsa_table *hooks);
void gprof_hsa_signal_hooks(gprof_hsa_table *hooks);
void gprof_hsa_wait_hooks(gprof_hsa_table *hooks, uint32_t needs);

/* Raises a stall inside a function of ROCr, unless `start_ticks`, from gprof_stall_start(), is 0.
 */
void gprof_hsa_stall_end(uint64_t start_ticks, gprof_hsa_row function, gprof_stall_cause cause,
                         uint64_t queue, uint64_t correlation);

/* The same for loading code. ROCr keeps no log, so a failure bears its words for the status. */
void gprof_hsa_load_end(uint64_t start_ticks, gprof_hsa_row function, hsa_status_t status);

#endif

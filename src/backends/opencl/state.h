/* The backend's settings and what it knows of the process. */
#ifndef GPROF_OPENCL_STATE_H
#define GPROF_OPENCL_STATE_H

#include "core/device/harvester.h"
#include "core/device/raise.h"

#define GPROF_CL_BACKEND "opencl"

typedef struct gprof_cl_state {
    _Atomic bool running;
    _Atomic bool may_attach;
    _Atomic bool may_flag_queues;
    _Atomic bool may_measure_cost;

    _Atomic bool late;          /* the host had used OpenCL before the hooks went in */
    _Atomic bool missed_memory; /* some allocations were made unseen */
    _Atomic bool unattached;    /* a platform is there, and its calls do not reach the hooks */
    _Atomic bool draining;      /* recorded commands may still be in flight */

    _Atomic uint32_t recordable_queues;

    /* Each rises when its hooks go in, which voids what earlier ones had learnt. */
    _Atomic uint32_t argument_epoch;
    _Atomic uint32_t wait_list_epoch;

    _Atomic gprof_entry name; /* of GPROF_CL_BACKEND */
} gprof_cl_state;

extern GPROF_HIDDEN gprof_cl_state gprof_cl;
extern GPROF_HIDDEN gprof_lock_id gprof_cl_lock;
extern GPROF_HIDDEN const gprof_services gprof_cl_services;

extern GPROF_HIDDEN gprof_harvester gprof_cl_harvester;

/* Once the process is exiting, a driver may be called only inside a host's call. */
GPROF_INLINE bool gprof_cl_is_exiting(void)
{
    return gprof_cl_harvester.is_exiting;
}

/* Both set the flag of that name and say so in the trace, once a switch needs what is missing. */
void gprof_cl_miss_memory(void);
void gprof_cl_fail_to_attach(const char *platform, const char *reason);

/* If these needs lack what those flags stand for, both say so in the trace and give PARTIAL. */
gprof_status gprof_cl_note_missed_memory(uint32_t needs);
gprof_status gprof_cl_note_unattached(uint32_t needs);

#endif

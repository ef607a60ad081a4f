/* The backend's settings and what it knows of the process. */
#ifndef GPROF_OPENCL_STATE_H
#define GPROF_OPENCL_STATE_H

#include "core/device/event.h"

#define GPROF_CL_BACKEND "opencl"

typedef struct gprof_cl_state {
    _Atomic bool running;
    _Atomic bool exiting; /* drivers may be called only inside a host's call */
    _Atomic bool may_attach;
    _Atomic bool may_flag_queues;
    _Atomic uint64_t max_pending;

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

/* Both set the flag of that name and say so in the trace, once a switch needs what is missing. */
void gprof_cl_miss_memory(void);
void gprof_cl_fail_to_attach(const char *platform, const char *reason);

/* If these needs lack what those flags stand for, both say so in the trace and give PARTIAL. */
gprof_status gprof_cl_note_missed_memory(uint32_t needs);
gprof_status gprof_cl_note_unattached(uint32_t needs);

/* A text's entry, interned on first use. */
typedef struct gprof_cl_name {
    const char *text;
    _Atomic gprof_entry entry;
} gprof_cl_name;

GPROF_INLINE gprof_entry gprof_cl_entry(gprof_cl_name *name)
{
    gprof_entry entry = GPROF_LOAD(name->entry);
    if (GPROF_UNLIKELY(!entry)) {
        entry = gprof_intern_text(name->text);
        GPROF_STORE(name->entry, entry);
    }
    return entry;
}

/* The calling thread, unless its call is not the host's own and so raises no events. */
GPROF_INLINE gprof_thread *gprof_cl_host_thread(void)
{
    gprof_thread *thread = gprof_thread_self();
    return GPROF_LIKELY(thread && !(thread->in_hook | thread->muted)) ? thread : NULL;
}

#endif

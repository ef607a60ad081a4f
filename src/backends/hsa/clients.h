/* Who is calling ROCr: the host itself, or a runtime that the host calls.
 *
 * HIP and AMD's OpenCL make queues, signals and memory for their own use, which are not the host's
 * leaks. And the work of AMD's OpenCL is left to the OpenCL backend, if that has attached to it. */
#ifndef GPROF_HSA_CLIENTS_H
#define GPROF_HSA_CLIENTS_H

#include "core/base/common.h"

typedef enum gprof_hsa_client {
    GPROF_HSA_CLIENT_HOST,
    GPROF_HSA_CLIENT_HIP,
    GPROF_HSA_CLIENT_OPENCL
} gprof_hsa_client;

/* The client whose call this thread is in. Where either runtime is loaded it walks the stack, so
 * ask as an object is made, and keep the answer. Hold no lock. Keeps errno. */
gprof_hsa_client gprof_hsa_caller(void);

/* Whether that is AMD's OpenCL. It walks the stack only where that is loaded. */
bool gprof_hsa_caller_is_opencl(void);

/* Whether the OpenCL backend reports the work of AMD's OpenCL, so that we must not. It may turn
 * true after that runtime has started, but does so before the host makes a queue. */
bool gprof_hsa_opencl_is_claimed(void);

/* Both at once: the call that this thread is in must go unreported. */
bool gprof_hsa_caller_is_claimed(void);

/* What AMD's OpenCL does as it starts cannot be claimed yet. So its memory, objects and stalls are
 * ours to report only once it has been adopted, which is when it makes a queue unclaimed. */
void gprof_hsa_adopt_opencl(void);
bool gprof_hsa_reports(gprof_hsa_client client);

/* gprof_stall_start(), unless the stall is not ours to report. */
uint64_t gprof_hsa_own_stall_begin(void);

/* The way by which a call came through HIP. */
typedef struct gprof_hsa_route {
    uint64_t id;      /* equal for calls that passed the same places in HIP */
    bool is_start_up; /* HIP was setting itself up */
} gprof_hsa_route;

gprof_hsa_route gprof_hsa_hip_route(void);

/* Call this inside each hsa_init(). */
void gprof_hsa_note_start(void);

/* The address of a function of the HIP that was last seen to call, or NULL. */
void *gprof_hsa_hip_function(const char *name);

#endif

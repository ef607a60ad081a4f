/* The process's own libcuda and libcupti: finding them, and their functions. Neither is ever
 * unloaded. */
#ifndef GPROF_CUDA_DRIVER_H
#define GPROF_CUDA_DRIVER_H

#include "backends/cuda/table/interface.h"
#include "core/device/raise.h"

#define GPROF_CU_BACKEND "cuda"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are a name and a list of parameters */
#define GPROF_CU_POINTER_TO(name, parameters) int(*name) parameters;

extern GPROF_HIDDEN struct gprof_cu_driver {
    void *library;
    GPROF_CU_DRIVER_CALLS(GPROF_CU_POINTER_TO)
    GPROF_CU_NEWER_CALLS(GPROF_CU_POINTER_TO) /* NULL where it lacks them */
} gprof_cu_driver;

extern GPROF_HIDDEN struct gprof_cupti {
    void *library;
    GPROF_CUPTI_CALLS(GPROF_CU_POINTER_TO)
    GPROF_CUPTI_NEWER_CALLS(GPROF_CU_POINTER_TO) /* NULL where it lacks them */
    void *subscriber;
    bool is_shared; /* the subscriber allows others, and so must use the newer functions */
} gprof_cupti;

/* GPROF_CU(cuStreamQuery, stream) calls the driver. CUPTI reports such a call as it does the
 * host's, so make it while the thread's `in_hook` is set. */
#define GPROF_CU(name, ...) (gprof_assert_unlocked(), gprof_cu_driver.name(__VA_ARGS__))
#define GPROF_CUPTI(name, ...) (gprof_assert_unlocked(), gprof_cupti.name(__VA_ARGS__))

/* The newer form with our subscriber, or else the older. */
#define GPROF_CUPTI_EITHER(name, ...)                                                    \
    (gprof_cupti.is_shared ? GPROF_CUPTI(name##_v2, gprof_cupti.subscriber, __VA_ARGS__) \
                           : GPROF_CUPTI(name, __VA_ARGS__))

/* Whether the machine has NVIDIA's kernel driver. It loads nothing. */
bool gprof_cu_has_device_file(void);

/* Neither of the next two may run on two threads at once. This one loads nothing. Errors: STATE if
 * the process has not loaded libcuda, UNSUPPORTED if that is too old. */
gprof_status gprof_cu_driver_open(void);

/* Call it after the last. Errors: UNSUPPORTED. */
gprof_status gprof_cupti_open(void);

const char *gprof_cu_error_name(int status);
const char *gprof_cupti_error_name(int result);

GPROF_INLINE gprof_entry gprof_cu_backend(void)
{
    return GPROF_LITERAL_ENTRY(GPROF_CU_BACKEND);
}

#endif

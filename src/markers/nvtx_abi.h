/* What gprof uses of NVTX 3. tests/markers/nvtx_abi.c checks it against NVIDIA's headers. */
#ifndef GPROF_MARKERS_NVTX_ABI_H
#define GPROF_MARKERS_NVTX_ABI_H

#include "core/base/common.h"

#define GPROF_NVTX_VARIABLE "NVTX_INJECTION64_PATH"

typedef const void *(*gprof_nvtx_get_table)(uint32_t id);
typedef void (*gprof_nvtx_function)(void);

enum {
    GPROF_NVTX_CALLBACKS = 1, /* the id of gprof_nvtx_callbacks */
    GPROF_NVTX_NO_DEPTH = -2  /* what a push or pop returns with no tool, and so with gprof */
};

typedef struct gprof_nvtx_callbacks {
    size_t size;
    /* Gives the addresses of a module's function pointers. Returns 0 if it has no such module. */
    int (*get_slots)(int module, gprof_nvtx_function ***slots, unsigned *count);
} gprof_nvtx_callbacks;

/* Each module's number, and then its slots. */
enum {
    GPROF_NVTX_PLAIN = 1,
    GPROF_NVTX_MARK = 1,
    GPROF_NVTX_MARK_TEXT = 2,
    GPROF_NVTX_MARK_WIDE = 3,
    GPROF_NVTX_START = 4,
    GPROF_NVTX_START_TEXT = 5,
    GPROF_NVTX_START_WIDE = 6,
    GPROF_NVTX_END = 7,
    GPROF_NVTX_PUSH = 8,
    GPROF_NVTX_PUSH_TEXT = 9,
    GPROF_NVTX_PUSH_WIDE = 10,
    GPROF_NVTX_POP = 11
};
enum {
    GPROF_NVTX_DOMAINS = 5,
    GPROF_NVTX_MARK_IN = 1,
    GPROF_NVTX_START_IN = 2,
    GPROF_NVTX_END_IN = 3,
    GPROF_NVTX_PUSH_IN = 4,
    GPROF_NVTX_POP_IN = 5,
    GPROF_NVTX_REGISTER_TEXT = 10,
    GPROF_NVTX_REGISTER_WIDE = 11,
    GPROF_NVTX_DOMAIN_TEXT = 12,
    GPROF_NVTX_DOMAIN_WIDE = 13
};

enum {
    GPROF_NVTX_MESSAGE_TEXT = 1,
    GPROF_NVTX_MESSAGE_WIDE = 2,
    GPROF_NVTX_MESSAGE_REGISTERED = 3
};

typedef struct gprof_nvtx_event {
    uint32_t unread[8]; /* version, size, category, colour and payload */
    int32_t message_type;
    const void *message;
} gprof_nvtx_event;

#endif

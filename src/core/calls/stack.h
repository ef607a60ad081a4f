/* Call stacks: addresses and build ids now, symbols when the trace is read. */
#ifndef GPROF_CORE_CALLS_STACK_H
#define GPROF_CORE_CALLS_STACK_H

#include "core/record/registry.h"

#define GPROF_STACK_DEPTH 32

typedef struct gprof_module_entry {
    gprof_entry path;
    gprof_entry build_id; /* as hex text; 0 if the module has none */
    uint32_t is_driver;   /* a backend's `library`. Release 0.1.0's entries end before this */
} gprof_module_entry;

/* A STACK entry is an array of these, innermost first. */
typedef struct gprof_frame_entry {
    uint64_t offset; /* of the return address, in the module's own (ELF) addresses */
    uint64_t module; /* 0 for code in none, such as a JIT's: `offset` is then the address */
} gprof_frame_entry;

void gprof_stacks_enable(bool on);

/* This thread's stack, without the shared library's own frames; 0 at once unless stacks are
 * configured, and when the registry has no more room for them. Hold no lock. Keeps errno. */
gprof_entry gprof_stack_here(void);

/* The same, from the frame that returns to `caller`, which is exact in a static build too. */
gprof_entry gprof_stack_from(const void *caller);

#endif

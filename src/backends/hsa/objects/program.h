/* Executables, the code objects in them, and their kernels. */
#ifndef GPROF_HSA_OBJECTS_PROGRAM_H
#define GPROF_HSA_OBJECTS_PROGRAM_H

#include "backends/hsa/objects/blits.h"
#include "backends/hsa/objects/object.h"

typedef struct gprof_hsa_code {
    hsa_loaded_code_object_t handle;
    uint64_t load_base;
    uint64_t load_size;
    uint64_t hash;
    gprof_hsa_bytes metadata; /* our own copies */
    gprof_hsa_bytes image;    /* empty unless GPROF_NEED_BUFFERS was set as it loaded */
    struct gprof_hsa_code *next;
} gprof_hsa_code;

typedef struct gprof_hsa_signature {
    const gprof_hsa_blit *blit; /* NULL for a kernel of the host's */
    gprof_hsa_registers registers;
    uint32_t count;
    gprof_hsa_parameter parameters[];
} gprof_hsa_signature;

/* A library may load thousands of kernels and run a few, so the first launch fills in the rest. */
typedef struct gprof_hsa_kernel {
    uint64_t object;
    uint32_t kernarg_bytes;
    const gprof_hsa_code *code; /* or NULL */
    _Atomic gprof_entry command;
    gprof_hsa_signature *_Atomic signature;
    _Atomic bool is_noted; /* as a blit that cannot be read */
    struct gprof_hsa_kernel *next;
    char symbol[];
} gprof_hsa_kernel;

/* The kernel with this object, or NULL. It lasts as long as its executable. */
gprof_hsa_kernel *gprof_hsa_kernel_at(uint64_t object);

/* Its demangled name and its id, for a command. `kernel` may be NULL. */
gprof_entry gprof_hsa_kernel_command(gprof_hsa_kernel *kernel);

/* NULL if memory has run out. */
const gprof_hsa_signature *gprof_hsa_kernel_signature(gprof_hsa_kernel *kernel);

/* What its launches are recorded as. `signature` may be NULL. */
gprof_record_kind gprof_hsa_signature_kind(const gprof_hsa_signature *signature);

/* Where its last parameter ends. */
uint64_t gprof_hsa_signature_bytes(const gprof_hsa_signature *signature);

void gprof_hsa_programs_open(void);
void gprof_hsa_programs_close(void);

#endif

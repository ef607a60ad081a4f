/* A code object's metadata: the MessagePack note that gives each kernel's parameters. */
#ifndef GPROF_HSA_OBJECTS_METADATA_H
#define GPROF_HSA_OBJECTS_METADATA_H

#include "core/device/services.h"

#define GPROF_HSA_PARAMETER_LIMIT 64

typedef struct gprof_hsa_bytes {
    const uint8_t *at;
    size_t size;
} gprof_hsa_bytes;

typedef struct gprof_hsa_parameter {
    uint64_t offset; /* in the kernarg segment */
    uint64_t size;
    gprof_argument_kind kind; /* UNKNOWN for a bare word of a kernel that has no metadata */
    gprof_hsa_bytes name;     /* these two point into the note */
    gprof_hsa_bytes type;
    bool read_only;
    bool write_only;
} gprof_hsa_parameter;

typedef struct gprof_hsa_registers {
    uint32_t vector;
    uint32_t scalar;
    uint32_t vector_spills;
    uint32_t scalar_spills;
} gprof_hsa_registers;

/* All of these are safe on damaged input. */

/* The note within an ELF image; empty if there is none, as before code object version 3. */
gprof_hsa_bytes gprof_hsa_find_metadata(gprof_hsa_bytes image);

/* Gives a kernel's first parameters, without those that the compiler added. False if the note does
 * not describe the kernel with this descriptor symbol. */
bool gprof_hsa_read_parameters(gprof_hsa_bytes note, const char *symbol,
                               gprof_hsa_parameter parameters[GPROF_HSA_PARAMETER_LIMIT],
                               uint32_t *count);

/* All zero if the note does not describe the kernel. */
gprof_hsa_registers gprof_hsa_read_registers(gprof_hsa_bytes note, const char *symbol);

#endif

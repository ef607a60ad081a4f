/* The registry: names and definitions, which records refer to by number.
 *
 * It only grows, holds equal entries once, has a fixed size and lasts as long as the process, so
 * numbers and pointers stay valid. It lives outside the rings, and every trace gets a copy. */
#ifndef GPROF_CORE_RECORD_REGISTRY_H
#define GPROF_CORE_RECORD_REGISTRY_H

#include "core/base/common.h"

#include <gprof/record.h>

#define GPROF_REGISTRY_BYTES (4 * GPROF_MIB)
#define GPROF_NAME_MAX 1023

/* An entry's number: its offset in units of 8 bytes. 0 is none. */
typedef uint32_t gprof_entry;

/* These numbers are stored in traces. */
typedef enum gprof_entry_kind {
    GPROF_ENTRY_TEXT = 1,
    GPROF_ENTRY_NOTE = 2,
    GPROF_ENTRY_COMMAND = 3,
    GPROF_ENTRY_DEVICE = 4,
    GPROF_ENTRY_FUNCTION = 5,
    GPROF_ENTRY_TYPE = 6,
    GPROF_ENTRY_STACK = 7,
    GPROF_ENTRY_MODULE = 8,
    GPROF_ENTRY_COUNTER = 9,
    GPROF_ENTRY_PATH = 10
} gprof_entry_kind;

/* An entry is this, its bytes, then 1 to 8 zero bytes up to a multiple of 8. */
typedef struct gprof_entry_header {
    uint32_t kind;
    uint32_t size;
} gprof_entry_header;

/* The entries below have no padding, since they are compared as bytes, and only grow at the end. */

typedef struct gprof_note_entry {
    uint32_t session;
    uint32_t flags;
    gprof_entry code;
    gprof_entry message;
} gprof_note_entry;

/* What a command runs: one kernel of one program, or a sort of transfer. */
typedef struct gprof_command_entry {
    uint64_t kernel_id;
    gprof_entry name;
    gprof_entry backend;
    uint32_t kind;  /* GPROF_RECORD_KERNEL, _COPY or _COMMAND */
    uint32_t type;  /* the driver's own */
    uint64_t flags; /* GPROF_FLAG_NO_WORK. Release 0.1.0's entries end before this */
} gprof_command_entry;

typedef struct gprof_device_entry {
    uint32_t id; /* from gprof_new_device_id() */
    gprof_entry backend;
    gprof_entry name;
    gprof_entry type;
    gprof_entry vendor;
    gprof_entry platform;
    gprof_entry version;
    gprof_entry driver;
    uint64_t compute_units;
    uint64_t clock_mhz;
    uint64_t memory_bytes;
    uint64_t local_bytes;
    uint64_t max_group_size;
    uint64_t wave_size;
    uint64_t unified_memory;
    uint64_t graph; /* a text's entry, as in gprof_record_device. Older entries end before this */
} gprof_device_entry;

/* The start of a FUNCTION entry. The description of its parameters follows. */
typedef struct gprof_function_entry {
    uint32_t function; /* below GPROF_FUNCTION_LIMIT */
    uint32_t traits;   /* GPROF_CALL_* */
    gprof_entry name;
    gprof_entry backend;
} gprof_function_entry;

typedef struct gprof_counter_entry {
    gprof_entry name;
    gprof_entry category;
    gprof_entry description;
    gprof_entry unit;
    uint32_t flags; /* GPROF_FLAG_DELTA */
} gprof_counter_entry;

/* Two or more nested ranges: see path.h. */
typedef struct gprof_path_entry {
    gprof_entry parent; /* a path, or the outermost name */
    gprof_entry name;
    uint32_t depth; /* the number of names */
} gprof_path_entry;

/* A registry to read from: this process's, or the copy in a trace. */
struct gprof_tables {
    const uint8_t *bytes;
    _Atomic uint32_t size;
};

extern GPROF_HIDDEN gprof_tables gprof_registry;

/* An entry's bytes, 8-aligned and followed by a zero byte, or NULL unless `entry` is of that kind
 * and at least `least` long. Safe on a damaged trace, and async-signal-safe. `size` may be NULL. */
const void *gprof_tables_find(const gprof_tables *tables, gprof_entry entry, gprof_entry_kind kind,
                              size_t least, size_t *size);
const char *gprof_tables_text(const gprof_tables *tables, gprof_entry entry);

/* The entry after `entry`, or the first after 0; 0 at the end. */
gprof_entry gprof_tables_next(const gprof_tables *tables, gprof_entry entry);

/* Finding a known entry takes no lock; adding one does. They give 0, and leave a note in the
 * trace, when the registry is full. Stacks may take a quarter of it. */
gprof_entry gprof_intern(gprof_entry_kind kind, const void *bytes, size_t size);
gprof_entry gprof_intern_text(const char *text);

/* For the names of a host's kernels and other objects, and for names that it registers. These leave
 * room for gprof's own, and give 0 past that: a kernel's name quietly, since its command keeps it.
 */
gprof_entry gprof_intern_kernel_name(const char *text);
gprof_entry gprof_intern_name(const char *text);

/* For names that a host makes up without end. These may take an eighth, then give 0 quietly. */
gprof_entry gprof_intern_dynamic(const char *text);

/* Paths may take an eighth too, then give 0 quietly. */
gprof_entry gprof_intern_path(gprof_path_entry path);

/* May use the room that is kept back so that a full registry can be reported. */
gprof_entry gprof_intern_for_note(gprof_entry_kind kind, const void *bytes, size_t size);

/* Sets the command's name. It leaves room as those do, and gives 0 quietly. */
gprof_entry gprof_intern_command_if_room(gprof_command_entry command, const char *name);

/* Never 0: recent_commands.c, which defines this, takes what the registry has no room for. */
gprof_entry gprof_intern_command(const char *backend, gprof_record_kind kind, const char *name,
                                 uint32_t type, uint64_t kernel_id);

/* A marker, barrier or wait: it takes a place in its queue, but the device does no work for it. */
gprof_entry gprof_intern_barrier(const char *backend, const char *name, uint32_t type);

/* Notes are entries themselves, so they lie above the registry, and are told when it is full. */
void gprof_registry_on_full(void (*report)(bool of_stacks));

/* Has `copy` called under the registry's lock, with the registry's size: now, and with each new
 * entry before any record can refer to it. NULL stops that. */
void gprof_registry_mirror(void (*copy)(uint32_t size));

#endif

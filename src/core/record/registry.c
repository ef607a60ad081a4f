#include "core/record/registry.h"

#include "core/base/lock.h"
#include "core/base/text.h"

#include <string.h>

#define UNIT 8

/* Entries are found through a small table of hash chains. */
#define BUCKETS 8192
#define ENTRY_LIMIT 131072

/* Notes may use this much past the others' limit, so that a full registry can be reported. */
#define NOTE_RESERVE (64 * GPROF_KIB)

/* What a host can make without end leaves this much, so that the names of driver functions, devices
 * and counters always fit. Kernels leave more, since they have another place to go. */
#define HOST_RESERVE (512 * GPROF_KIB)
#define KERNEL_RESERVE GPROF_MIB

typedef struct chain_link {
    gprof_entry entry;
    uint32_t next;
} chain_link;

static _Alignas(UNIT) uint8_t storage[GPROF_REGISTRY_BYTES];
static _Atomic uint32_t buckets[BUCKETS];
static chain_link links[ENTRY_LIMIT];
static uint32_t link_count = 1;

gprof_tables gprof_registry = {.bytes = storage, .size = UNIT};

static void (*mirror)(uint32_t size);
static void (*report_full)(bool of_stacks);

/* What is left to each sort of entry that a run can make without end. */
static _Atomic size_t dynamic_room = GPROF_REGISTRY_BYTES / 8;
static _Atomic size_t path_room = GPROF_REGISTRY_BYTES / 8;
static _Atomic size_t stack_room = GPROF_REGISTRY_BYTES / 4;

static size_t stored_size(size_t size)
{
    return sizeof(gprof_entry_header) + (size / UNIT + 1) * UNIT;
}

static const gprof_entry_header *header_of(const gprof_tables *tables, gprof_entry entry)
{
    const size_t offset = (size_t)entry * UNIT;
    const size_t end = atomic_load_explicit(&tables->size, memory_order_acquire);
    if (entry == 0 || offset + sizeof(gprof_entry_header) > end) {
        return NULL;
    }
    const gprof_entry_header *header = (const gprof_entry_header *)(tables->bytes + offset);
    return offset + stored_size(header->size) <= end ? header : NULL;
}

const void *gprof_tables_find(const gprof_tables *tables, gprof_entry entry, gprof_entry_kind kind,
                              size_t least, size_t *size)
{
    const gprof_entry_header *header = header_of(tables, entry);
    if (!header || header->kind != kind || header->size < least) {
        return NULL;
    }
    const uint8_t *bytes = (const uint8_t *)(header + 1);
    if (bytes[header->size] != 0) {
        return NULL;
    }
    if (size) {
        *size = header->size;
    }
    return bytes;
}

const char *gprof_tables_text(const gprof_tables *tables, gprof_entry entry)
{
    return gprof_tables_find(tables, entry, GPROF_ENTRY_TEXT, 0, NULL);
}

gprof_entry gprof_tables_next(const gprof_tables *tables, gprof_entry entry)
{
    const gprof_entry_header *header = header_of(tables, entry);
    const gprof_entry next = entry + (header ? (gprof_entry)(stored_size(header->size) / UNIT) : 1);
    return (header || entry == 0) && header_of(tables, next) ? next : 0;
}

static gprof_entry look_up(_Atomic uint32_t *bucket, gprof_entry_kind kind, const void *bytes,
                           size_t size)
{
    uint32_t link = atomic_load_explicit(bucket, memory_order_acquire);
    for (; link != 0; link = links[link].next) {
        const gprof_entry_header *header =
            (const gprof_entry_header *)(storage + (size_t)links[link].entry * UNIT);
        if (header->kind == kind && header->size == size && memcmp(header + 1, bytes, size) == 0) {
            return links[link].entry;
        }
    }
    return 0;
}

static gprof_entry append(_Atomic uint32_t *bucket, gprof_entry_kind kind, const void *bytes,
                          size_t size)
{
    const uint32_t offset = gprof_registry.size;
    const uint32_t end = offset + (uint32_t)stored_size(size);
    const gprof_entry_header header = {.kind = kind, .size = (uint32_t)size};
    memcpy(storage + offset, &header, sizeof header);
    memcpy(storage + offset + sizeof header, bytes, size);
    if (mirror) {
        mirror(end);
    }
    gprof_registry.size = end;
    links[link_count] = (chain_link){.entry = offset / UNIT, .next = *bucket};
    *bucket = link_count++;
    return offset / UNIT;
}

static gprof_entry intern(gprof_entry_kind kind, const void *bytes, size_t size,
                          _Atomic size_t *quota, size_t reserve)
{
    _Atomic uint32_t *bucket = &buckets[gprof_hash(bytes, size, kind) % BUCKETS];
    gprof_entry entry = look_up(bucket, kind, bytes, size);
    const size_t needed = stored_size(size);
    if (entry != 0 || (quota && GPROF_LOAD(*quota) < needed) ||
        gprof_registry.size + needed + reserve > sizeof storage) {
        return entry;
    }

    gprof_lock(GPROF_LOCK_REGISTRY);
    entry = look_up(bucket, kind, bytes, size);
    if (entry == 0 && gprof_registry.size + needed + reserve <= sizeof storage &&
        link_count + reserve / 64 < ENTRY_LIMIT) {
        entry = append(bucket, kind, bytes, size);
    }
    if (quota) {
        *quota = entry != 0 && *quota > needed ? *quota - needed : 0;
    }
    gprof_unlock(GPROF_LOCK_REGISTRY);
    return entry;
}

gprof_entry gprof_intern(gprof_entry_kind kind, const void *bytes, size_t size)
{
    const bool is_stack = kind == GPROF_ENTRY_STACK;
    const gprof_entry entry = intern(kind, bytes, size, is_stack ? &stack_room : NULL,
                                     is_stack ? HOST_RESERVE : NOTE_RESERVE);
    if (entry == 0 && report_full) {
        report_full(is_stack);
    }
    return entry;
}

gprof_entry gprof_intern_for_note(gprof_entry_kind kind, const void *bytes, size_t size)
{
    return intern(kind, bytes, size, NULL, 0);
}

gprof_entry gprof_intern_text(const char *text)
{
    return text ? gprof_intern(GPROF_ENTRY_TEXT, text, gprof_text_length(text, GPROF_NAME_MAX)) : 0;
}

static gprof_entry intern_text(const char *text, size_t reserve)
{
    return text ? intern(GPROF_ENTRY_TEXT, text, gprof_text_length(text, GPROF_NAME_MAX), NULL,
                         reserve)
                : 0;
}

gprof_entry gprof_intern_kernel_name(const char *text)
{
    return intern_text(text, KERNEL_RESERVE);
}

gprof_entry gprof_intern_name(const char *text)
{
    const gprof_entry entry = intern_text(text, HOST_RESERVE);
    if (entry == 0 && text && report_full) {
        report_full(false);
    }
    return entry;
}

gprof_entry gprof_intern_dynamic(const char *text)
{
    return intern(GPROF_ENTRY_TEXT, text, gprof_text_length(text, GPROF_NAME_MAX), &dynamic_room,
                  HOST_RESERVE);
}

gprof_entry gprof_intern_path(gprof_path_entry path)
{
    return intern(GPROF_ENTRY_PATH, &path, sizeof path, &path_room, KERNEL_RESERVE);
}

gprof_entry gprof_intern_command_if_room(gprof_command_entry command, const char *name)
{
    const size_t reserve = command.kind == GPROF_RECORD_KERNEL ? KERNEL_RESERVE : HOST_RESERVE;
    command.name = intern_text(name, reserve);
    if (name && command.name == 0) {
        return 0;
    }
    return intern(GPROF_ENTRY_COMMAND, &command, sizeof command, NULL, reserve);
}

gprof_entry gprof_intern_barrier(const char *backend, const char *name, uint32_t type)
{
    const gprof_command_entry command = {
        .name = gprof_intern_text(name),
        .backend = gprof_intern_text(backend),
        .kind = GPROF_RECORD_COMMAND,
        .type = type,
        .flags = GPROF_FLAG_NO_WORK,
    };
    return gprof_intern(GPROF_ENTRY_COMMAND, &command, sizeof command);
}

void gprof_registry_mirror(void (*copy)(uint32_t size))
{
    gprof_lock(GPROF_LOCK_REGISTRY);
    mirror = copy;
    if (copy) {
        copy(gprof_registry.size);
    }
    gprof_unlock(GPROF_LOCK_REGISTRY);
}

void gprof_registry_on_full(void (*report)(bool of_stacks))
{
    report_full = report;
}

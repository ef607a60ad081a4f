/* The kernels that HIP and AMD's OpenCL compile for themselves, to copy, fill and wait. They carry
 * no model's tag, so they are known by their names, and their versions by their arguments' count.
 */
#include "driver.h"

#include <elf.h>
#include <string.h>

#define PREFIX "__amd_rocclr_"

/* The loader keeps a code object's first segment, which has its headers, metadata and symbols. */
static const Elf64_Ehdr *code_object_of(uint64_t descriptor, uint64_t *base)
{
    const uint64_t first = memory_start_of(descriptor);
    for (*base = descriptor & -PAGE_BYTES; *base >= first; *base -= PAGE_BYTES) {
        const Elf64_Ehdr *header = memory_at(*base, sizeof *header);
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
            return header;
        }
    }
    return NULL;
}

static const Elf64_Phdr *segment_of(const Elf64_Ehdr *header, uint32_t type)
{
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == type) {
            return &segments[i];
        }
    }
    return NULL;
}

static const char *table_of(const Elf64_Ehdr *header, int64_t tag)
{
    const char *image = (const char *)header;
    const Elf64_Dyn *entry = (const void *)(image + segment_of(header, PT_DYNAMIC)->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    return entry->d_tag == tag ? image + entry->d_un.d_ptr : NULL;
}

static const char *symbol_at(const Elf64_Ehdr *header, uint64_t offset)
{
    const uint32_t *hash = (const void *)table_of(header, DT_HASH);
    const Elf64_Sym *symbols = (const void *)table_of(header, DT_SYMTAB);
    for (uint32_t i = 0; hash && i < hash[1]; i++) {
        if (symbols[i].st_value == offset) {
            return table_of(header, DT_STRTAB) + symbols[i].st_name;
        }
    }
    return "";
}

static bool is_at(const char *at, const char *text)
{
    return memcmp(at, text, strlen(text)) == 0;
}

/* In the metadata, a kernel's list of arguments comes before its symbol. */
static unsigned count_arguments(const Elf64_Ehdr *header, const char *symbol)
{
    const Elf64_Phdr *note = segment_of(header, PT_NOTE);
    const char *at =
        memmem((const char *)header + note->p_vaddr, note->p_filesz, symbol, strlen(symbol));
    unsigned count = 0;
    for (; !is_at(at, ".args"); at--) {
        count += is_at(at, "by_value") || is_at(at, "global_buffer");
    }
    return count;
}

/* All arguments are read as words of 64 bits. Two of 32 may share one. */
static uint32_t low(uint64_t word)
{
    return (uint32_t)word;
}

static uint32_t high(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

static bool copy(const uint64_t *args, unsigned count)
{
    if (count == 7 || count == 8) {
        return memory_copy(args[1], args[0], args[2]);
    }
    const uint64_t bytes = count == 6 ? (args[4] - 1) * 4 + low(args[5]) : args[4];
    return memory_copy(args[1] + args[3], args[0] + args[2], bytes);
}

static bool copy_aligned(const uint64_t *args)
{
    const uint64_t unit = low(args[5]);
    return memory_copy(args[1] + args[3] * unit, args[0] + args[2] * unit, args[4] * unit);
}

/* Each side has a row's pitch, a slice's pitch and a start. */
static bool copy_rectangle(const uint64_t *args)
{
    const uint64_t *from = args + 4;
    const uint64_t *to = args + 8;
    const uint64_t *size = args + 12;
    const uint64_t unit = size[3];
    bool ok = true;
    for (uint64_t z = 0; z < size[2]; z++) {
        for (uint64_t y = 0; ok && y < size[1]; y++) {
            ok =
                memory_copy(args[1] + (to[2] + y * to[0] + z * to[1]) * unit,
                            args[0] + (from[2] + y * from[0] + z * from[1]) * unit, size[0] * unit);
        }
    }
    return ok;
}

static bool repeat(uint64_t to, uint64_t bytes, uint64_t pattern, uint64_t pattern_bytes)
{
    const uint8_t *source = memory_at(pattern, pattern_bytes);
    uint8_t *target = source ? memory_at(to, bytes) : NULL;
    for (uint64_t at = 0; target && at + pattern_bytes <= bytes; at += pattern_bytes) {
        memcpy(target + at, source, pattern_bytes);
    }
    return target != NULL;
}

/* The older fills have a pointer for each size of element, and set one. */
static uint64_t chosen_unit(const uint64_t *args, uint64_t *pointer)
{
    unsigned index = 0;
    while (args[index] == 0) {
        index++;
    }
    *pointer = args[index];
    return UINT64_C(1) << index;
}

static bool fill(const uint64_t *args, unsigned count)
{
    if (count <= 7) {
        return repeat(args[0], args[3] - args[0], args[1], (uint64_t)low(args[2]) * high(args[2]));
    }
    uint64_t buffer = 0;
    const uint64_t unit = chosen_unit(args, &buffer);
    const uint64_t *rest = args + (count == 8 ? 4 : 5);
    const uint64_t pattern_bytes = low(rest[1]) * unit;
    const uint64_t to = buffer + rest[2] * unit;
    return repeat(to, count == 8 ? rest[3] * pattern_bytes : rest[3] - to, rest[0], pattern_bytes);
}

static bool fill_rows(const uint64_t *args)
{
    uint64_t buffer = 0;
    const uint64_t unit = chosen_unit(args, &buffer);
    bool ok = true;
    for (uint64_t y = 0; ok && y < args[8]; y++) {
        ok = repeat(buffer + (args[6] + y * args[9]) * unit, args[7] * unit, args[4],
                    low(args[5]) * unit);
    }
    return ok;
}

/* These two have a pointer to 32 bits and one to 64, and set one. */
static bool write_value(const uint64_t *args)
{
    const size_t bytes = args[0] ? sizeof(uint32_t) : sizeof(uint64_t);
    void *target = memory_at(args[0] | args[1], bytes);
    return target && memcpy(target, &args[2], bytes);
}

static bool is_met(uint64_t seen, uint64_t value, uint64_t mask, uint32_t condition)
{
    switch (condition) {
    case 0:
        return (seen & mask) >= value;
    case 1:
        return (seen & mask) == value;
    case 2:
        return (seen & mask & value) != 0;
    default:
        return (~(seen | value) & mask) != 0;
    }
}

static bool wait_for_value(engine *self, const uint64_t *args)
{
    const uint64_t width = args[0] ? UINT32_MAX : UINT64_MAX;
    const void *word = memory_at(args[0] | args[1], args[0] ? sizeof(uint32_t) : sizeof(uint64_t));
    while (word) {
        const uint64_t seen =
            args[0] ? *(const _Atomic uint32_t *)word : *(const _Atomic uint64_t *)word;
        if (is_met(seen, args[2] & width, args[4] & width, low(args[3]))) {
            return true;
        }
        word = engine_idle(self) ? word : NULL;
    }
    return false;
}

bool rocclr_run(engine *self, const hsa_kernel_dispatch_packet_t *packet)
{
    uint64_t base = 0;
    const Elf64_Ehdr *header = code_object_of(packet->kernel_object, &base);
    const char *symbol = header ? symbol_at(header, packet->kernel_object - base) : "";
    if (strncmp(symbol, PREFIX, strlen(PREFIX)) != 0) {
        return true;
    }
    const char *name = symbol + strlen(PREFIX);
    const uint64_t *args = memory_at((uintptr_t)packet->kernarg_address, sizeof *args);
    if (!args) {
        return false;
    }
    if (strcmp(name, "copyBuffer.kd") == 0) {
        return copy(args, count_arguments(header, symbol));
    }
    if (strcmp(name, "copyBufferAligned.kd") == 0) {
        return copy_aligned(args);
    }
    if (strncmp(name, "copyBufferRect", strlen("copyBufferRect")) == 0) {
        return copy_rectangle(args);
    }
    if (strcmp(name, "fillBufferAligned.kd") == 0) {
        return fill(args, count_arguments(header, symbol));
    }
    if (strcmp(name, "fillBufferAligned2D.kd") == 0) {
        return fill_rows(args);
    }
    if (strcmp(name, "streamOpsWrite.kd") == 0) {
        return write_value(args);
    }
    return strcmp(name, "streamOpsWait.kd") != 0 || wait_for_value(self, args);
}

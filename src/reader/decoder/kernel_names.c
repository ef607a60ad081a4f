/* Puts readable names in place of kernels' mangled ones, where the program has a demangler. */
#include "reader/decoder/decoder.h"
#include "reader/decoder/state.h"

#define NAME_LIMIT 32768

typedef struct gprof_readable_name {
    gprof_map_link link;
    char *readable; /* NULL if it stays as it is */
    char mangled[];
} gprof_readable_name;

static gprof_demangler demangler;

void gprof_decoder_demangle_kernels(gprof_demangler demangle)
{
    demangler = demangle;
}

static void release(void *name)
{
    free(((gprof_readable_name *)name)->readable);
    free(name);
}

void gprof_kernel_names_free(gprof_map *names)
{
    gprof_map_clear(names, release);
}

static const char *search(gprof_decoder *decoder, const char *mangled)
{
    gprof_map *all = &decoder->kernel_names.all;
    const size_t length = strlen(mangled);
    gprof_readable_name *name = gprof_map_find(all, mangled, length);
    if (!name && (name = gprof_decoder_alloc(decoder, sizeof *name + length + 1))) {
        memcpy(name->mangled, mangled, length + 1);
        if (!gprof_map_add(all, &name->link, name->mangled, length)) {
            free(name);
            return mangled;
        }
        name->readable = demangler(mangled);
    }
    return name && name->readable ? name->readable : mangled;
}

/* A name in the registry keeps its address, which spares reading it again. */
static const char *readable(gprof_decoder *decoder, const char *mangled)
{
    const uintptr_t offset = (uintptr_t)mangled - (uintptr_t)decoder->table_bytes;
    if (offset >= GPROF_REGISTRY_BYTES) {
        return search(decoder, mangled);
    }
    gprof_renaming *known =
        &decoder->kernel_names.cache[offset / 8 % GPROF_COUNT(decoder->kernel_names.cache)];
    if (known->from != mangled) {
        *known = (gprof_renaming){mangled, search(decoder, mangled)};
    }
    return known->to;
}

void gprof_kernel_names_demangle(gprof_decoder *decoder)
{
    static const uint64_t of_kernels = 1u << GPROF_RECORD_KERNEL | 1u << GPROF_RECORD_OVERFLOW |
                                       1u << GPROF_RECORD_DUMP | 1u << GPROF_RECORD_CHECK;
    if (!demangler || decoder->batch.count == 0) {
        return;
    }
    if (gprof_map_count(&decoder->kernel_names.all) > NAME_LIMIT) {
        decoder->batch.old_kernel_names = decoder->kernel_names.all;
        memset(&decoder->kernel_names, 0, sizeof decoder->kernel_names);
    }
    gprof_record *records = decoder->batch.records;
    for (size_t i = 0, count = decoder->batch.count; i < count; i++) {
        const char *name = records[i].name;
        if (name[0] == '_' && name[1] == 'Z' && of_kernels >> records[i].kind & 1) {
            records[i].name = readable(decoder, name);
        }
    }
}

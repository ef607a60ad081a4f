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

const char *gprof_kernel_name(gprof_decoder *decoder, const char *mangled)
{
    if (!demangler || mangled[0] != '_' || mangled[1] != 'Z') {
        return mangled;
    }
    gprof_map *all = &decoder->kernel_names;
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

void gprof_kernel_names_trim(gprof_decoder *decoder)
{
    if (gprof_map_count(&decoder->kernel_names) > NAME_LIMIT) {
        decoder->batch.old_kernel_names = decoder->kernel_names;
        decoder->kernel_names = (gprof_map){0};
        memset(decoder->commands.sorts, 0, sizeof decoder->commands.sorts);
    }
}

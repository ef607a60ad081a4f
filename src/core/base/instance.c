#include "core/base/instance.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Where the header of a shared library or a position-independent program lies, else NULL. */
static char *header_of(const struct dl_phdr_info *object)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_offset == 0 && segment->p_vaddr == 0) {
            return (char *)object->dlpi_addr;
        }
    }
    return NULL;
}

/* The note holds the distances from itself to the instance and to the ELF header, which need no
 * relocation. Only their difference still holds once patchelf, which makes wheels, has moved the
 * note. The notes of 0.1.0 have just the first. */
static gprof_instance *instance_of(char *contents, size_t size, char *header)
{
    const int32_t *distances = (const int32_t *)contents;
    return (gprof_instance *)(header && size >= 2 * sizeof *distances
                                  ? header + ((ptrdiff_t)distances[0] - distances[1]) -
                                        sizeof *distances
                                  : contents + distances[0]);
}

static gprof_instance *find_in_notes(char *at, size_t size, size_t alignment, char *header)
{
    for (const char *end = at + size; at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        char *contents = at + padded(sizeof *note + note->n_namesz, alignment);
        if (note->n_type == GPROF_INSTANCE_NOTE_TYPE &&
            note->n_namesz == sizeof GPROF_INSTANCE_NOTE &&
            memcmp(note + 1, GPROF_INSTANCE_NOTE, sizeof GPROF_INSTANCE_NOTE) == 0) {
            return instance_of(contents, note->n_descsz, header);
        }
        at = contents + padded(note->n_descsz, alignment);
    }
    return NULL;
}

typedef struct search {
    const gprof_instance *ignored;
    gprof_instance *best;
    bool announces;
} search;

static int visit_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *state = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE) {
            continue;
        }
        gprof_instance *found =
            find_in_notes((char *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          GPROF_MAX(segment->p_align, 4), header_of(object));
        if (!found || found == state->ignored) {
            continue;
        }
        if (!state->best || found->running) {
            state->best = found;
        }
        if (state->announces && found->size > offsetof(gprof_instance, others_started)) {
            found->others_started++;
        }
    }
    return state->best && state->best->running;
}

static gprof_instance *find_other_than(const gprof_instance *ignored)
{
    search state = {.ignored = ignored};
    dl_iterate_phdr(visit_object, &state);
    return state.best;
}

gprof_instance *gprof_find_instance(void)
{
    return find_other_than(NULL);
}

bool gprof_another_instance_runs(const gprof_instance *self)
{
    const gprof_instance *other = find_other_than(self);
    return other && other->running;
}

void gprof_instance_announce(const gprof_instance *self)
{
    dl_iterate_phdr(visit_object, &(search){.ignored = self, .announces = true});
}

gprof_instance *gprof_load_instance(void)
{
    static const char marker = 0;
    gprof_instance *instance = gprof_find_instance();
    Dl_info self;
    if (instance || !dladdr(&marker, &self)) {
        return instance;
    }
    char path[PATH_MAX];
    const int folder = (int)(basename(self.dli_fname) - self.dli_fname);
    snprintf(path, sizeof path, "%.*s../libgprof.so.%d", folder, self.dli_fname,
             GPROF_VERSION_MAJOR);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL) ? gprof_find_instance() : NULL;
}

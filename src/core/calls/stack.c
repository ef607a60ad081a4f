#include "core/calls/stack.h"

#include "core/base/error.h"
#include "core/calls/schema.h"
#include "core/record/note.h"

#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Room for our own frames, which are dropped. */
#define WALK_DEPTH (GPROF_STACK_DEPTH + 16)
#define BUILD_ID_MAX 64

typedef struct module {
    const char *path; /* NULL for code in no module */
    uintptr_t base;
    const uint8_t *build_id;
    size_t build_id_size;
} module;

typedef struct walk {
    size_t count;
    void *addresses[WALK_DEPTH];
    module modules[WALK_DEPTH];
} walk;

static _Atomic bool enabled;
static char program_path[PATH_MAX];

void gprof_stacks_enable(bool on)
{
    GPROF_STORE(enabled, on);
}

static void find_program(void)
{
    if (!realpath("/proc/thread-self/exe", program_path)) {
        program_path[0] = '\0';
    }
}

static size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void find_build_id(const struct dl_phdr_info *info, module *found)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const size_t alignment = segment->p_align == 8 ? 8 : 4;
        const uint8_t *notes = (const uint8_t *)(info->dlpi_addr + segment->p_vaddr);
        size_t at = 0;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment->p_memsz) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            const size_t value = align_up(at + sizeof *note + note->n_namesz, alignment);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                value + note->n_descsz <= segment->p_memsz &&
                memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
                found->build_id = notes + value;
                found->build_id_size = GPROF_MIN(note->n_descsz, BUILD_ID_MAX);
                return;
            }
            at = align_up(value + note->n_descsz, alignment);
        }
    }
}

/* Runs under the dynamic linker's lock, so it only looks. What it points to stays loaded, since
 * this thread has frames there. */
static int visit_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    walk *stack = context;
    module found = {.base = info->dlpi_addr};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) {
            continue;
        }
        for (size_t frame = 0; frame < stack->count; frame++) {
            const uintptr_t offset = (uintptr_t)stack->addresses[frame] - 1 - found.base;
            if (offset - segment->p_vaddr >= segment->p_memsz) {
                continue;
            }
            if (!found.path) {
                found.path = info->dlpi_name[0] ? info->dlpi_name : program_path;
                find_build_id(info, &found);
            }
            stack->modules[frame] = found;
        }
    }
    return 0;
}

static bool is_driver(const char *path)
{
    const gprof_schema *schema = NULL;
    for (size_t i = 0; (schema = gprof_schema_at(i)); i++) {
        for (const char *name = schema->library; name && *name; name += strspn(name, " ")) {
            const size_t length = strcspn(name, " ");
            if (strncmp(basename(path), name, length) == 0) {
                return true;
            }
            name += length;
        }
    }
    return false;
}

static gprof_entry intern_module(const module *found)
{
    char hex[2 * BUILD_ID_MAX + 1];
    char absolute[PATH_MAX];
    for (size_t i = 0; i < found->build_id_size; i++) {
        hex[2 * i] = "0123456789abcdef"[found->build_id[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[found->build_id[i] & 15];
    }
    hex[2 * found->build_id_size] = '\0';
    const bool resolved = found->path[0] != '/' && realpath(found->path, absolute);
    const char *path = resolved ? absolute : found->path;
    const gprof_module_entry entry = {.path = gprof_intern_text(path),
                                      .build_id = hex[0] ? gprof_intern_text(hex) : 0,
                                      .is_driver = is_driver(path)};
    return gprof_intern(GPROF_ENTRY_MODULE, &entry, sizeof entry);
}

static size_t first_foreign_frame(const walk *stack, const void *caller)
{
    size_t first = 0;
    for (size_t i = 0; i < stack->count; i++) {
        const char *path = stack->modules[i].path;
        if (path && strncmp(basename(path), "libgprof.so", strlen("libgprof.so")) == 0) {
            first = i + 1;
        } else if (stack->addresses[i] == caller) {
            return i;
        } else if (first != 0) {
            break;
        }
    }
    return first;
}

static gprof_entry intern_stack(const void *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    GPROF_KEEP_ERRNO;
    pthread_once(&once, find_program);

    walk stack = {0};
    stack.count = (size_t)backtrace(stack.addresses, WALK_DEPTH);
    dl_iterate_phdr(visit_module, &stack);

    gprof_frame_entry frames[GPROF_STACK_DEPTH];
    size_t depth = 0;
    for (size_t i = first_foreign_frame(&stack, caller);
         i < stack.count && depth < GPROF_STACK_DEPTH; i++, depth++) {
        const module *found = &stack.modules[i];
        frames[depth].offset = (uintptr_t)stack.addresses[i] - found->base;
        if (depth > 0 && found->path == stack.modules[i - 1].path) {
            frames[depth].module = frames[depth - 1].module;
        } else {
            frames[depth].module = found->path ? intern_module(found) : 0;
        }
    }
    if (depth == 0) {
        gprof_note_gap("stacks_unavailable", "Call stacks cannot be walked in this process. "
                                             "Check that libgcc_s.so.1 is installed.");
        return 0;
    }
    return gprof_intern(GPROF_ENTRY_STACK, frames, depth * sizeof frames[0]);
}

gprof_entry gprof_stack_from(const void *caller)
{
    return GPROF_LOAD(enabled) ? intern_stack(caller) : 0;
}

gprof_entry gprof_stack_here(void)
{
    return gprof_stack_from(NULL);
}

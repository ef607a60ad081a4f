/* ROCTX. libroctx64 has room for one callback, and no function that says whose it is. */
#include "core/record/note.h"
#include "markers/interfaces.h"
#include "markers/pairs.h"
#include "markers/roctx_abi.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

typedef struct library {
    char path[PATH_MAX];
    const uintptr_t *zeroed; /* its variables that begin as zero, of which the callback is one */
    const uintptr_t *zeroed_end;
} library;

/* The loaded library's, which is then never unloaded. */
static const uintptr_t *_Atomic zeroed;
static const uintptr_t *_Atomic zeroed_end;

static int on_call(int api, uint32_t operation, const gprof_roctx_call *call)
{
    (void)api;
    const gprof_marker_domain domain = {GPROF_INTERFACE_ROCTX, NULL};
    if (operation == GPROF_ROCTX_PUSH && gprof_markers_nest()) {
        gprof_marker_push(domain, &(gprof_marker_message){.text = call->message});
    } else if (operation == GPROF_ROCTX_POP && gprof_markers_nest()) {
        gprof_marker_pop(domain);
    } else if (operation == GPROF_ROCTX_MARK) {
        gprof_mark(call->message, NULL);
    } else if (operation == GPROF_ROCTX_START) {
        gprof_marker_start(domain, &call->id, sizeof call->id, call->message);
    } else if (operation == GPROF_ROCTX_STOP) {
        gprof_marker_stop(domain, &call->id, sizeof call->id);
    }
    return 0;
}

static int find_library(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    library *found = context;
    if (!gprof_roctx_is_library(module->dlpi_name)) {
        return 0;
    }
    snprintf(found->path, sizeof found->path, "%s", module->dlpi_name);
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_memsz > segment->p_filesz) {
            const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
            const uintptr_t mask = sizeof(uintptr_t) - 1;
            found->zeroed = (const uintptr_t *)((start + segment->p_filesz + mask) & ~mask);
            found->zeroed_end = (const uintptr_t *)((start + segment->p_memsz) & ~mask);
        }
    }
    return found->zeroed != NULL;
}

/* A callback is an address in a mapping, and nothing else there is as large as that. */
static bool has_another_tool(void)
{
    for (const uintptr_t *word = zeroed; word && word < zeroed_end; word++) {
        const uintptr_t value = __atomic_load_n(word, __ATOMIC_RELAXED);
        if (value > UINT16_MAX && value != (uintptr_t)on_call) {
            return true;
        }
    }
    return false;
}

void gprof_roctx_attach(void)
{
    GPROF_KEEP_ERRNO;
    library found = {0};
    if (zeroed || !dl_iterate_phdr(find_library, &found)) {
        return;
    }
    void *handle = dlopen(found.path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle) {
        return;
    }
    zeroed_end = found.zeroed_end;
    zeroed = found.zeroed;
    void (*set_callback)(gprof_roctx_callback) =
        (void (*)(gprof_roctx_callback))dlsym(handle, GPROF_ROCTX_REGISTER);
    if (!set_callback) {
        gprof_note_info(
            "markers_roctx_too_old",
            "ROCTX markers are not recorded: this libroctx64 has no " GPROF_ROCTX_REGISTER);
    } else if (!has_another_tool()) {
        set_callback(on_call);
    }
}

void gprof_roctx_check(void)
{
    if (has_another_tool()) {
        gprof_note_info("markers_other_tool",
                        "ROCTX markers go to another tool, which has libroctx64's one callback");
    }
}

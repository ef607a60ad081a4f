#include "core/base/relocations.h"

#include <sys/mman.h>
#include <unistd.h>

typedef const struct dl_phdr_info object;

static bool holds(object *in, ElfW(Word) type, uintptr_t address)
{
    for (size_t i = 0; i < in->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &in->dlpi_phdr[i];
        if (segment->p_type == type &&
            address - in->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

/* The value of an entry of the dynamic section, or 0. */
static uintptr_t dynamic_value(object *in, ElfW(Sxword) tag)
{
    for (size_t i = 0; i < in->dlpi_phnum; i++) {
        const ElfW(Dyn) *entry = (const void *)(in->dlpi_addr + in->dlpi_phdr[i].p_vaddr);
        for (; in->dlpi_phdr[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == tag) {
                return entry->d_un.d_val;
            }
        }
    }
    return 0;
}

/* The dynamic linker adds the library's base to these entries only where they are writable. */
static const void *dynamic_address(object *in, ElfW(Sxword) tag)
{
    const uintptr_t value = dynamic_value(in, tag);
    return (const void *)(holds(in, PT_LOAD, value) ? value : value + in->dlpi_addr);
}

/* After relocation, the dynamic linker protects every page whose last byte lies in RELRO. */
static void store(object *in, void **place, void *function)
{
    const uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t page = (uintptr_t)place / size * size;
    const bool is_protected = holds(in, PT_GNU_RELRO, page + size - 1);
    if (is_protected && mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0) {
        return;
    }
    __atomic_store_n(place, function, __ATOMIC_RELAXED);
    if (is_protected) {
        mprotect((void *)page, size, PROT_READ);
    }
}

static void rebind(object *in, ElfW(Sxword) list_tag, ElfW(Sxword) size_tag,
                   gprof_relocation_chooser *choose, void *context)
{
    const ElfW(Rela) *list = dynamic_address(in, list_tag);
    const ElfW(Sym) *symbols = dynamic_address(in, DT_SYMTAB);
    const char *names = dynamic_address(in, DT_STRTAB);
    const size_t count = dynamic_value(in, size_tag) / sizeof *list;
    for (size_t at = 0; at < count; at++) {
        const char *name = names + symbols[ELF64_R_SYM(list[at].r_info)].st_name;
        void **place = (void **)(in->dlpi_addr + list[at].r_offset);
        void *current = NULL;
        if (*name != '\0') {
            __builtin_memcpy(&current, place, sizeof current); /* data need not be aligned */
        }
        void *function = *name != '\0' ? choose(name, current, context) : NULL;
        if (function) {
            store(in, place, function);
        }
    }
}

bool gprof_library_holds(const struct dl_phdr_info *library, uintptr_t address)
{
    return holds(library, PT_LOAD, address);
}

void gprof_library_rebind(const struct dl_phdr_info *library, gprof_relocation_chooser *choose,
                          void *context)
{
    rebind(library, DT_RELA, DT_RELASZ, choose, context);
    rebind(library, DT_JMPREL, DT_PLTRELSZ, choose, context);
}

#include "cli/opencl/image.h"

#include "core/base/error.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

gprof_status gprof_image_open(const char *path, gprof_image *file)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    elf_version(EV_CURRENT);
    file->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    file->bytes = file->elf ? elf_rawfile(file->elf, &file->size) : NULL;
    close(fd);
    return file->bytes ? GPROF_OK
                       : gprof_fail(GPROF_ERROR_IO, "cannot read %s: %s", path, elf_errmsg(-1));
}

gprof_image_section gprof_image_section_of(const gprof_image *file, Elf64_Word type)
{
    for (Elf_Scn *next = NULL; (next = elf_nextscn(file->elf, next));) {
        const Elf64_Shdr *header = elf64_getshdr(next);
        const Elf64_Shdr *strings =
            header ? elf64_getshdr(elf_getscn(file->elf, header->sh_link)) : NULL;
        if (strings && header->sh_type == type) {
            return (gprof_image_section){
                .start = file->bytes + header->sh_offset,
                .count =
                    header->sh_entsize ? header->sh_size / header->sh_entsize : header->sh_info,
                .strings = file->bytes + strings->sh_offset,
            };
        }
    }
    return (gprof_image_section){0};
}

Elf64_Dyn *gprof_image_entry(const gprof_image *file, Elf64_Sxword tag)
{
    const gprof_image_section dynamic = gprof_image_section_of(file, SHT_DYNAMIC);
    Elf64_Dyn *entries = dynamic.start;
    for (size_t i = 0; i < dynamic.count; i++) {
        if (entries[i].d_tag == tag) {
            return &entries[i];
        }
    }
    return NULL;
}

char *gprof_image_text(const gprof_image *file, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = gprof_image_entry(file, tag);
    return entry ? gprof_image_section_of(file, SHT_DYNAMIC).strings + entry->d_un.d_val : NULL;
}

bool gprof_image_defines(const gprof_image *file, const char *name)
{
    const gprof_image_section table = gprof_image_section_of(file, SHT_DYNSYM);
    const Elf64_Sym *symbols = table.start;
    for (size_t i = 0; i < table.count; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF &&
            strcmp(table.strings + symbols[i].st_name, name) == 0) {
            return true;
        }
    }
    return false;
}

#include "cli/opencl/causes.h"

#include "core/base/escape.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void gprof_cl_print_line(FILE *out, const char *format, ...)
{
    char line[3 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs("  ", out);
    gprof_put_terminal(out, line);
    fputc('\n', out);
}

typedef struct tally {
    FILE *out;
    size_t named;
    size_t loadable;
} tally;

static void try_vendor(const char *library, const char *file, void *context)
{
    tally *vendors = context;
    vendors->named++;
    if (dlopen(library, RTLD_LAZY)) {
        vendors->loadable++;
        return;
    }
    gprof_cl_print_line(vendors->out, "driver    %s cannot be loaded: %s", file ? file : library,
                        dlerror());
    gprof_cl_print_line(vendors->out, "          %s",
                        library[strlen(library) - 1] == '\r'
                            ? "Its line ends in a carriage return: save it with Unix line endings"
                            : "Install the missing library, or add its folder to LD_LIBRARY_PATH");
}

/* NULL if nothing is wrong with how the variable is spelled. */
static const char *fault_in_choice(const gprof_cl_loader *loader, const char *chosen, size_t named)
{
    struct stat file;
    const bool exists = stat(chosen, &file) == 0;
    if (exists && S_ISDIR(file.st_mode)) {
        /* The Khronos loader learnt to add the slash before it learnt of layers. */
        const bool needs_slash = !loader->is_ocl_icd && !loader->reads_layers;
        return named == 0 ? "is a folder without an .icd file. Unset it"
               : needs_slash && chosen[strlen(chosen) - 1] != '/'
                   ? "lacks the slash at its end that this loader needs. Add it"
                   : NULL;
    }
    if (!loader->is_ocl_icd) {
        return "is no folder, and this loader takes nothing else. Name a folder of .icd files, "
               "with "
               "a slash at its end, or unset it";
    }
    return named > 0 ? NULL : "names no driver. Correct it, or unset it";
}

bool gprof_cl_print_vendor_faults(FILE *out, const gprof_cl_loader *loader)
{
    tally listed = {.out = out};
    tally found = {.out = out};
    gprof_cl_each_listed_vendor(loader, try_vendor, &listed);
    gprof_cl_each_chosen_vendor(loader, try_vendor, &found);

    const char *chosen = getenv(GPROF_CL_VENDORS);
    const bool is_chosen = chosen && (*chosen || !loader->is_ocl_icd);
    const char *fault = is_chosen ? fault_in_choice(loader, chosen, found.named) : NULL;
    if (fault) {
        gprof_cl_print_line(out, "driver    " GPROF_CL_VENDORS "='%s' %s", chosen, fault);
    } else if (listed.named + found.named == 0) {
        gprof_cl_print_line(out,
                            "driver    none is registered in %s. Install your device's driver, or "
                            "pocl-opencl-icd for the CPU",
                            loader->folder);
    }
    return listed.loadable > 0 || (found.loadable > 0 && !fault);
}

#include "cli/opencl/forwarder.h"

#include "backends/opencl/attach/loader.h"
#include "backends/opencl/shim/forwarder/settings.h"
#include "cli/linker.h"
#include "cli/opencl/causes.h"
#include "cli/opencl/image.h"
#include "cli/opencl/tailor.h"
#include "core/base/error.h"
#include "core/base/escape.h"
#include "core/base/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define AUDITOR "libgprof_opencl_redirect.so"

/* The forwarding library, and its folder. Both are empty unless it is in use. */
static char folder[PATH_MAX];
static char forwarder[PATH_MAX + sizeof GPROF_FORWARDER_NAME];
static bool is_redirecting;

typedef struct answer {
    gprof_status status;
    char text[PATH_MAX];
} answer;

/* Does a job that loads a vendor's library in a child, whose threads and crashes stay its own. */
static answer ask_child(void (*job)(const char *library, const char *shims, answer *to),
                        const char *library, const char *shims)
{
    answer got = {GPROF_ERROR_DRIVER, "the library ended the process that loaded it"};
    answer *shared =
        mmap(NULL, sizeof got, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = shared != MAP_FAILED ? (*shared = got, fork()) : -1;
    if (child == 0) {
        job(library, shims, shared);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0) {
        snprintf(got.text, sizeof got.text, "cannot start a process: %m");
    } else {
        waitpid(child, NULL, 0);
        got = *shared;
    }
    if (shared != MAP_FAILED) {
        munmap(shared, sizeof got);
    }
    return got;
}

static bool is_opencl_library(const char *path)
{
    gprof_image file = {0};
    const bool is_one =
        gprof_image_open(path, &file) == GPROF_OK && gprof_image_defines(&file, "clGetPlatformIDs");
    elf_end(file.elf);
    return is_one;
}

/* Answers with the vendor's path. */
static void tailor(const char *library, const char *shims, answer *to)
{
    char path[PATH_MAX];
    to->status = gprof_tailor_forwarder(library, shims, folder, path);
    gprof_text_copy(to->text, sizeof to->text, to->status == GPROF_OK ? path : gprof_last_error());
}

static gprof_status make_forwarder(const char *vendor, const char *shims, const char *scratch)
{
    if (snprintf(folder, sizeof folder, "%s/opencl", scratch) >= PATH_MAX ||
        mkdir(folder, 0700) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot make %s: %m; set TMPDIR", folder);
    }
    snprintf(forwarder, sizeof forwarder, "%s/" GPROF_FORWARDER_NAME, folder);
    const answer made = ask_child(tailor, vendor, shims);
    if (made.status != GPROF_OK) {
        return gprof_fail(made.status, "--opencl-library: %s", made.text);
    }
    const bool is_set = setenv(GPROF_REDIRECT_FROM, made.text, 1) == 0 &&
                        setenv(GPROF_REDIRECT_TO, forwarder, 1) == 0;
    return is_set ? GPROF_OK : gprof_fail(GPROF_ERROR_LIMIT, "cannot set a variable: %m");
}

gprof_status gprof_forwarder_prepare(const char *library, bool redirect, const char *program,
                                     const gprof_route_folders *folders)
{
    gprof_status status = make_forwarder(library, folders->shims, folders->scratch);
    status = status != GPROF_OK ? status : gprof_linker_list("LD_LIBRARY_PATH", folder, ":;");
    if (status != GPROF_OK) {
        return status;
    }
    is_redirecting = redirect;
    if (is_redirecting) {
        char auditor[PATH_MAX + sizeof AUDITOR];
        snprintf(auditor, sizeof auditor, "%s/" AUDITOR, folders->shims);
        return gprof_linker_list("LD_AUDIT", auditor, ":");
    }
    /* A program's RPATH comes before the library path. Preloading beats that too, but it loads the
     * driver into every process of the run, so it is kept for the programs that need it. */
    char linked[PATH_MAX];
    if (gprof_linker_find(program, is_opencl_library, linked) &&
        strncmp(linked, folder, strlen(folder)) != 0) {
        return gprof_linker_list("LD_PRELOAD", forwarder, ": ");
    }
    return GPROF_OK;
}

bool gprof_forwarder_is_in_use(void)
{
    return *folder;
}

/* Answers with the path of the library, if it is a vendor's own. */
static void find_vendor(const char *library, const char *shims, answer *to)
{
    (void)shims;
    void *handle = dlopen(library, RTLD_LAZY);
    const void *function = handle ? dlsym(handle, "clGetPlatformIDs") : NULL;
    Dl_info found;
    if (function && dladdr(function, &found) && !gprof_cl_loader_at(function).reads_vendors) {
        gprof_text_copy(to->text, sizeof to->text, found.dli_fname);
        to->status = GPROF_OK;
    }
}

static void put_for_shell(FILE *out, const char *path)
{
    char rest[PATH_MAX];
    gprof_text_copy(rest, sizeof rest, path);
    fputc('\'', out);
    for (char *next = rest; next;) {
        gprof_put_terminal(out, strsep(&next, "'"));
        fputs(next ? "'\\''" : "'", out);
    }
}

static answer suggest_if_vendor(FILE *out, const char *library, const char *subject)
{
    const answer vendor = ask_child(find_vendor, library, NULL);
    if (vendor.status == GPROF_OK) {
        gprof_cl_print_line(out, "%s is a vendor's own, and no loader. To reach it, use:", subject);
        fputs("    gprofctl run --opencl-library ", out);
        put_for_shell(out, vendor.text);
        fputs(" -- PROGRAM\n", out);
    }
    return vendor;
}

static answer suggest_usual_names(FILE *out)
{
    const answer first = suggest_if_vendor(out, "libOpenCL.so", "The libOpenCL.so here");
    return first.status == GPROF_OK
               ? first
               : suggest_if_vendor(out, "libOpenCL.so.1", "The libOpenCL.so.1 here");
}

bool gprof_forwarder_explain(FILE *out, char **command)
{
    if (gprof_forwarder_is_in_use()) {
        gprof_cl_print_line(out, "No OpenCL call reached the forwarding library. %s",
                            is_redirecting
                                ? "Is --opencl-library the one that the program uses?"
                                : "If the program opens its library by a full path, or "
                                  "by a library path of its own, add --opencl-redirect.");
        return true;
    }
    char linked[PATH_MAX];
    const answer vendor = gprof_linker_find(command[0], is_opencl_library, linked)
                              ? suggest_if_vendor(out, linked, "The program's OpenCL library")
                              : suggest_usual_names(out);
    return vendor.status == GPROF_OK;
}

void *gprof_forwarder_try(FILE *out, const char *shims, const char *scratch)
{
    const answer vendor = suggest_usual_names(out);
    if (vendor.status != GPROF_OK) {
        return NULL;
    }
    if (make_forwarder(vendor.text, shims, scratch) != GPROF_OK) {
        gprof_cl_print_line(out, "%s", gprof_last_error());
        return NULL;
    }
    return dlopen(forwarder, RTLD_LAZY);
}

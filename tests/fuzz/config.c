/* Any bytes as a config file and as a filter file. Each is taken, or refused with a reason. */
#include "modules.h"
#include "subscribers/api/filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void need_reason(gprof_status status)
{
    if (status != GPROF_OK && gprof_last_error()[0] == '\0') {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const int fd = memfd_create("config", MFD_CLOEXEC);
    if (write(fd, bytes, size) != (ssize_t)size) {
        abort();
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    /* The sections' checks are left out: they would open whatever file the input names. */
    size_t count = 0;
    const gprof_config_section *const *sections = gprof_config_sections(&count);
    gprof_draft *draft = gprof_draft_new(sections, count);
    need_reason(gprof_draft_add_file(draft, path));
    gprof_draft_free(draft);

    static const gprof_text_list none;
    static gprof_filter filter;
    const gprof_status status = gprof_filter_build(&filter, &none, &none, path);
    need_reason(status);
    if (status == GPROF_OK) {
        gprof_filter_passes(&filter, "clEnqueueNDRangeKernel");
    }
    close(fd);
    return 0;
}

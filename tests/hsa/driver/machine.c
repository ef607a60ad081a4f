#include "driver.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && strcmp(value, "1") == 0;
}

unsigned machine_gpus(void)
{
    return is_set("SIMULATED_TWO_GPUS") ? 2 : 1;
}

bool machine_has_hmm(void)
{
    return is_set("SIMULATED_HMM");
}

bool machine_has_debugger(void)
{
    return is_set("SIMULATED_DEBUGGER");
}

/* The topology's files lie beside this library. */
const char *machine_path(const char *path, char *moved)
{
    Dl_info self;
    if (strncmp(path, TOPOLOGY, strlen(TOPOLOGY)) != 0 || !dladdr(TOPOLOGY, &self)) {
        return path;
    }
    const int folder = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
    snprintf(moved, PATH_MAX, "%.*s/topology%s%s", folder, self.dli_fname,
             machine_gpus() == 2 ? "/two_gpus" : "", path + strlen(TOPOLOGY));
    return moved;
}

static const char *amendment(const char *path)
{
    if (fnmatch(TOPOLOGY "/nodes/[12]/mem_banks/0/properties", path, 0) == 0) {
        return is_set("SIMULATED_SMALL_BAR") ? "heap_type 2\n" : NULL;
    }
    if (fnmatch(TOPOLOGY "/nodes/[12]/properties", path, 0) == 0) {
        if (machine_has_debugger()) {
            return "capability 536879104\n"; /* with bit 29, firmware that can be debugged */
        }
        return machine_has_hmm() ? "capability 134225920\n" : NULL; /* with bit 27, the SVM API */
    }
    return NULL;
}

/* Where a property is given twice, the later line counts. */
FILE *machine_amend(const char *path, FILE *file)
{
    const char *lines = file ? amendment(path) : NULL;
    FILE *amended = lines ? fmemopen(NULL, PAGE_BYTES, "w+") : NULL;
    if (!amended) {
        return file;
    }
    char text[PAGE_BYTES];
    fwrite(text, 1, fread(text, 1, sizeof text, file), amended);
    fputs(lines, amended);
    rewind(amended);
    fclose(file);
    return amended;
}

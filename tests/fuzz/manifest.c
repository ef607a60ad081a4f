/* Any text as a dump's manifest. */
#include "cli/dump/saved.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = memcpy(calloc(1, size + 1), bytes, size);
    gprof_saved_dump dump = {.path = "fuzz"};
    if (gprof_saved_parse(text, &dump) != GPROF_OK && gprof_last_error()[0] == '\0') {
        abort();
    }
    gprof_saved_close(&dump);
    free(text);
    return 0;
}

/* Any bytes on the control socket: a request that parses is written back, and reads the same. */
#include "switch/control/control.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = calloc(1, size + 1);
    memcpy(text, bytes, size);
    gprof_request request;
    if (gprof_request_parse(text, size, &request) == GPROF_OK) {
        char *first = gprof_request_format(&request);
        gprof_request again;
        if (gprof_request_parse(first, strlen(first), &again) != GPROF_OK) {
            abort();
        }
        char *second = gprof_request_format(&again);
        if (strcmp(first, second) != 0) {
            abort();
        }
        cJSON_Delete(again.tree);
        free(first);
        free(second);
    }
    cJSON_Delete(request.tree);
    free(text);
    return 0;
}

/* Any bytes, as a stream of Arm's packets: what decodes is written back, and then reads the same.
 */
#include "subscribers/counters/arm/protocol.h"

#include <stdlib.h>
#include <string.h>

static void check_rewrite(const gprof_arm_packet *packet, gprof_arm_dialect dialect)
{
    gprof_arm_buffer first = {0};
    gprof_arm_buffer second = {0};
    gprof_arm_packet again;
    size_t used = 0;
    if (!gprof_arm_encode(packet, dialect, &first) ||
        gprof_arm_decode(first.bytes, first.size, SIZE_MAX, &dialect, &again, &used) != GPROF_OK ||
        used != first.size || !gprof_arm_encode(&again, dialect, &second) ||
        first.size != second.size || memcmp(first.bytes, second.bytes, first.size) != 0) {
        abort();
    }
    free(again.memory);
    free(first.bytes);
    free(second.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    gprof_arm_dialect dialect = {0};
    for (size_t used = 1; used != 0; bytes += used, size -= used) {
        gprof_arm_packet packet;
        if (gprof_arm_decode(bytes, size, GPROF_ARM_FROM_CLIENT_MAX, &dialect, &packet, &used) ==
                GPROF_OK &&
            used != 0) {
            check_rewrite(&packet, dialect);
        }
        free(packet.memory);
    }
    return 0;
}

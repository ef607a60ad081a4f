/* Any bytes from a counter server: the client says only what gatord would accept. */
#include "subscribers/counters/session.h"

#include <stdlib.h>
#include <string.h>

static void check_and_discard(gprof_arm_buffer *out)
{
    for (size_t used = 0; out->size != 0; gprof_arm_discard(out, used)) {
        gprof_arm_dialect dialect = {0};
        gprof_arm_packet packet;
        if (gprof_arm_decode(out->bytes, out->size, GPROF_ARM_FROM_CLIENT_MAX, &dialect, &packet,
                             &used) != GPROF_OK ||
            used == 0 ||
            (packet.type != GPROF_ARM_METADATA && packet.type != GPROF_ARM_DIRECTORY &&
             packet.type != GPROF_ARM_SELECTION && packet.type != GPROF_ARM_CAPTURE)) {
            abort();
        }
        free(packet.memory);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    gprof_arm_session *session = calloc(1, sizeof *session);
    session->in = (gprof_arm_buffer){malloc(size + 1), size, size + 1};
    memcpy(session->in.bytes, bytes, size);
    for (bool goes_on = gprof_arm_session_begin(session); goes_on && session->out.size != 0;) {
        gprof_arm_session_report(session, true);
        check_and_discard(&session->out);
        goes_on = gprof_arm_session_answer(session);
    }
    free(session->in.bytes);
    free(session->out.bytes);
    free(session);
    return 0;
}

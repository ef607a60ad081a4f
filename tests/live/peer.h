/* Either end of Arm's protocol, under a test's control. */
#ifndef GPROF_TESTS_LIVE_PEER_H
#define GPROF_TESTS_LIVE_PEER_H

#include "live/helpers.h"
#include "subscribers/counters/arm/protocol.h"

typedef struct peer {
    int fd;
    gprof_arm_dialect dialect;
} peer;

int listen_at(const char *path);
peer accept_peer(int listener);
peer connect_peer(const char *path);

void send_bytes(const peer *to, const void *bytes, size_t size);
void send_packet(const peer *to, gprof_arm_packet packet);

/* The next packet, and the next of one type. */
gprof_arm_packet next_packet(peer *from);
gprof_arm_packet next_packet_of(peer *from, uint32_t type);

/* Discards what comes until the other end closes, and says how much that was. */
size_t wait_for_close(const peer *from);

/* The packets captured from Arm NN, by their place in the file. */
enum {
    ARMNN_METADATA,
    ARMNN_ACKNOWLEDGE,
    ARMNN_DIRECTORY,
    ARMNN_SELECTION,
    ARMNN_RESPONSE,
    ARMNN_CAPTURE_1,
    ARMNN_CAPTURE_2,
    ARMNN_STOP,
    ARMNN_STOPPED,
    ARMNN_REQUEST_DIRECTORY,
    ARMNN_TIMELINE_DIRECTORY,
    ARMNN_TIMELINE_ON,
    ARMNN_TIMELINE_MESSAGES,
    ARMNN_TIMELINE_OFF,
    ARMNN_PACKET_COUNT
};

gprof_arm_buffer armnn_packet(size_t index);

#endif

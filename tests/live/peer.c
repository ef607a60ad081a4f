#include "live/peer.h"

#include "core/base/lock.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>

static gprof_address address_of(const char *path)
{
    gprof_address address;
    assert_ok(gprof_address_of_path(path, &address));
    return address;
}

static peer blocking_peer(int fd)
{
    cr_assert_eq(fcntl(fd, F_SETFL, 0), 0);
    return (peer){.fd = fd};
}

int listen_at(const char *path)
{
    const gprof_address address = address_of(path);
    const int listener = gprof_socket_listen(&address);
    cr_assert_geq(listener, 0);
    return listener;
}

peer accept_peer(int listener)
{
    gprof_socket_wait(listener, POLLIN, -1, GPROF_NEVER);
    return blocking_peer(gprof_socket_accept(listener));
}

peer connect_peer(const char *path)
{
    const gprof_address address = address_of(path);
    return blocking_peer(gprof_socket_connect(&address));
}

void send_bytes(const peer *to, const void *bytes, size_t size)
{
    cr_assert_eq(send(to->fd, bytes, size, MSG_NOSIGNAL), (ssize_t)size);
}

void send_packet(const peer *to, gprof_arm_packet packet)
{
    gprof_arm_buffer out = {0};
    cr_assert(gprof_arm_encode(&packet, to->dialect, &out));
    send_bytes(to, out.bytes, out.size);
    free(out.bytes);
}

gprof_arm_packet next_packet(peer *from)
{
    uint32_t header[2];
    cr_assert_eq(recv(from->fd, header, sizeof header, MSG_WAITALL), (ssize_t)sizeof header);
    const size_t length = from->dialect.big_endian ? __builtin_bswap32(header[1]) : header[1];
    uint8_t *bytes = keep(malloc(sizeof header + length));
    memcpy(bytes, header, sizeof header);
    cr_assert(length == 0 ||
              recv(from->fd, bytes + sizeof header, length, MSG_WAITALL) == (ssize_t)length);

    gprof_arm_packet packet;
    size_t used = 0;
    assert_ok(gprof_arm_decode(bytes, sizeof header + length, GPROF_ARM_FROM_CLIENT_MAX,
                               &from->dialect, &packet, &used));
    assert_count(used, sizeof header + length);
    if (packet.memory) {
        keep(packet.memory);
    }
    return packet;
}

gprof_arm_packet next_packet_of(peer *from, uint32_t type)
{
    for (;;) {
        const gprof_arm_packet packet = next_packet(from);
        if (packet.type == type) {
            return packet;
        }
    }
}

size_t wait_for_close(const peer *from)
{
    size_t size = 0;
    char bytes[4096];
    for (ssize_t got; (got = recv(from->fd, bytes, sizeof bytes, 0)) > 0;) {
        size += (size_t)got;
    }
    close(from->fd);
    return size;
}

gprof_arm_buffer armnn_packet(size_t index)
{
    char *rest = read_file(GPROF_SOURCE_DIR "/tests/live/armnn-packets.txt", NULL);
    const char *line = NULL;
    for (size_t seen = 0; seen <= index; seen += *line != '#') {
        line = strsep(&rest, "\n");
        cr_assert(line && *line, "there is no packet %zu", index);
    }
    const char *digits = line + strlen("C ");
    gprof_arm_buffer packet = {.size = strlen(digits) / 2};
    packet.bytes = keep(malloc(packet.size));
    for (size_t i = 0; i < packet.size; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        packet.bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return packet;
}

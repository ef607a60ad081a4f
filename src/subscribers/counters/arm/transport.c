/* Packets on a socket. */
#include "subscribers/counters/arm/bytes.h"

#include "core/base/file.h"

#include <errno.h>
#include <string.h>

#define RECEIVE_BYTES (16 * GPROF_KIB)

bool gprof_arm_receive(int fd, gprof_arm_buffer *buffer)
{
    if (!gprof_arm_reserve(buffer, RECEIVE_BYTES)) {
        return false;
    }
    const ssize_t got = recv(fd, buffer->bytes + buffer->size, RECEIVE_BYTES, 0);
    if (got > 0) {
        buffer->size += (size_t)got;
    }
    return got > 0 || (got < 0 && errno == EAGAIN);
}

bool gprof_arm_send(int fd, gprof_arm_buffer *buffer)
{
    const ssize_t sent = buffer->size ? send(fd, buffer->bytes, buffer->size, MSG_NOSIGNAL) : 0;
    if (sent > 0) {
        gprof_arm_discard(buffer, (size_t)sent);
    }
    return sent >= 0 || errno == EAGAIN;
}

void gprof_arm_discard(gprof_arm_buffer *buffer, size_t size)
{
    if (size != 0) {
        buffer->size -= size;
        memmove(buffer->bytes, buffer->bytes + size, buffer->size);
    }
}

gprof_status gprof_arm_address(const char *server, gprof_address *address)
{
    if (strcmp(server, "gatord") == 0) {
        /* The padding is part of the name. */
        *address = gprof_address_of_name("gatord_namespace");
        address->size = sizeof address->name;
        return GPROF_OK;
    }
    char path[PATH_MAX];
    const gprof_status status = gprof_path_expand(server, path);
    return status == GPROF_OK ? gprof_address_of_path(path, address) : status;
}

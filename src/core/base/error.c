#include "core/base/error.h"

#include "core/base/environment.h"
#include "core/base/lock.h"
#include "core/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MESSAGE_BYTES 1024
#define WAITING_MESSAGES 16

typedef struct log_message {
    gprof_log_level level;
    char text[MESSAGE_BYTES];
} log_message;

static _Thread_local char last_error[MESSAGE_BYTES];

static struct {
    gprof_log_callback callback;
    void *user;
    log_message waiting[WAITING_MESSAGES];
    unsigned first;
    unsigned count;
} logger;

gprof_status gprof_fail(gprof_status status, const char *format, ...)
{
    GPROF_KEEP_ERRNO;
    char message[2 * MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gprof_text_copy(last_error, sizeof last_error, message);
    return status;
}

const char *gprof_last_error(void)
{
    return last_error;
}

void gprof_set_log_callback(gprof_log_callback callback, void *user)
{
    gprof_lock(GPROF_LOCK_LOG);
    logger.callback = callback;
    logger.user = user;
    gprof_unlock(GPROF_LOCK_LOG);
}

static void log_to_stderr(gprof_log_level level, const char *message, void *user)
{
    (void)level;
    (void)user;
    if (!gprof_getenv("GPROF_LOG")) {
        return;
    }
    char line[MESSAGE_BYTES];
    gprof_text_copy(line, sizeof line, message);
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ') {
            *at = '?';
        }
    }
    fprintf(stderr, "gprof: %s\n", line);
}

static void deliver(void)
{
    static _Thread_local bool delivering;
    if (delivering) {
        return;
    }
    GPROF_KEEP_ERRNO;
    delivering = true;
    for (;;) {
        gprof_lock(GPROF_LOCK_LOG);
        if (logger.count == 0) {
            gprof_after_last_unlock(NULL);
            gprof_unlock(GPROF_LOCK_LOG);
            break;
        }
        const log_message message = logger.waiting[logger.first++ % WAITING_MESSAGES];
        logger.count--;
        const gprof_log_callback callback = logger.callback ? logger.callback : log_to_stderr;
        void *user = logger.user;
        gprof_unlock(GPROF_LOCK_LOG);
        gprof_assert_unlocked();
        callback(message.level, message.text, user);
    }
    delivering = false;
}

void gprof_log(gprof_log_level level, const char *format, ...)
{
    GPROF_KEEP_ERRNO;
    log_message message = {.level = level};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);

    gprof_lock(GPROF_LOCK_LOG);
    if (logger.count < WAITING_MESSAGES) {
        logger.waiting[(logger.first + logger.count++) % WAITING_MESSAGES] = message;
    }
    gprof_after_last_unlock(deliver);
    gprof_unlock(GPROF_LOCK_LOG);
}

gprof_status gprof_copy_sized(void *ours, size_t our_size, const void *theirs, const char *type)
{
    if (!theirs) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the %s is NULL", type);
    }
    const size_t size = *(const size_t *)theirs;
    if (size < sizeof size || size > 4096) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "%s.size is %zu: set it to sizeof(%s)", type, size,
                          type);
    }
    for (size_t i = our_size; i < size; i++) {
        if (((const uint8_t *)theirs)[i] != 0) {
            return gprof_fail(GPROF_ERROR_ARGUMENT, "the %s sets a field that gprof %s lacks", type,
                              gprof_version());
        }
    }
    memset(ours, 0, our_size);
    memcpy(ours, theirs, GPROF_MIN(size, our_size));
    return GPROF_OK;
}

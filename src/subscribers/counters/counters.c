/* The `counters` switch: its settings, and what starts and stops the sampler and the stream. */
#include "core/base/error.h"
#include "core/base/lock.h"
#include "subscribers/counters/arm/protocol.h"
#include "subscribers/counters/builtin.h"
#include "subscribers/counters/client.h"
#include "subscribers/counters/sampler.h"
#include "switch/first_use.h"
#include "switch/module.h"

#include <string.h>

#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define NAME_BYTES_MAX 63
#define DESCRIPTION_BYTES_MAX 255

typedef struct settings {
    gprof_text_list select;
    double period_ms;
    char server_name[PATH_MAX];
    gprof_text_list user_names;
    gprof_counter_server server;
} settings;

/* Under the switch lock. */
static gprof_counter_server server;
static bool started;

/* In a forked child, until it shows that it is more than a step towards exec(). */
static _Atomic bool dormant;

static gprof_status follow(uint64_t profiling)
{
    dormant = false;
    if (started) {
        gprof_client_use(&server);
    }
    if (!gprof_sampler_turn(profiling & GPROF_PROFILING_COUNTERS)) {
        return gprof_fail(GPROF_PARTIAL, "counters have no thread, and so only a closing sample");
    }
    return GPROF_OK;
}

static void awaken(void)
{
    if (dormant) {
        gprof_lock(GPROF_LOCK_SWITCH);
        follow(gprof_profiling_flags());
        gprof_unlock(GPROF_LOCK_SWITCH);
    }
}

static gprof_status check_word(const char *field, const char *text)
{
    if (text && (text[strspn(text, WORD_CHARACTERS)] || strlen(text) > NAME_BYTES_MAX)) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "a counter's %s has at most %d letters, digits and _, unlike \"%.80s\"",
                          field, NAME_BYTES_MAX, text);
    }
    return GPROF_OK;
}

static gprof_status check_text(const char *field, const char *text, size_t most)
{
    for (size_t i = 0; text && text[i]; i++) {
        if (text[i] < ' ' || text[i] > '~' || i == most) {
            return gprof_fail(GPROF_ERROR_ARGUMENT,
                              "a counter's %s has at most %zu printable ASCII characters", field,
                              most);
        }
    }
    return GPROF_OK;
}

static gprof_status check_info(const gprof_counter_info *info)
{
    if (!info->category || !*info->category || !info->name || !*info->name) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "a counter needs a category and a name");
    }
    if (strcmp(info->category, GPROF_BUILTIN_CATEGORY) == 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the category \"%s\" is for the built-in counters",
                          info->category);
    }
    if (info->kind > GPROF_COUNTER_ABSOLUTE) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "a counter's kind is delta or absolute");
    }
    const bool good =
        check_word("category", info->category) == GPROF_OK &&
        check_word("unit", info->unit) == GPROF_OK &&
        check_text("name", info->name, NAME_BYTES_MAX) == GPROF_OK &&
        check_text("description", info->description, DESCRIPTION_BYTES_MAX) == GPROF_OK;
    return good ? GPROF_OK : GPROF_ERROR_ARGUMENT;
}

gprof_status gprof_counter_register(const gprof_counter_info *given, gprof_counter **counter)
{
    GPROF_KEEP_ERRNO;
    if (!counter) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is nowhere to put the counter");
    }
    *counter = NULL;
    gprof_counter_info info;
    gprof_status status = gprof_copy_sized(&info, sizeof info, given, "gprof_counter_info");
    if (status != GPROF_OK || (status = check_info(&info)) != GPROF_OK) {
        return status;
    }
    gprof_start_if_awaited();
    gprof_process_setup();
    gprof_lock(GPROF_LOCK_COUNTERS);
    status = gprof_counter_define(&info, counter);
    gprof_unlock(GPROF_LOCK_COUNTERS);
    if (status == GPROF_OK) {
        awaken();
        gprof_sampler_counters_added();
        gprof_client_counters_added();
    }
    return status;
}

static gprof_status check(void *draft)
{
    settings *given = draft;
    memset(&given->server, 0, sizeof given->server);
    if (*given->server_name &&
        gprof_arm_address(given->server_name, &given->server.address) != GPROF_OK) {
        return gprof_fail(GPROF_ERROR_CONFIG, "counters.server: %s", gprof_last_error());
    }
    for (const char *user = NULL; (user = gprof_text_list_next(&given->user_names, user));) {
        if (gprof_users_add(&given->server.users, user) != GPROF_OK) {
            return gprof_fail(GPROF_ERROR_CONFIG, "counters.server_users: %s", gprof_last_error());
        }
    }
    return GPROF_OK;
}

static void apply(const void *draft)
{
    const settings *given = draft;
    memcpy(&server, &given->server, sizeof server);
    gprof_sampler_configure(&given->select, (uint64_t)(given->period_ms * (double)GPROF_MS + 0.5));
    follow(gprof_profiling_flags());
}

static void set_started(bool now)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    started = now;
    follow(0);
    gprof_unlock(GPROF_LOCK_SWITCH);
}

static void start(bool from_driver)
{
    (void)from_driver;
    GPROF_STORE(gprof_counters[gprof_builtin_device_memory].value, 0);
    set_started(true);
}

static void stop(void)
{
    set_started(false);
    gprof_sampler_stop();
    gprof_client_stop();
}

static void forked(void)
{
    gprof_builtins_forked();
    gprof_sampler_forked();
    gprof_client_forked();
    dormant = true;
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)dump;
    (void)needs;
    return follow(profiling);
}

static const gprof_config_key keys[] = {
    {.name = "counters.select",
     .type = GPROF_KEY_LIST,
     .offset = offsetof(settings, select),
     .help =
         "globs for the counters that go into the trace, by name or category.name; all if none"},
    {.name = "counters.period_ms",
     .type = GPROF_KEY_NUMBER,
     .offset = offsetof(settings, period_ms),
     .initial = "10",
     .help = "the time between the trace's samples",
     .least = 1,
     .most = 3600000},
    {.name = "counters.server",
     .type = GPROF_KEY_TEXT,
     .offset = offsetof(settings, server_name),
     .help = "offer the counters to a monitor: \"gatord\" for gatord's socket, or a socket's path"},
    {.name = "counters.server_users",
     .type = GPROF_KEY_LIST,
     .offset = offsetof(settings, user_names),
     .help = "users whose monitor is trusted, beside the process's own and root"},
    {0},
};

const gprof_module gprof_counters_module = {
    .name = "counters",
    .config = &(const gprof_config_section){keys, sizeof(settings), check, apply},
    .listener = &gprof_builtin_listener,
    .start = start,
    .stop = stop,
    .forked = forked,
    .change = change,
};

/* A level is right only if nothing was ever missed, so this part listens all the time. It hears
 * nothing of launches. */

static bool is_always_on(uint32_t *needs)
{
    *needs = 0;
    return true;
}

static void on_alloc(gprof_thread *thread, const gprof_memory_event *memory)
{
    (void)thread;
    GPROF_BUILTIN_ADD(device_memory, memory->bytes);
}

static void on_free(gprof_thread *thread, const gprof_memory_event *memory)
{
    (void)thread;
    GPROF_BUILTIN_ADD(device_memory, 0 - memory->bytes);
}

static void on_device(gprof_thread *thread, const gprof_device_event *event)
{
    GPROF_KEEP_ERRNO;
    (void)thread;
    (void)event;
    awaken();
}

const gprof_module gprof_device_memory_module = {
    .name = "device_memory",
    .listener = &(const gprof_listener){.is_on = is_always_on,
                                        .on_alloc = on_alloc,
                                        .on_free = on_free,
                                        .on_device = on_device},
};

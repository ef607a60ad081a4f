/* Starting and stopping gprof: by the host's calls, by a driver, at exit and across fork(). */
#include "configure.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/instance.h"
#include "core/base/lock.h"
#include "core/base/spare_stack.h"
#include "core/base/worker.h"
#include "core/device/queue.h"
#include "core/record/exit.h"
#include "core/record/note.h"
#include "core/record/trace_file.h"
#include "functions.h"
#include "holders.h"
#include "modules.h"
#include "sinks/live.h"
#include "subscribers/external.h"
#include "switch/first_use.h"
#include "switch/handlers.h"

#include <gprof/gprof.h>
#include <stdlib.h>

/* How long gprof_shutdown() waits for its turn. Another thread's start-up may be loading drivers.
 */
#define TURN_PATIENCE_NS (3 * GPROF_PATIENCE_NS)

typedef enum life_stage {
    STOPPED,
    STARTING,
    RUNNING,
    STOPPING
} life_stage;

/* One thread at a time has the turn to start, configure or stop. The turn is not one of our locks,
 * because its holder calls drivers. A thread that may itself be inside a driver's call is refused
 * rather than made to wait, since the holder could be waiting for that call. */
static struct {
    _Atomic uintptr_t turn;
    _Atomic uint32_t turns_ended;
    _Atomic life_stage stage;
    _Atomic bool held; /* by a loader or runtime, until exit */
    _Atomic bool exiting;
    _Atomic bool awaits_exit_status;
    _Atomic bool is_destructed;
    _Atomic bool has_had_file_sink;
} life;

static gprof_status take_turn(bool outwaits_shutdown, uint64_t deadline_ns)
{
    for (;;) {
        const uint32_t ended = life.turns_ended;
        uintptr_t holder = 0;
        if (atomic_compare_exchange_strong(&life.turn, &holder, gprof_thread_pointer())) {
            gprof_hold_cancellation();
            return GPROF_OK;
        }
        if (holder == gprof_thread_pointer() || (life.stage == STOPPING && !outwaits_shutdown) ||
            !gprof_await(&life.turns_ended, ended, deadline_ns)) {
            return gprof_fail(GPROF_ERROR_STATE,
                              "gprof is starting, shutting down or taking a config");
        }
    }
}

static void end_turn(void)
{
    life.turn = 0;
    gprof_signal(&life.turns_ended);
    gprof_release_cancellation();
}

static void flush_modules(void)
{
    if (!life.exiting) {
        gprof_modules_flush();
    }
}

static gprof_status flush(uint64_t patience_ns)
{
    flush_modules();
    const gprof_status written = gprof_recorder_flush(gprof_now_ns() + patience_ns);
    const gprof_status delivered = gprof_sinks_flush(patience_ns);
    return delivered != GPROF_OK ? delivered : written;
}

gprof_status gprof_flush(void)
{
    GPROF_KEEP_ERRNO;
    return life.stage == RUNNING ? flush(GPROF_PATIENCE_NS) : GPROF_OK;
}

static void enter_stage(life_stage stage)
{
    life.stage = stage;
    gprof_signal(&life.turns_ended);
}

static gprof_status stop(void)
{
    enter_stage(STOPPING);
    flush_modules();
    gprof_modules_stop();
    const gprof_status closed = gprof_recorder_stop(gprof_now_ns() + GPROF_PATIENCE_NS);
    const gprof_status removed = gprof_sinks_remove_all(GPROF_PATIENCE_NS);
    gprof_config_forget();
    gprof_holders_reset();
    life.stage = STOPPED;
    gprof_this_instance.running = false;
    return removed != GPROF_OK ? removed : closed;
}

/* Even free() can hang in a signal handler, and with no thread of ours nothing would bound the
 * wait. A process in which gprof was never used has nothing to complete. */
static bool has_work_at_exit(void)
{
    return gprof_switch_was_on() || life.has_had_file_sink || gprof_workers_exist();
}

static void remove_callbacks_at_exit(void)
{
    gprof_sinks_remove_callbacks(GPROF_EXIT_PATIENCE_NS);
}

static void stop_recorder_at_exit(void)
{
    gprof_recorder_stop(gprof_now_ns() + GPROF_EXIT_PATIENCE_NS);
}

static void remove_sinks_at_exit(void)
{
    gprof_sinks_remove_all(GPROF_EXIT_PATIENCE_NS);
}

/* Registered after the drivers were loaded, so it runs while they still work, and before the
 * destructors of what the host's sinks use. */
static void leave_at_exit(void)
{
    if (life.stage == RUNNING && !life.exiting) {
        if (has_work_at_exit()) {
            gprof_exit_step(GPROF_EXIT_MODULES, flush_modules);
        }
        life.exiting = true;
        gprof_exit_step(GPROF_EXIT_MODULES, gprof_modules_leave);
        gprof_exit_step(GPROF_EXIT_OUTPUTS, remove_callbacks_at_exit);
    }
    life.exiting = true;
}

static void stop_at_exit(void)
{
    GPROF_KEEP_ERRNO;
    /* A signal handler may have interrupted this thread's own turn, which then never goes on. */
    const bool had_turn = life.turn == gprof_thread_pointer();
    if (life.stage == RUNNING &&
        (had_turn || take_turn(false, gprof_now_ns() + GPROF_EXIT_PATIENCE_NS) == GPROF_OK)) {
        leave_at_exit();
        if (life.stage == RUNNING && has_work_at_exit()) {
            enter_stage(STOPPING);
            gprof_exit_step(GPROF_EXIT_MODULES, gprof_modules_stop);
            gprof_exit_step(GPROF_EXIT_OUTPUTS, stop_recorder_at_exit);
            gprof_exit_step(GPROF_EXIT_OUTPUTS, remove_sinks_at_exit);
            life.stage = STOPPED;
        }
        if (!had_turn) {
            end_turn();
        }
    }
    gprof_exit_finish();
}

/* The later of the next two stops gprof. That is after the host's own exit handlers, so what they
 * free is no leak. As a rule it is the destructor. But if a shared library's constructor has
 * started gprof, the exit status comes only after all destructors. */
static void keep_exit_status(int status, void *unused)
{
    (void)unused;
    gprof_trace_file_set_exit_status(status);
    life.awaits_exit_status = false;
    if (life.is_destructed) {
        stop_at_exit();
    }
}

__attribute__((destructor)) static void destruct(void)
{
    GPROF_KEEP_ERRNO;
    life.is_destructed = true;
    if (life.awaits_exit_status) {
        leave_at_exit();
    } else {
        stop_at_exit();
    }
}

void gprof_finish_before_exit(void)
{
    stop_at_exit();
}

static void repair_after_fork(void)
{
    if (life.turn != gprof_thread_pointer()) {
        life.turn = 0;
        /* The thread that was starting or stopping is gone, and its half-done work is unusable. */
        life.exiting = life.exiting || life.stage == STARTING || life.stage == STOPPING;
    }
    gprof_queue_forked();
    gprof_sinks_forked();
    gprof_handlers_forked();
    if (life.stage == RUNNING) {
        gprof_modules_forked();
    }
}

static gprof_status claim_process(void)
{
    /* Two copies that start at once may both be refused, but never both admitted. */
    gprof_this_instance.running = true;
    if (!gprof_another_instance_runs(&gprof_this_instance)) {
        return GPROF_OK;
    }
    return gprof_fail(
        GPROF_ERROR_CONFLICT,
        "another copy of gprof already runs in this process; link one shared libgprof "
        "in place of several static ones");
}

static gprof_status configure_running(const char *text, gprof_sequel sequel);

static gprof_status start(const gprof_wish *wish, uint64_t clear[GPROF_WORD_COUNT],
                          uint64_t set[GPROF_WORD_COUNT])
{
    life.stage = STARTING;
    gprof_stop_awaiting_first_use();
    gprof_on_fork(repair_after_fork);
    gprof_begin_session();
    gprof_recorder_start(&gprof_trace_file, wish->from_driver);
    gprof_status status = claim_process();
    if (status == GPROF_OK) {
        status = gprof_apply_wish(wish, true, clear, set);
    }
    if (status != GPROF_OK) {
        gprof_recorder_stop(gprof_now_ns() + GPROF_PATIENCE_NS);
        gprof_this_instance.running = false;
        life.stage = STOPPED;
        return status;
    }
    static const gprof_control_actions actions = {configure_running, gprof_flush,
                                                  gprof_holders_operator_records};
    gprof_control_set_actions(&actions);
    gprof_modules_start(wish->from_driver);

    life.awaits_exit_status = life.awaits_exit_status || on_exit(keep_exit_status, NULL) == 0;
    static bool leaves_at_exit;
    leaves_at_exit = leaves_at_exit || atexit(leave_at_exit) == 0;
    life.stage = RUNNING;
    gprof_instance_announce(&gprof_this_instance);
    return GPROF_OK;
}

static gprof_status serve(const gprof_wish *wish)
{
    GPROF_KEEP_ERRNO;
    gprof_process_setup();
    gprof_status status = take_turn(wish->is_init, wish->from_driver ? 0 : GPROF_NEVER);
    if (status != GPROF_OK) {
        return status;
    }
    uint64_t clear[GPROF_WORD_COUNT] = {0};
    uint64_t set[GPROF_WORD_COUNT] = {0};
    if (life.stage == RUNNING) {
        status = gprof_apply_wish(wish, false, clear, set);
    } else if (life.exiting || wish->only_if_running) {
        status = gprof_fail(GPROF_ERROR_STATE, "gprof has shut down");
    } else {
        status = start(wish, clear, set);
    }
    const bool turns_on = set[GPROF_WORD_PROFILING] || set[GPROF_WORD_DUMP];
    if (status == GPROF_OK && wish->is_init) {
        gprof_holders_init(wish->caller, turns_on);
    } else if (status == GPROF_OK && !wish->from_driver && !wish->only_if_running) {
        gprof_holders_use(wish->caller, turns_on);
    } else if (status == GPROF_OK && turns_on) {
        gprof_holders_operator_records();
    }
    end_turn();
    /* The switches change after the turn has ended, since that runs the host's handlers. */
    return status == GPROF_OK ? gprof_switch_change(clear, set) : status;
}

gprof_status gprof_init(const gprof_options *options)
{
    gprof_options copy = {0};
    gprof_status status =
        options ? gprof_copy_sized(&copy, sizeof copy, options, "gprof_options") : GPROF_OK;
    if (status == GPROF_OK) {
        status = gprof_switch_check((const uint64_t[]){copy.profiling, copy.dump});
    }
    const gprof_wish wish = {
        .options = options ? &copy : NULL, .caller = GPROF_CALLER(), .is_init = true};
    return status == GPROF_OK ? serve(&wish) : status;
}

gprof_status gprof_shutdown(void)
{
    GPROF_KEEP_ERRNO;
    const gprof_party caller = GPROF_CALLER();
    const uint64_t deadline = gprof_now_ns() + TURN_PATIENCE_NS;
    if (life.stage == STOPPED || take_turn(false, deadline) != GPROF_OK) {
        return gprof_now_ns() < deadline ? GPROF_OK : GPROF_ERROR_TIMEOUT;
    }
    const gprof_remaining remaining =
        life.stage == RUNNING ? gprof_holders_shutdown(caller) : GPROF_REMAINING_INITS;
    const bool stops = remaining == GPROF_REMAINING_NOBODY && !life.held;
    gprof_status status = stops ? stop() : GPROF_OK;
    end_turn();
    if (remaining == GPROF_REMAINING_APPLICATION) {
        status = gprof_flush();
        if (status != GPROF_ERROR_TIMEOUT) {
            gprof_holders_remove_callbacks(caller);
        }
    } else if (remaining == GPROF_REMAINING_NOBODY && !stops) {
        /* The operator's trace goes on, but the host expects to be called no more. */
        status = gprof_flush();
        gprof_external_module.stop();
        gprof_switch_refresh();
        gprof_sinks_remove_all(GPROF_PATIENCE_NS);
    }
    gprof_handlers_run();
    return status;
}

static gprof_status need_text(const char *text, const gprof_wish *wish)
{
    return text ? serve(wish) : gprof_fail(GPROF_ERROR_ARGUMENT, "the config is NULL");
}

gprof_status gprof_configure_file(const char *path)
{
    return need_text(path, &(gprof_wish){.file = path, .caller = GPROF_CALLER()});
}

gprof_status gprof_configure_json(const char *text)
{
    return need_text(text, &(gprof_wish){.json = text, .caller = GPROF_CALLER()});
}

bool gprof_config_is_set(const char *key)
{
    if (life.stage != RUNNING || take_turn(false, gprof_now_ns() + TURN_PATIENCE_NS) != GPROF_OK) {
        return false;
    }
    size_t count = 0;
    const gprof_config_section *const *sections = gprof_config_sections(&count);
    gprof_draft *draft = gprof_draft_new(sections, count);
    const bool *value = draft ? gprof_draft_value(draft, key) : NULL;
    const bool is_set = value && *value;
    gprof_draft_free(draft);
    end_turn();
    return is_set;
}

static gprof_status configure_running(const char *text, gprof_sequel sequel)
{
    return need_text(text, &(gprof_wish){.json = text, .only_if_running = true, .sequel = sequel});
}

static gprof_status enable(gprof_party caller, gprof_word word, uint64_t bits)
{
    GPROF_KEEP_ERRNO;
    const uint64_t none[GPROF_WORD_COUNT] = {0};
    gprof_wish wish = {.caller = caller};
    wish.set[word] = bits;
    const gprof_status status = gprof_switch_check(wish.set);
    if (status != GPROF_OK) {
        return status;
    }
    if (life.stage != RUNNING) {
        return serve(&wish);
    }
    const gprof_status changed = gprof_switch_change(none, wish.set);
    if (changed >= GPROF_OK) {
        gprof_holders_use(caller, bits != 0);
    }
    return changed;
}

gprof_status gprof_enable_profiling(uint64_t flags)
{
    return enable(GPROF_CALLER(), GPROF_WORD_PROFILING, flags);
}

gprof_status gprof_enable_dump(uint64_t flags)
{
    return enable(GPROF_CALLER(), GPROF_WORD_DUMP, flags);
}

static gprof_status ensure_running(void)
{
    const gprof_status status = life.stage == RUNNING ? GPROF_OK : serve(&(gprof_wish){0});
    return status == GPROF_PARTIAL ? GPROF_OK : status;
}

static gprof_status count_callback(gprof_party caller, gprof_status status,
                                   gprof_callback_kind kind, const uint64_t *id)
{
    if (status >= GPROF_OK) {
        gprof_holders_use(caller, false);
        gprof_holders_add_callback(caller, kind, *id);
    }
    return status;
}

gprof_status gprof_add_sink(const gprof_sink *sink, uint64_t *id)
{
    GPROF_KEEP_ERRNO;
    uint64_t unwanted = 0;
    id = id ? id : &unwanted;
    const gprof_status status = ensure_running();
    return count_callback(GPROF_CALLER(), status == GPROF_OK ? gprof_sinks_add(sink, id) : status,
                          GPROF_CALLBACK_SINK, id);
}

gprof_status gprof_add_file_sink(gprof_file_format format, const char *path, uint64_t *id)
{
    GPROF_KEEP_ERRNO;
    gprof_status status = ensure_running();
    if (status == GPROF_OK) {
        status = gprof_sinks_add_file(format, path, id);
    }
    if (status == GPROF_OK) {
        life.has_had_file_sink = true;
        gprof_holders_use(GPROF_CALLER(), false);
    }
    return status;
}

gprof_status gprof_add_subscriber(const gprof_subscriber *subscriber, uint64_t *id)
{
    GPROF_KEEP_ERRNO;
    uint64_t unwanted = 0;
    id = id ? id : &unwanted;
    const gprof_status status = ensure_running();
    return count_callback(GPROF_CALLER(),
                          status == GPROF_OK ? gprof_subscribers_add(subscriber, id) : status,
                          GPROF_CALLBACK_SUBSCRIBER, id);
}

static void serve_driver(void *result)
{
    gprof_status *status = result;
    *status = serve(&(gprof_wish){.from_driver = true});
    if (*status < GPROF_OK && *status != GPROF_ERROR_STATE) {
        gprof_log(GPROF_LOG_ERROR, "cannot start: %s", gprof_last_error());
    } else {
        *status = life.exiting ? GPROF_ERROR_STATE : GPROF_OK;
    }
}

/* The caller holds a loader's lock, which a start-up on another thread may be waiting for. So this
 * never waits for the turn. The host did not ask for a start, and so has kept no stack for one. */
static gprof_status start_from_driver(void)
{
    life.held = true;
    if (life.stage != STOPPED) {
        return GPROF_OK;
    }
    gprof_status status = GPROF_OK;
    gprof_on_spare_stack(serve_driver, &status);
    return status;
}

#define FUNCTION(name) .name = gprof_##name,
static const gprof_functions functions = {
    .size = sizeof functions, .active = &gprof_active, GPROF_FUNCTIONS(FUNCTION)};

__attribute__((used)) gprof_instance gprof_this_instance = {
    .size = sizeof(gprof_instance),
    .start_from_driver = start_from_driver,
    .entry_points = gprof_modules_entry_points,
    .functions = &functions,
};

/* The note that core/base/instance.c looks for: sizes of name and contents, type, name, contents.
 */
__asm__(".pushsection .note.gprof, \"a\", %note\n"
        ".balign 4\n"
        ".long 6, 8, 1\n"
        ".asciz \"" GPROF_INSTANCE_NOTE "\"\n"
        ".balign 4\n"
        ".long gprof_this_instance - .\n"
        ".hidden __ehdr_start\n"
        ".long __ehdr_start - .\n"
        ".popsection");

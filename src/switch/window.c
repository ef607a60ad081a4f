#include "switch/window.h"

#include "core/base/error.h"
#include "core/base/worker.h"
#include "core/record/note.h"
#include "switch/module.h"

/* Ten years. */
#define LONGEST_MS UINT64_C(315360000000)

typedef struct window_settings {
    uint64_t delay_ms;
    uint64_t duration_ms;
    bool paused;
    gprof_step_set steps;
} window_settings;

static const gprof_config_key keys[] = {
    {.name = "window.delay_ms",
     .type = GPROF_KEY_COUNT,
     .offset = offsetof(window_settings, delay_ms),
     .most = LONGEST_MS,
     .help = "hold profiling off for this long after it is first turned on"},
    {.name = "window.duration_ms",
     .type = GPROF_KEY_COUNT,
     .offset = offsetof(window_settings, duration_ms),
     .most = LONGEST_MS,
     .help = "profile for this long after the delay; 0: no limit"},
    {.name = "window.steps",
     .type = GPROF_KEY_STEPS,
     .offset = offsetof(window_settings, steps),
     .help = "profile only these steps, such as \"10-20,50,100-\""},
    {.name = "window.paused",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(window_settings, paused),
     .help = "hold profiling off until gprof_resume() or gprofctl set --resume"},
    {0},
};

static uint64_t run_timer(void *context);

static gprof_worker timer = {.name = "gprof-window", .run = run_timer};

/* Under the switch lock, though the atomics may be read without it. */
static struct {
    window_settings settings;
    uint64_t origin_ns; /* 0 until profiling is wanted */
    _Atomic uint64_t due_ns;
    _Atomic bool paused;
    _Atomic bool has_steps;
    bool inside_steps;
    bool has_opened;
} window;

static uint64_t run_timer(void *context)
{
    (void)context;
    if (gprof_now_ns() >= window.due_ns) {
        gprof_switch_refresh();
    }
    return window.due_ns;
}

static bool is_inside_time(void)
{
    const window_settings *settings = &window.settings;
    const uint64_t opens = window.origin_ns + settings->delay_ms * GPROF_MS;
    const uint64_t closes =
        settings->duration_ms != 0 ? opens + settings->duration_ms * GPROF_MS : GPROF_NEVER;
    const uint64_t now = gprof_now_ns();
    const uint64_t due = now < opens ? opens : now < closes ? closes : GPROF_NEVER;

    const bool moved = atomic_exchange(&window.due_ns, due) != due;
    if (due != GPROF_NEVER && !gprof_worker_start(&timer)) {
        gprof_note_gap("window_stuck", "there is no thread for the window's timer");
    }
    if (moved) {
        gprof_worker_wake(&timer);
    }
    return now >= opens && now < closes;
}

bool gprof_window_is_open(bool wanted)
{
    if (!wanted) {
        window.due_ns = GPROF_NEVER;
        return false;
    }
    if (window.origin_ns == 0) {
        window.origin_ns = gprof_now_ns();
    }
    const bool is_open =
        is_inside_time() && !window.paused && (!window.has_steps || window.inside_steps);
    window.has_opened |= is_open;
    return is_open;
}

static void move_to(uint64_t step, uint64_t and_step)
{
    if (GPROF_LIKELY(!GPROF_LOAD(window.has_steps))) {
        return;
    }
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_SWITCH);
    const gprof_step_set *steps = &window.settings.steps;
    const bool inside = gprof_step_set_has(steps, step) && gprof_step_set_has(steps, and_step);
    const bool changed = inside != window.inside_steps;
    window.inside_steps = inside;
    gprof_unlock(GPROF_LOCK_SWITCH);
    if (changed) {
        gprof_switch_refresh();
    }
}

void gprof_window_step_begins(uint64_t step)
{
    move_to(step, step);
}

/* The time between two chosen steps is inside the window too. */
void gprof_window_step_ended(uint64_t step)
{
    move_to(step, step + 1);
}

static void set_paused(bool paused)
{
    GPROF_KEEP_ERRNO;
    window.paused = paused;
    gprof_switch_refresh();
}

void gprof_pause(void)
{
    set_paused(true);
}

void gprof_resume(void)
{
    set_paused(false);
}

bool gprof_switch_paused(void)
{
    return window.paused;
}

static void apply(const void *data)
{
    const window_settings *next = data;
    window_settings *now = &window.settings;
    if (next->delay_ms != now->delay_ms || next->duration_ms != now->duration_ms) {
        window.origin_ns = 0;
    }
    if (next->paused != now->paused) {
        window.paused = next->paused;
    }
    if (memcmp(next->steps.ranges, now->steps.ranges, sizeof now->steps.ranges) != 0) {
        window.inside_steps = false;
    }
    window.has_steps = next->steps.count != 0;
    *now = *next;
}

static void start(bool from_driver)
{
    (void)from_driver;
    window.paused = window.settings.paused;
}

static void stop(void)
{
    gprof_worker_stop(&timer, gprof_now_ns() + GPROF_SECOND);
    gprof_lock(GPROF_LOCK_SWITCH);
    if (window.origin_ns != 0 && !window.has_opened) {
        gprof_note_gap("window_never_opened",
                       "nothing was profiled: the run ended before its delay or its chosen steps, "
                       "or stayed paused. Steps come from gprof_step_begin()");
    }
    window.settings = (window_settings){0};
    window.origin_ns = 0;
    window.has_steps = false;
    window.inside_steps = false;
    window.has_opened = false;
    gprof_unlock(GPROF_LOCK_SWITCH);
}

static void forked(void)
{
    if (window.origin_ns != 0 && window.due_ns != GPROF_NEVER) {
        gprof_worker_start(&timer);
    }
}

static const gprof_config_section section = {
    .keys = keys, .size = sizeof(window_settings), .apply = apply};

const gprof_module gprof_window_module = {
    .name = "window", .config = &section, .start = start, .stop = stop, .forked = forked};

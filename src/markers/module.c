/* The markers that programs already have, as our ranges, spans and marks. A library that has been
 * given our functions keeps them for good, and they do nothing while all is off. */
#include "switch/module.h"
#include "core/record/note.h"
#include "markers/interfaces.h"
#include "markers/labels.h"
#include "markers/offer.h"
#include "markers/tool.h"

typedef struct settings {
    bool attach;
    gprof_text_list ignored_domains;
} settings;

static _Atomic bool may_attach = true;
static _Atomic bool leaving;

/* Any moment at which the host may have loaded libroctx64 is one to look for it. */
static bool get_ready(void)
{
    if (!may_attach) {
        return false;
    }
    gprof_marker_nesting_setup();
    gprof_roctx_attach();
    return true;
}

static bool attach_nvtx(gprof_nvtx_get_table get_table)
{
    return get_ready() && gprof_nvtx_attach(get_table);
}

static void attach_itt(const gprof_itt_client *client, int groups)
{
    if (get_ready()) {
        gprof_itt_attach(client, groups);
    }
}

static void start(bool from_driver)
{
    if (!get_ready()) {
        return;
    }
    for (const gprof_marker_variable *each = gprof_marker_variables; each->name; each++) {
        const char *chosen_by = gprof_marker_other_tool(each);
        if (chosen_by) {
            gprof_note_info("markers_other_tool", "%s markers go to the tool that %s chooses",
                            each->interface, chosen_by);
        }
    }
    if (!from_driver) {
        gprof_markers_offer();
    }
}

static void on_device(gprof_thread *thread, const gprof_device_event *event)
{
    (void)thread;
    (void)event;
    get_ready();
}

static void flush(void)
{
    if (get_ready()) {
        gprof_roctx_check();
    }
}

static void leave(void)
{
    leaving = true;
}

static void stop(void)
{
    if (!leaving) {
        gprof_markers_withdraw();
    }
}

static void apply(const void *applied)
{
    may_attach = ((const settings *)applied)->attach;
    gprof_marker_domains_ignore(&((const settings *)applied)->ignored_domains);
}

static const gprof_config_key keys[] = {
    {.name = "markers.attach",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, attach),
     .initial = "true",
     .help = "take NVTX, ITT and ROCTX markers; read at start-up and at a library's first marker"},
    /* oneTBB has a task for each piece of each loop, also inside drivers. They name no layer. */
    {.name = "markers.ignored_domains",
     .type = GPROF_KEY_LIST,
     .offset = offsetof(settings, ignored_domains),
     .initial = "[\"tbb\", \"tbb.*\"]",
     .help = "globs of the NVTX and ITT domains to leave out; read as a domain is first made"},
    {0},
};

static const gprof_config_section config = {.keys = keys, .size = sizeof(settings), .apply = apply};
static const gprof_listener listener = {
    .profiling = GPROF_PROFILING_ALL, .dump = GPROF_DUMP_ALL, .on_device = on_device};
static const gprof_markers_entry_points entry_points = {sizeof entry_points, attach_nvtx,
                                                        attach_itt};

const gprof_module gprof_markers_module = {
    .name = "markers",
    .config = &config,
    .listener = &listener,
    .entry_points = &entry_points,
    .start = start,
    .flush = flush,
    .leave = leave,
    .stop = stop,
};

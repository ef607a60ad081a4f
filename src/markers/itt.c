/* ITT's functions. Those that are not here stay as they are without a tool. */
#include "core/record/note.h"
#include "markers/interfaces.h"
#include "markers/labels.h"
#include "markers/pairs.h"

#include <string.h>

static gprof_marker_domain domain_of(const gprof_itt_domain *domain)
{
    return (gprof_marker_domain){GPROF_INTERFACE_ITT, domain ? domain->name : NULL};
}

static gprof_itt_domain *domain_create(const char *name)
{
    gprof_marker_label *label = gprof_marker_domain_label_of(name);
    return label ? &label->domain : NULL;
}

static gprof_itt_string *string_handle_create(const char *text)
{
    gprof_marker_label *label = gprof_marker_label_of(text);
    return label ? &label->string : NULL;
}

static void task_begin(const gprof_itt_domain *domain, gprof_itt_id id, gprof_itt_id parent,
                       const gprof_itt_string *name)
{
    (void)id;
    (void)parent;
    if (gprof_markers_nest() && gprof_marker_is_heard(domain)) {
        const gprof_marker_message message = gprof_marker_message_of(name);
        gprof_marker_push(domain_of(domain), &message);
    }
}

/* Such a task has a function's address for its name. */
static void task_begin_fn(const gprof_itt_domain *domain, gprof_itt_id id, gprof_itt_id parent,
                          const void *function)
{
    (void)function;
    task_begin(domain, id, parent, NULL);
}

static void task_end(const gprof_itt_domain *domain)
{
    if (gprof_markers_nest() && gprof_marker_is_heard(domain)) {
        gprof_marker_pop(domain_of(domain));
    }
}

static void note_own_time(void)
{
    if (gprof_profiling_on(GPROF_PROFILING_HOST)) {
        gprof_note_gap("markers_with_own_times",
                       "ITT tasks that bring time stamps of their own are left out");
    }
}

/* A task that is reported after the fact would show as one of no length. It is left out, but must
 * still take its end. */
static void task_begin_ex(const gprof_itt_domain *domain)
{
    if (gprof_markers_nest() && gprof_marker_is_heard(domain)) {
        gprof_marker_push(domain_of(domain), NULL);
        note_own_time();
    }
}

static void span_begin(const gprof_itt_domain *domain, gprof_itt_id id, gprof_itt_id parent,
                       const gprof_itt_string *name)
{
    (void)parent;
    if (gprof_marker_is_heard(domain)) {
        gprof_marker_start(domain_of(domain), &id, sizeof id, name ? name->text : NULL);
    }
}

static void span_end(const gprof_itt_domain *domain, gprof_itt_id id)
{
    gprof_marker_stop(domain_of(domain), &id, sizeof id);
}

static void marker(const gprof_itt_domain *domain, gprof_itt_id id, const gprof_itt_string *name,
                   int scope)
{
    (void)id;
    (void)scope;
    if (gprof_marker_is_heard(domain)) {
        gprof_mark(name ? name->text : NULL, domain_of(domain).name);
    }
}

/* A function may leave out the last of its arguments, as the ABIs of x86-64 and AArch64 allow. */
static const struct {
    const char *name;
    void *function;
} ours[] = {
    {"__itt_domain_create", (void *)domain_create},
    {"__itt_string_handle_create", (void *)string_handle_create},
    {"__itt_task_begin", (void *)task_begin},
    {"__itt_task_begin_fn", (void *)task_begin_fn},
    {"__itt_task_begin_ex", (void *)task_begin_ex},
    {"__itt_task_begin_fn_ex", (void *)task_begin_ex},
    {"__itt_task_end", (void *)task_end},
    {"__itt_task_end_ex", (void *)task_end},
    {"__itt_task_begin_overlapped", (void *)span_begin},
    {"__itt_task_begin_overlapped_ex", (void *)note_own_time},
    {"__itt_task_end_overlapped", (void *)span_end},
    {"__itt_region_begin", (void *)span_begin},
    {"__itt_region_end", (void *)span_end},
    {"__itt_marker", (void *)marker},
};

void gprof_itt_attach(const gprof_itt_client *client, int groups)
{
    for (const gprof_itt_function *theirs = client->functions; theirs->name; theirs++) {
        for (size_t i = 0; i < GPROF_COUNT(ours); i++) {
            if ((theirs->groups & groups) && strcmp(theirs->name, ours[i].name) == 0) {
                *theirs->slot = ours[i].function;
            }
        }
    }
}

#include "markers/labels.h"

#include "core/base/handle_map.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/note.h"
#include "core/record/registry.h"

#include <stdlib.h>
#include <string.h>

#define MEMORY_MIB 16
#define TOO_MANY "(too many names)"

typedef struct stored {
    gprof_marker_label label;
    struct stored *older; /* keeps in reach the one that lost a race for its place in the map */
    char text[];
} stored;

static gprof_handle_map labels;
static stored *_Atomic newest;
static _Atomic size_t used_bytes;

static gprof_text_list ignored_domains; /* under the switch lock */

static gprof_marker_label *refuse(void)
{
    static gprof_marker_label too_many = {.string.text = TOO_MANY,
                                          .domain = {.is_enabled = 1, .name = TOO_MANY}};
    gprof_note_gap("markers_too_many_names",
                   "the strings that the program has registered fill %d MiB, so later ones are "
                   "called " TOO_MANY,
                   MEMORY_MIB);
    return &too_many;
}

static gprof_marker_label *add(uint64_t key, const char *text, size_t length)
{
    GPROF_KEEP_ERRNO;
    const size_t size = sizeof(stored) + length + 1;
    stored *made = used_bytes + size <= MEMORY_MIB * GPROF_MIB ? calloc(1, size) : NULL;
    if (!made) {
        return refuse();
    }
    used_bytes += size;
    memcpy(made->text, text, length);
    /* Python's bindings register every message, so these must not crowd out kernels' names. */
    const gprof_name name = length != 0 ? gprof_intern_dynamic(made->text) : 0;
    made->label = (gprof_marker_label){.string = {.text = made->text, .for_tool = name},
                                       .domain = {.is_enabled = 1, .name = made->text}};
    made->older = atomic_exchange(&newest, made);
    gprof_handle_map_put(&labels, key, made, 0, NULL);
    return &made->label;
}

gprof_marker_label *gprof_marker_label_of(const char *text)
{
    if (!text) {
        return NULL;
    }
    const size_t length = gprof_text_length(text, GPROF_NAME_MAX);
    const uint64_t key = gprof_hash(text, length, 0);
    stored *known = gprof_handle_map_find(&labels, key);
    return known ? &known->label : add(key, text, length);
}

gprof_marker_label *gprof_marker_domain_label_of(const char *name)
{
    gprof_marker_label *label = gprof_marker_label_of(name);
    if (label && !label->is_domain) {
        GPROF_KEEP_ERRNO;
        gprof_lock(GPROF_LOCK_SWITCH);
        if (!label->is_domain && gprof_text_list_matches(&ignored_domains, label->domain.name, 0)) {
            label->domain.is_ignored = 1;
        }
        label->is_domain = true;
        gprof_unlock(GPROF_LOCK_SWITCH);
    }
    return label;
}

void gprof_marker_domains_ignore(const gprof_text_list *globs)
{
    ignored_domains = *globs;
}

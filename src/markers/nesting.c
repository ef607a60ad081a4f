#include "markers/nesting.h"

#include "core/base/text.h"
#include "core/record/note.h"
#include "core/record/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct push {
    gprof_marker_domain domain;
    gprof_range range; /* 0 if it opened none */
    gprof_entry op;
    uint32_t depth;
} push;

/* A thread's open pushes. Those made outside all ranges while all is off are left out: whatever is
 * here lies inside them, so their pops come when their domain has nothing here. */
typedef struct stack {
    uint32_t count;
    uint64_t beyond; /* pushes that found it full */
    push pushes[GPROF_RANGE_DEPTH];
} stack;

_Atomic bool gprof_markers_were_pushed;
static gprof_local_slot slot;

static void register_slot(void)
{
    slot = gprof_local_register();
}

void gprof_marker_nesting_setup(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    gprof_process_setup();
    pthread_once(&once, register_slot);
}

/* The stack stays with the thread's state, as its ranges do across a fork. When no range is open,
 * what it holds has been ended by others, or is an earlier thread's. */
static stack *stack_for_push(gprof_thread *thread)
{
    gprof_local *local = gprof_thread_local(thread, slot);
    if (GPROF_UNLIKELY(!local->data)) {
        GPROF_KEEP_ERRNO;
        local->data = calloc(1, sizeof(stack));
        gprof_markers_were_pushed = true;
    }
    stack *open = local->data;
    if (open && thread->depth == 0) {
        open->count = 0;
        open->beyond = 0;
    }
    return open;
}

/* PyTorch appends these to an op's name, and they differ at each call. */
static const char *find_appendix(const char *text)
{
    static const char *const appendices[] = {", seq = ", ", op_id = ", ", sizes = "};
    const char *comma = text ? strchr(text, ',') : NULL;
    for (; comma; comma = strchr(comma + 1, ',')) {
        for (size_t i = 0; i < GPROF_COUNT(appendices); i++) {
            if (strncmp(comma, appendices[i], strlen(appendices[i])) == 0) {
                return comma;
            }
        }
    }
    return NULL;
}

static gprof_range begin_range(const char *domain, const gprof_marker_message *message)
{
    gprof_range_attributes attributes = {.size = sizeof attributes, .detail = domain};
    if (message->name != 0) {
        return domain ? gprof_range_begin_named_with(message->name, &attributes)
                      : gprof_range_begin_named(message->name);
    }
    const char *appendix = find_appendix(message->text);
    if (!appendix) {
        return gprof_range_begin_with(message->text, domain ? &attributes : NULL);
    }
    char name[GPROF_NAME_MAX + 1];
    gprof_text_copy(name, GPROF_MIN(sizeof name, (size_t)(appendix - message->text) + 1),
                    message->text);
    attributes.detail = appendix + strlen(", ");
    return gprof_range_begin_with(name, &attributes);
}

static void open_range(const gprof_thread *thread, push *made, const gprof_marker_message *message)
{
    made->depth = thread->depth;
    made->range = message && GPROF_ACTIVE() ? begin_range(made->domain.name, message) : 0;
    made->op = thread->op;
}

void gprof_marker_push(gprof_marker_domain domain, const gprof_marker_message *message)
{
    gprof_thread *thread = gprof_thread_self();
    stack *open = thread && (GPROF_ACTIVE() || thread->depth != 0) ? stack_for_push(thread) : NULL;
    if (!open) {
        return;
    }
    if (GPROF_UNLIKELY(open->count == GPROF_COUNT(open->pushes))) {
        if (open->beyond++ == 0) {
            gprof_note_gap("ranges_too_deep",
                           "markers nested more than %d deep are left out: is a pop missing?",
                           GPROF_RANGE_DEPTH);
        }
        return;
    }
    push *made = &open->pushes[open->count++];
    made->domain = domain;
    open_range(thread, made, message);
}

/* Each library may have made its own copy of a domain. */
static bool is_same_domain(gprof_marker_domain a, gprof_marker_domain b)
{
    return a.interface == b.interface &&
           (a.name == b.name || (a.name && b.name && strcmp(a.name, b.name) == 0));
}

static bool is_open(const gprof_thread *thread, const push *made)
{
    return made->depth < thread->depth && thread->frames[made->depth].token == made->range;
}

static void reopen(const gprof_thread *thread, push *cut)
{
    char text[GPROF_NAME_MAX + 1];
    gprof_marker_message message = {.name = cut->op};
    if (cut->op >= GPROF_LOCAL_NAME) {
        gprof_text_copy(text, sizeof text, thread->local_names[cut->depth]);
        message = (gprof_marker_message){.text = text};
    }
    open_range(thread, cut, &message);
    gprof_note_info("markers_cross",
                    "ranges of different domains overlap without nesting. One that outlasts its "
                    "parent is recorded in pieces, which are counted apart");
}

/* Domains are independent of each other, but ranges nest. So the pushes inside the one that ends
 * are cut there, and go on as new ranges. */
static GPROF_COLD void pop_from_beneath(const gprof_thread *thread, stack *open, uint32_t index)
{
    const push ended = open->pushes[index];
    const bool cuts = is_open(thread, &ended);
    bool was_open[GPROF_COUNT(open->pushes)];
    open->count--;
    for (uint32_t i = index; i < open->count; i++) {
        open->pushes[i] = open->pushes[i + 1];
        was_open[i] = is_open(thread, &open->pushes[i]);
    }
    gprof_range_end(ended.range);
    for (uint32_t i = index; cuts && i < open->count; i++) {
        if (was_open[i]) {
            reopen(thread, &open->pushes[i]);
        }
    }
}

void gprof_marker_pop(gprof_marker_domain domain)
{
    gprof_thread *thread = gprof_thread_self();
    stack *open = thread && thread->depth != 0 ? gprof_thread_local(thread, slot)->data : NULL;
    if (!open) {
        return;
    }
    if (GPROF_UNLIKELY(open->beyond != 0)) {
        open->beyond--;
        return;
    }
    for (uint32_t i = open->count; i-- > 0;) {
        if (!is_same_domain(open->pushes[i].domain, domain)) {
            continue;
        }
        if (GPROF_LIKELY(i + 1 == open->count)) {
            gprof_range_end(open->pushes[--open->count].range);
        } else {
            pop_from_beneath(thread, open, i);
        }
        return;
    }
}

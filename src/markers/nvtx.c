/* NVTX's functions. Those that are not here stay as they are without a tool. */
#include "core/record/registry.h"
#include "markers/interfaces.h"
#include "markers/labels.h"
#include "markers/pairs.h"

#include <wchar.h>

/* Room for a name, and for the character at which it is cut. */
typedef char utf8[GPROF_NAME_MAX + 5];

/* The C library's conversion would depend on the host's locale. */
static const char *narrow(const wchar_t *wide, utf8 text)
{
    static const unsigned char first_marks[] = {0, 0xc0, 0xe0, 0xf0};
    if (!wide) {
        return NULL;
    }
    size_t length = 0;
    for (; *wide && length < GPROF_NAME_MAX; wide++) {
        uint32_t point = (uint32_t)*wide;
        if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) {
            point = 0xfffd;
        }
        unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        text[length++] = (char)(first_marks[more] | point >> 6 * more);
        while (more-- > 0) {
            text[length++] = (char)(0x80 | (point >> 6 * more & 0x3f));
        }
    }
    text[length] = '\0';
    return text;
}

static gprof_marker_message message_of(const gprof_nvtx_event *event, utf8 buffer)
{
    switch (event ? event->message_type : 0) {
    case GPROF_NVTX_MESSAGE_TEXT:
        return (gprof_marker_message){.text = event->message};
    case GPROF_NVTX_MESSAGE_WIDE:
        return (gprof_marker_message){.text = narrow(event->message, buffer)};
    case GPROF_NVTX_MESSAGE_REGISTERED:
        return gprof_marker_message_of(event->message);
    default:
        return (gprof_marker_message){0};
    }
}

static gprof_marker_domain domain_of(const gprof_marker_label *label)
{
    return (gprof_marker_domain){GPROF_INTERFACE_NVTX, label ? label->domain.name : NULL};
}

static bool is_heard(const gprof_marker_label *domain)
{
    return gprof_marker_is_heard(domain ? &domain->domain : NULL);
}

/* These three have the buffer, so that their callers need no stack while all is off. */
static __attribute__((noinline)) void record_mark(const gprof_marker_label *domain,
                                                  const gprof_nvtx_event *event)
{
    utf8 buffer;
    gprof_mark(message_of(event, buffer).text, domain_of(domain).name);
}

static __attribute__((noinline)) uint64_t record_start(const gprof_marker_label *domain,
                                                       const gprof_nvtx_event *event)
{
    (void)domain;
    utf8 buffer;
    return gprof_span_begin(message_of(event, buffer).text);
}

static __attribute__((noinline)) int record_push(const gprof_marker_label *domain,
                                                 const gprof_nvtx_event *event)
{
    utf8 buffer;
    const gprof_marker_message message = message_of(GPROF_ACTIVE() ? event : NULL, buffer);
    gprof_marker_push(domain_of(domain), &message);
    return GPROF_NVTX_NO_DEPTH;
}

/* NVTX has four forms of each: in a domain, and in the default one with an event, a text or a wide
 * text. */
#define FORMS(type, verb, is_wanted, otherwise)                                              \
    static type verb##_in(const gprof_marker_label *domain, const gprof_nvtx_event *event)   \
    {                                                                                        \
        return (is_wanted) && is_heard(domain) ? record_##verb(domain, event) : (otherwise); \
    }                                                                                        \
    static type verb(const gprof_nvtx_event *event)                                          \
    {                                                                                        \
        return verb##_in(NULL, event);                                                       \
    }                                                                                        \
    static type verb##_text(const char *text)                                                \
    {                                                                                        \
        return (is_wanted) ? record_##verb(NULL, EVENT(TEXT, text)) : (otherwise);           \
    }                                                                                        \
    static type verb##_wide(const wchar_t *text)                                             \
    {                                                                                        \
        return (is_wanted) ? record_##verb(NULL, EVENT(WIDE, text)) : (otherwise);           \
    }
#define EVENT(type, text) \
    (&(gprof_nvtx_event){.message_type = GPROF_NVTX_MESSAGE_##type, .message = (text)})

FORMS(void, mark, GPROF_ACTIVE(), (void)0)
FORMS(uint64_t, start, gprof_markers_span(), 0)
FORMS(int, push, gprof_markers_nest(), GPROF_NVTX_NO_DEPTH)

static void end_in(const gprof_marker_label *domain, uint64_t span)
{
    (void)domain;
    gprof_span_end(span);
}

static int pop_in(const gprof_marker_label *domain)
{
    if (gprof_markers_nest() && is_heard(domain)) {
        gprof_marker_pop(domain_of(domain));
    }
    return GPROF_NVTX_NO_DEPTH;
}

static int pop(void)
{
    return pop_in(NULL);
}

static gprof_marker_label *domain_wide(const wchar_t *text)
{
    utf8 buffer;
    return gprof_marker_domain_label_of(narrow(text, buffer));
}

static gprof_marker_label *register_text(const gprof_marker_label *domain, const char *text)
{
    (void)domain;
    return gprof_marker_label_of(text);
}

static gprof_marker_label *register_wide(const gprof_marker_label *domain, const wchar_t *text)
{
    (void)domain;
    utf8 buffer;
    return gprof_marker_label_of(narrow(text, buffer));
}

#define ROW(slot, function) [GPROF_NVTX_##slot] = (gprof_nvtx_function)(function)

static const gprof_nvtx_function plain[] = {
    ROW(MARK, mark),
    ROW(MARK_TEXT, mark_text),
    ROW(MARK_WIDE, mark_wide),
    ROW(START, start),
    ROW(START_TEXT, start_text),
    ROW(START_WIDE, start_wide),
    ROW(END, gprof_span_end),
    ROW(PUSH, push),
    ROW(PUSH_TEXT, push_text),
    ROW(PUSH_WIDE, push_wide),
    ROW(POP, pop),
};

static const gprof_nvtx_function with_domains[] = {
    ROW(MARK_IN, mark_in),
    ROW(START_IN, start_in),
    ROW(END_IN, end_in),
    ROW(PUSH_IN, push_in),
    ROW(POP_IN, pop_in),
    ROW(REGISTER_TEXT, register_text),
    ROW(REGISTER_WIDE, register_wide),
    ROW(DOMAIN_TEXT, gprof_marker_domain_label_of),
    ROW(DOMAIN_WIDE, domain_wide),
};

static bool fill(const gprof_nvtx_callbacks *client, int module, const gprof_nvtx_function *ours,
                 size_t our_count)
{
    gprof_nvtx_function **slots = NULL;
    unsigned count = 0;
    if (!client->get_slots(module, &slots, &count)) {
        return false;
    }
    for (size_t i = 0; i < GPROF_MIN(count, our_count); i++) {
        if (ours[i] && slots[i]) {
            *slots[i] = ours[i];
        }
    }
    return true;
}

bool gprof_nvtx_attach(gprof_nvtx_get_table get_table)
{
    const gprof_nvtx_callbacks *client = get_table(GPROF_NVTX_CALLBACKS);
    if (!client || client->size < sizeof *client ||
        !fill(client, GPROF_NVTX_PLAIN, plain, GPROF_COUNT(plain))) {
        return false;
    }
    fill(client, GPROF_NVTX_DOMAINS, with_domains, GPROF_COUNT(with_domains));
    return true;
}

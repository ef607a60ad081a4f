#include "core/record/note.h"

#include "core/base/error.h"
#include "core/record/registry.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Atomic uint32_t session = 1;
static _Atomic uint32_t session_with_gap;

static void add_note(uint32_t flags, const char *code, const char *format, va_list arguments)
{
    GPROF_KEEP_ERRNO;
    char message[GPROF_NAME_MAX + 1];
    vsnprintf(message, sizeof message, format, arguments);
    const gprof_note_entry note = {
        .session = session,
        .flags = flags,
        .code = gprof_intern_for_note(GPROF_ENTRY_TEXT, code, strlen(code)),
        .message = gprof_intern_for_note(GPROF_ENTRY_TEXT, message, strlen(message)),
    };
    if (flags & GPROF_FLAG_GAP) {
        session_with_gap = note.session;
    }
    const uint32_t known_bytes = gprof_registry.size;
    const gprof_entry entry = gprof_intern_for_note(GPROF_ENTRY_NOTE, &note, sizeof note);
    if (entry * sizeof(gprof_entry_header) >= known_bytes) {
        gprof_log(flags & GPROF_FLAG_GAP ? GPROF_LOG_WARNING : GPROF_LOG_INFO, "%s", message);
    }
}

void gprof_note_gap(const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(GPROF_FLAG_GAP, code, format, arguments);
    va_end(arguments);
}

void gprof_note_info(const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(0, code, format, arguments);
    va_end(arguments);
}

static void note_full_registry(bool of_stacks)
{
    static _Atomic uint32_t noted_in[2];
    if (atomic_exchange(&noted_in[of_stacks], session) != session) {
        gprof_note_gap("names_full", "the table of names is full, so later %s",
                       of_stacks ? "call stacks are left out" : "names show as unknown");
    }
}

__attribute__((constructor(101))) static void watch_registry(void)
{
    gprof_registry_on_full(note_full_registry);
}

uint32_t gprof_session(void)
{
    return session;
}

void gprof_begin_session(void)
{
    session++;
}

bool gprof_session_has_gap(void)
{
    return session_with_gap == session;
}

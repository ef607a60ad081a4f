/* The format has no quoting outside arguments, so a name must never part a field or a line. */
#include "core/base/escape.h"
#include "core/base/text.h"
#include "export/atp/state.h"

#include <stdarg.h>

void gprof_atp_field(gprof_printer *printer, const char *text, const char *space)
{
    char name[GPROF_NAME_MAX + 1];
    char escaped[GPROF_ESCAPED_MAX(sizeof name)];
    gprof_text_copy(name, sizeof name, text && *text ? text : "_");
    for (const char *at = name; *at;) {
        /* Angle brackets, quotes and backslashes do no harm here, and C++ names are full of some.
         */
        const size_t plain = strcspn(at, " <\"\\");
        gprof_print_bytes(printer, escaped,
                          (size_t)(gprof_escape_json(escaped, at, plain) - escaped));
        at += plain;
        if (*at == ' ') {
            gprof_print(printer, space);
            at++;
        } else if (*at) {
            gprof_print_bytes(printer, at++, 1);
        }
    }
}

void gprof_atp_printf(gprof_printer *printer, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gprof_print(printer, text);
}

const char *gprof_atp_text(gprof_printer *printer)
{
    gprof_print_end(printer);
    return printer->text;
}

#include "cli/old_arguments.h"

#include "cli/verbs.h"
#include "core/base/command_line.h"
#include "reader/decoder/decoder.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static const char *hide(const char *command_line)
{
    static _Thread_local char shown[GPROF_COMMAND_LINE_BYTES];
    const size_t length = strcspn(command_line, " ");
    snprintf(shown, sizeof shown, "%.*s%s", (int)length, command_line,
             command_line[length] ? " " GPROF_LEFT_OUT : "");
    return shown;
}

static const char *show(const char *command_line)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (strchr(command_line, ' ') && !atomic_flag_test_and_set(&has_warned)) {
        gprof_cli_fail(0, "an older gprof recorded the whole command line, and jsonl keeps it in "
                          "the 'process' record; every other format leaves the arguments out");
    }
    return command_line;
}

void gprof_hide_old_arguments(void)
{
    gprof_decoder_filter_old_command_lines(hide);
}

void gprof_show_old_arguments(void)
{
    gprof_decoder_filter_old_command_lines(show);
}

/* gprofctl: picks the verb. */
#include "cli/verbs.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "offline/demangle.h"
#include "reader/decoder/decoder.h"

#include <argp.h>
#include <gprof/base.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    const char *help;
    int (*run)(int argc, char **argv);
} verbs[] = {
#define VERB_ROW(verb, help) {#verb, help, gprof_verb_##verb},
    GPROF_VERBS(VERB_ROW)
#undef VERB_ROW
};

int gprof_cli_fail(int status, const char *format, ...)
{
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fputs("gprofctl: ", stderr);
    gprof_put_terminal(stderr, message);
    fputc('\n', stderr);
    return status;
}

static void print_usage(FILE *out)
{
    fputs("Usage: gprofctl VERB [ARGUMENT...]\n\n", out);
    for (size_t i = 0; i < GPROF_COUNT(verbs); i++) {
        fprintf(out, "  %-8s %s\n", verbs[i].name, verbs[i].help);
    }
    fputs("\n'gprofctl VERB --help' describes a verb.\n", out);
}

int main(int argc, char **argv)
{
    argp_err_exit_status = GPROF_EXIT_USAGE;
    if (argc < 2) {
        print_usage(stderr);
        return GPROF_EXIT_USAGE;
    }
    const char *verb = argv[1];
    if (strcmp(verb, "--help") == 0 || strcmp(verb, "-h") == 0 || strcmp(verb, "help") == 0) {
        print_usage(stdout);
        return GPROF_EXIT_OK;
    }
    if (strcmp(verb, "--version") == 0) {
        printf("gprofctl %s\n", gprof_version());
        return GPROF_EXIT_OK;
    }

    gprof_decoder_demangle_kernels(gprof_demangle);
    gprof_nearest nearest = {.typed = verb};
    for (size_t i = 0; i < GPROF_COUNT(verbs); i++) {
        if (strcmp(verb, verbs[i].name) == 0) {
            static char program[32];
            snprintf(program, sizeof program, "gprofctl %s", verbs[i].name);
            argv[1] = program;
            return verbs[i].run(argc - 1, argv + 1);
        }
        gprof_nearest_offer(&nearest, verbs[i].name);
    }
    return gprof_cli_fail(GPROF_EXIT_USAGE, "there is no verb '%s'; did you mean '%s'?", verb,
                          nearest.name);
}

/* The command line of `run`. */
#include "cli/run/run.h"

#include "cli/verbs.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

/* Flags that stand for a config key, and share its help. */
static const struct shortcut {
    const char *flag;
    const char *argument; /* NULL for a flag that takes none, and means `value` */
    const char *key;
    const char *value;
    const char *help; /* where the key's own would mislead */
} shortcuts[] = {
    {.flag = "paused", .key = "window.paused", .value = "true"},
    {.flag = "delay-ms", .argument = "N", .key = "window.delay_ms"},
    {.flag = "duration-ms", .argument = "N", .key = "window.duration_ms"},
    {.flag = "steps", .argument = "10-20,50", .key = "window.steps"},
    {.flag = "overhead-percent", .argument = "N", .key = "overhead_percent"},
    {.flag = "flush-ms", .argument = "N", .key = "recording.flush_ms"},
    {.flag = "dump-dir", .argument = "FOLDER", .key = "dumps.directory"},
    {.flag = "include", .argument = "GLOBS", .key = "api.include"},
    {.flag = "exclude", .argument = "GLOBS", .key = "api.exclude"},
    {.flag = "filter-file", .argument = "FILE", .key = "api.filter_file"},
    {.flag = "max-calls", .argument = "N", .key = "api.max_calls"},
    {.flag = "no-collapse-polls",
     .key = "api.collapse_polls",
     .value = "false",
     .help = "record each of a run of equal polls"},
    {.flag = "stacks", .key = "api.stacks", .value = "true"},
    {.flag = "cpu-counters", .key = "api.cpu_counters", .value = "true"},
};

enum {
    OPTION_PROFILING = 256,
    OPTION_DUMP,
    OPTION_CONFIG,
    OPTION_SET,
    OPTION_KEYS,
    OPTION_OPENCL_LIBRARY,
    OPTION_OPENCL_REDIRECT,
    OPTION_INTERPRETER,
    OPTION_SHORTCUTS
};

enum {
    GROUP_GENERAL = 1,
    GROUP_RECORDING,
    GROUP_API
};

static const struct argp_option general[] = {
    {"output", 'o', "TRACE", 0,
     "the trace, which is replaced; %p is the pid, %h the host, %r the rank, %t the time "
     "(gprof-%p.gprof)",
     GROUP_GENERAL},
    {"profiling", OPTION_PROFILING, "A,B", 0, "the whole set of profiling switches, or all or none",
     GROUP_GENERAL},
    {"dump", OPTION_DUMP, "A,B", 0, "the whole set of dump switches, or all or none",
     GROUP_GENERAL},
    {"config", OPTION_CONFIG, "FILE", 0, "a JSON config; the other flags win over it",
     GROUP_GENERAL},
    {"set", OPTION_SET, "KEY=VALUE", 0, "any config key; may be repeated", GROUP_GENERAL},
    {"help-keys", OPTION_KEYS, NULL, 0, "list the config keys", GROUP_GENERAL},
#ifdef GPROF_WITH_OPENCL
    {"opencl-library", OPTION_OPENCL_LIBRARY, "FILE", 0,
     "the program's OpenCL library, if that is a vendor's own and no loader", GROUP_GENERAL},
    {"opencl-redirect", OPTION_OPENCL_REDIRECT, NULL, 0,
     "also reach a program that opens that library by its full path", GROUP_GENERAL},
#endif
    {"quiet", 'q', NULL, 0, "print no summary", GROUP_GENERAL},
    /* `python -m gprof` leaves it to this parser to find where the options end. It gives the words
     * that go before the script, or before `-m MODULE`, one by one. */
    {"interpreter", OPTION_INTERPRETER, "WORD", OPTION_HIDDEN, NULL, GROUP_GENERAL},
    {NULL, 'm', "MODULE", OPTION_HIDDEN, NULL, GROUP_GENERAL},
    {.doc = "When and how to record:", .group = GROUP_RECORDING},
    {.doc = "Driver calls (these add api to the default switches):", .group = GROUP_API},
};

static void add_setting(gprof_run_options *options, const char *flag, const char *key,
                        const char *value)
{
    options->settings[options->setting_count++] = (gprof_run_setting){flag, key, value};
}

static void add_word(gprof_run_options *options, char *word)
{
    options->command[options->word_count++] = word;
}

static void take_command(gprof_run_options *options, struct argp_state *state)
{
    if (options->opencl_redirect && !options->opencl_library) {
        argp_error(state, "--opencl-redirect needs --opencl-library");
    }
    while (state->next < state->argc) {
        add_word(options, state->argv[state->next++]);
    }
    options->has_program = true;
}

static error_t parse_option(int option, char *value, struct argp_state *state)
{
    gprof_run_options *options = state->input;
    switch (option) {
    case 'o':
        if (*value == '\0') {
            argp_error(state, "-o needs a name; for no trace, use --set output=null");
        }
        options->output = value;
        return 0;
    case 'q':
        options->quiet = true;
        return 0;
    case OPTION_PROFILING:
    case OPTION_DUMP:
        options->switches[option == OPTION_DUMP ? GPROF_WORD_DUMP : GPROF_WORD_PROFILING] = value;
        return 0;
    case OPTION_CONFIG:
        options->config = value;
        return 0;
    case OPTION_OPENCL_LIBRARY:
        if (*value == '\0') {
            argp_error(state, "--opencl-library needs the library's path");
        }
        options->opencl_library = value;
        return 0;
    case OPTION_OPENCL_REDIRECT:
        options->opencl_redirect = true;
        return 0;
    case OPTION_SET: {
        const char *key = strsep(&value, "=");
        if (!value) {
            exit(gprof_cli_fail(GPROF_EXIT_USAGE, "--set takes KEY=VALUE, not '%s'", key));
        }
        add_setting(options, "set", key, value);
        return 0;
    }
    case OPTION_KEYS:
        gprof_print_keys(stdout);
        exit(GPROF_EXIT_OK);
    case OPTION_INTERPRETER:
        add_word(options, value);
        return 0;
    case 'm':
        if (options->word_count == 0) {
            argp_error(state, "-m is an option of 'python -m gprof'");
        }
        add_word(options, "-m");
        add_word(options, value);
        take_command(options, state);
        return 0;
    case ARGP_KEY_ARGS:
        take_command(options, state);
        return 0;
    case ARGP_KEY_END:
        if (!options->has_program) {
            argp_error(state, "name the program to run");
        }
        return 0;
    default:
        break;
    }
    const size_t index = (size_t)option - OPTION_SHORTCUTS;
    if (index >= GPROF_COUNT(shortcuts)) {
        return ARGP_ERR_UNKNOWN;
    }
    add_setting(options, shortcuts[index].flag, shortcuts[index].key,
                value ? value : shortcuts[index].value);
    return 0;
}

static char *add_switches_to_help(int part, const char *text, void *input)
{
    (void)input;
    char *longer = NULL;
    size_t size = 0;
    FILE *out = part == ARGP_KEY_HELP_POST_DOC ? open_memstream(&longer, &size) : NULL;
    if (!out) {
        return (char *)text;
    }
    gprof_print_switches(out);
    fputs(text, out);
    fclose(out);
    return longer;
}

static struct argp_option describe_shortcut(size_t index)
{
    const struct shortcut *shortcut = &shortcuts[index];
    const gprof_config_key *key = gprof_key_find(shortcut->key);
    return (struct argp_option){
        .name = shortcut->flag,
        .key = OPTION_SHORTCUTS + (int)index,
        .arg = shortcut->argument,
        .doc = shortcut->help || !key ? shortcut->help : key->help,
        .group = strncmp(shortcut->key, "api.", strlen("api.")) == 0 ? GROUP_API : GROUP_RECORDING,
    };
}

void gprof_run_parse(int argc, char **argv, gprof_run_options *options)
{
    struct argp_option all[GPROF_COUNT(general) + GPROF_COUNT(shortcuts) + 1] = {0};
    memcpy(all, general, sizeof general);
    for (size_t i = 0; i < GPROF_COUNT(shortcuts); i++) {
        all[GPROF_COUNT(general) + i] = describe_shortcut(i);
    }
    const struct argp parser = {
        .options = all,
        .parser = parse_option,
        .args_doc = "[--] PROGRAM [ARGUMENT...]",
        .doc = "Runs a program, and every process that it starts, with gprof attached.\v"
               "The status is the program's, or 128+N after signal N. It is 2 if the options are "
               "wrong, 126 if the program cannot be run and 127 if it is not found.",
        .help_filter = add_switches_to_help,
    };
    *options = (gprof_run_options){
        .settings = calloc((size_t)argc, sizeof *options->settings),
        .command = calloc((size_t)argc + 1, sizeof *options->command),
    };
    if (!options->settings || !options->command ||
        argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, options) != 0) {
        exit(gprof_cli_fail(GPROF_EXIT_USAGE, "out of memory"));
    }
}

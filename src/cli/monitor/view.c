/* The live view: a row for each counter, with its rate, its total and a sparkline. */
#include "cli/monitor/monitor.h"

#include "cli/option_values.h"
#include "cli/verbs.h"
#include "core/base/escape.h"
#include "core/base/lock.h"

#include <curses.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAME_TIME (250 * GPROF_MS)
#define HEAD_ROWS 2
#define NOTICE_ROWS 3
#define KEYS_COLUMNS 22
#define NUMBER_COLUMNS 12
#define UNIT_COLUMNS 10
#define SPARK_COLUMNS_MIN 10

static SCREEN *screen;
static uint64_t next_frame_ns;
static int first_row;
static int page_rows;
static char notices[NOTICE_ROWS][512];
static int notice_count;

typedef struct layout {
    int name; /* widths */
    int unit; /* 0 where there is no room */
    int row;  /* of the next line, counted from the first program's */
} layout;

/* Writes escaped text into a field. A negative width aligns it to the right. */
GPROF_PRINTF(4, 5) static void put(int y, int x, int width, const char *format, ...)
{
    char raw[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char text[GPROF_ESCAPED_MAX(sizeof raw)] = "";
    FILE *escaped = fmemopen(text, sizeof text, "w");
    if (escaped) {
        gprof_put_terminal(escaped, raw);
        fclose(escaped);
    }

    /* A character never takes more columns than it has bytes. */
    const int room = GPROF_MIN(abs(width), COLS - x);
    const int size = (int)strlen(text);
    if (room > 0 && size > room) {
        mvaddnstr(y, x, text, room - 1);
        addch('~');
    } else if (room > 0) {
        mvaddstr(y, width < 0 ? x + room - size : x, text);
    }
}

typedef struct quantity {
    char text[32];
} quantity;

static quantity format_quantity(double value, const char *unit)
{
    static const char *const plain[] = {"", "k", "M", "G", "T", "P", NULL};
    static const char *const bytes[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", NULL};
    static const char *const times[] = {" ns", " us", " ms", " s", NULL};
    const char *const *steps = strcmp(unit, "bytes") == 0 ? bytes
                               : strcmp(unit, "ns") == 0  ? times
                                                          : plain;
    const double base = steps == bytes ? 1024 : 1000;
    const bool is_short = steps == plain && fabs(value) < 100000;
    for (; !is_short && steps[1] && fabs(value) >= 1000; steps++) {
        value /= base;
    }
    /* Three digits, after rounding. */
    const double size = fabs(value);
    const int decimals = value == rint(value) || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    quantity result;
    snprintf(result.text, sizeof result.text, "%.*f%s", decimals, value, *steps);
    return result;
}

static double point_at(const monitor_counter *counter, size_t index)
{
    return counter->history[index % MONITOR_HISTORY];
}

/* From 0 to the largest point shown, with the newest at the right. */
static void draw_sparkline(int y, int x, const monitor_counter *counter)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t width = (size_t)GPROF_MIN(GPROF_MAX(COLS - x, 0), MONITOR_HISTORY);
    const size_t count = GPROF_MIN(counter->history_count, width);
    const size_t first = counter->history_count - count;
    double top = 0;
    for (size_t i = 0; i < count; i++) {
        top = fmax(top, point_at(counter, first + i));
    }
    for (size_t i = 0; i < count; i++) {
        const double share = point_at(counter, first + i) / top;
        const size_t level = share > 0 ? (size_t)ceil(share * 7) : 0;
        mvaddstr(y, x + (int)(width - count + i), (MB_CUR_MAX > 1 ? blocks : marks)[level]);
    }
}

static void draw_counter(int y, const layout *columns, const monitor_program *program,
                         const monitor_counter *counter)
{
    const int whole = (int)(strlen(counter->category) + 1 + strlen(counter->name));
    const bool fits = whole <= columns->name;
    put(y, 1, columns->name, "%s%s%s", fits ? counter->category : "", fits ? "." : "",
        counter->name);
    const int x = columns->name + 2;
    const char *unit = counter->unit;
    if (counter->absolute && counter->samples > 0) {
        put(y, x, -NUMBER_COLUMNS, "%s%s", counter->value == UINT32_MAX ? ">" : "",
            format_quantity((double)counter->value * counter->multiplier, unit).text);
    } else if (counter->history_count > 0 && program->fd >= 0) {
        put(y, x, -NUMBER_COLUMNS, "%s/s",
            format_quantity(point_at(counter, counter->history_count - 1), unit).text);
    }
    if (!counter->absolute && counter->samples > 0) {
        put(y, x + NUMBER_COLUMNS, -NUMBER_COLUMNS, "%s",
            format_quantity((double)counter->total * counter->multiplier, unit).text);
    }
    if (strcmp(unit, "bytes") != 0 && strcmp(unit, "ns") != 0) {
        put(y, x + 2 * NUMBER_COLUMNS + 1, columns->unit, "%s", unit);
    }
    draw_sparkline(y, x + 2 * NUMBER_COLUMNS + columns->unit + 2, counter);
}

/* The screen's row for the next line, or -1 if that is scrolled out of sight. */
static int next_row(layout *columns)
{
    const int row = columns->row++ - first_row;
    return row >= 0 && row < page_rows ? HEAD_ROWS + row : -1;
}

static void draw_program(layout *columns, const monitor_program *program)
{
    const attr_t shade = program->fd < 0 ? A_DIM : A_NORMAL;
    int y = next_row(columns);
    attrset(shade | A_BOLD);
    if (y >= 0) {
        put(y, 0, COLS, "%d %s (%s)%s", program->pid, program->name, program->software,
            program->fd >= 0 ? ""
            : program->left  ? ", has left"
                             : ", dropped");
    }
    attrset(shade);
    for (size_t i = 0; i < program->counter_count; i++) {
        if (program->counters[i].selected && (y = next_row(columns)) >= 0) {
            draw_counter(y, columns, program, &program->counters[i]);
        }
    }
    attrset(A_NORMAL);
}

static layout lay_out(const monitor *server, int *rows, int *programs)
{
    layout columns = {.name = (int)strlen("COUNTER")};
    for (const monitor_program *program = server->programs; program; program = program->next) {
        *rows += program->introduced;
        *programs += program->introduced && program->fd >= 0;
        for (size_t i = 0; i < program->counter_count; i++) {
            const monitor_counter *counter = &program->counters[i];
            const int whole = (int)(strlen(counter->category) + 1 + strlen(counter->name));
            *rows += counter->selected;
            columns.name = counter->selected ? GPROF_MAX(columns.name, whole) : columns.name;
        }
    }
    columns.name = GPROF_MIN(columns.name, GPROF_MAX(COLS * 2 / 5, 12));
    const int spare = COLS - columns.name - 2 * NUMBER_COLUMNS - 4 - UNIT_COLUMNS;
    columns.unit = spare >= SPARK_COLUMNS_MIN ? UNIT_COLUMNS : 0;
    return columns;
}

static void draw_head(const monitor *server, const layout *columns, int programs)
{
    attrset(A_REVERSE);
    mvhline(0, 0, ' ' | A_REVERSE, COLS);
    put(0, 1, COLS, "gprofctl monitor   %d program%s   every %s   on %s", programs,
        programs == 1 ? "" : "s", gprof_duration_format(server->period_us * GPROF_US).text,
        server->socket_name);
    attrset(A_NORMAL);
    const int x = columns->name + 2;
    if (server->programs) {
        put(1, 1, columns->name, "COUNTER");
        put(1, x, -NUMBER_COLUMNS, "NOW");
        put(1, x + NUMBER_COLUMNS, -NUMBER_COLUMNS, "TOTAL");
        const int spark = x + 2 * NUMBER_COLUMNS + columns->unit + 2;
        if (COLS - spark >= (int)strlen("HISTORY")) {
            put(1, spark, spark - COLS, "HISTORY");
        }
    } else {
        put(HEAD_ROWS, 1, COLS, "Waiting for programs. Give each this config:");
        put(HEAD_ROWS + 1, 3, COLS, "{\"counters\": {\"server\": \"%s\"}}", server->socket_name);
    }
}

static void draw(const monitor *server)
{
    int rows = 0;
    int programs = 0;
    layout columns = lay_out(server, &rows, &programs);
    const int notice_rows = LINES >= 12 ? GPROF_MIN(notice_count, NOTICE_ROWS) : 0;
    page_rows = GPROF_MAX(LINES - HEAD_ROWS - notice_rows - 1, 1);
    first_row = GPROF_MAX(GPROF_MIN(first_row, rows - page_rows), 0);

    erase();
    draw_head(server, &columns, programs);
    for (int departed = 0; departed <= 1; departed++) {
        for (const monitor_program *program = server->programs; program; program = program->next) {
            if (program->introduced && (program->fd < 0) == departed) {
                draw_program(&columns, program);
            }
        }
    }
    for (int i = 1; i <= notice_rows; i++) {
        put(LINES - 1 - i, 1, COLS, "%s", notices[(notice_count - i) % NOTICE_ROWS]);
    }
    attrset(A_REVERSE);
    mvhline(LINES - 1, 0, ' ' | A_REVERSE, COLS);
    put(LINES - 1, 1, COLS, "q quit   +/- period");
    if (rows > page_rows) {
        put(LINES - 1, KEYS_COLUMNS, KEYS_COLUMNS + 1 - GPROF_MAX(COLS, KEYS_COLUMNS + 1),
            "arrows: %d-%d of %d", first_row + 1, first_row + page_rows, rows);
    }
    attrset(A_NORMAL);
    refresh();
}

static void notice(pid_t pid, const char *text)
{
    snprintf(notices[notice_count++ % NOTICE_ROWS], sizeof *notices, "%d %s", pid, text);
    notice_count -= notice_count == 2 * NOTICE_ROWS ? NOTICE_ROWS : 0;
}

static void selected(const monitor_program *program)
{
    char text[128];
    snprintf(text, sizeof text, "selected: interval %u us, %zu counter%s active",
             program->period_us, program->active, program->active == 1 ? "" : "s");
    notice(program->pid, text);
}

static void set_period(monitor *server, uint64_t period_us)
{
    server->period_us = (uint32_t)GPROF_MIN(GPROF_MAX(period_us, GPROF_ARM_PERIOD_US_MIN),
                                            MONITOR_PERIOD_MAX / GPROF_US);
    for (monitor_program *program = server->programs; program; program = program->next) {
        if (program->fd >= 0 && program->has_selected) {
            monitor_select(server, program);
        }
    }
}

static void take_key(monitor *server, int key)
{
    switch (key) {
    case 'q':
    case 'Q':
        server->done = true;
        break;
    case '+':
    case '=':
        set_period(server, UINT64_C(2) * server->period_us);
        break;
    case '-':
        set_period(server, server->period_us / 2);
        break;
    case KEY_UP:
    case KEY_DOWN:
        first_row += key == KEY_UP ? -1 : 1;
        break;
    case KEY_PPAGE:
    case KEY_NPAGE:
        first_row += key == KEY_PPAGE ? -page_rows : page_rows;
        break;
    default:
        break;
    }
}

static uint64_t update(monitor *server, struct pollfd *wait)
{
    const uint64_t now = gprof_now_ns();
    server->done |= (wait->revents & (POLLERR | POLLHUP)) != 0;
    if (wait->revents != 0 || now >= next_frame_ns) {
        for (int key; !server->done && (key = getch()) != ERR;) {
            take_key(server, key);
        }
        draw(server);
        next_frame_ns = now + FRAME_TIME;
        *wait = (struct pollfd){isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0};
    }
    return next_frame_ns;
}

static bool open_view(const monitor *server)
{
    (void)server;
    setlocale(LC_CTYPE, "");
    screen = newterm(NULL, stdout, stdin);
    if (!screen) {
        gprof_cli_fail(0, "this terminal's type is unknown: set TERM, or use --json");
        return false;
    }
    cbreak();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    curs_set(0);
    return true;
}

/* The screen is put back as it was, so the totals are printed to stay. */
static bool close_view(const monitor *server)
{
    endwin();
    delscreen(screen);
    for (const monitor_program *program = server->programs; program; program = program->next) {
        printf("%d ", program->pid);
        gprof_put_terminal(stdout, program->name);
        putchar('\n');
        for (size_t i = 0; i < program->counter_count; i++) {
            const monitor_counter *counter = &program->counters[i];
            const uint64_t raw = counter->absolute ? counter->value : counter->total;
            char line[512];
            snprintf(line, sizeof line, "%18.16g  %s.%s", (double)raw * counter->multiplier,
                     counter->category, counter->name);
            if (counter->samples > 0) {
                gprof_put_terminal(stdout, line);
                putchar('\n');
            }
        }
    }
    return true;
}

const monitor_display monitor_live_display = {
    .open = open_view,
    .selected = selected,
    .notice = notice,
    .update = update,
    .close = close_view,
};

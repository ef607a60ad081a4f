#include "offline/symbols.h"

#include "core/base/map.h"
#include "reader/call/value.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct site {
    gprof_map_link link;
    uint64_t offset;
    gprof_symbol symbol;
    char *demangled;
} site;

typedef struct module {
    gprof_map_link link;
    char *key;
    Dwfl *session;
    Dwfl_Module *code; /* NULL if the file is gone or was rebuilt */
    gprof_map sites;
} module;

struct gprof_symbols {
    pthread_mutex_t lock;
    gprof_map modules;
};

/* Debug files are looked for on this machine alone: the standard search would also send the
 * trace's build ids to any debuginfod server that the environment names. */
static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

gprof_symbols *gprof_symbols_new(void)
{
    gprof_symbols *symbols = calloc(1, sizeof *symbols);
    if (symbols) {
        pthread_mutex_init(&symbols->lock, NULL);
    }
    return symbols;
}

static void free_site(void *place)
{
    free(((site *)place)->demangled);
    free(place);
}

static void free_module(void *item)
{
    module *each = item;
    gprof_map_clear(&each->sites, free_site);
    dwfl_end(each->session);
    free(each->key);
    free(each);
}

void gprof_symbols_free(gprof_symbols *symbols)
{
    if (symbols) {
        gprof_map_clear(&symbols->modules, free_module);
    }
    free(symbols);
}

static bool has_build_id(Dwfl_Module *code, const char *recorded)
{
    const unsigned char *bytes = NULL;
    GElf_Addr address = 0;
    const int found = dwfl_module_build_id(code, &bytes, &address);
    const size_t size = found > 0 ? (size_t)found : 0;
    bool same = strlen(recorded) == 2 * size;
    for (size_t i = 0; same && i < size; i++) {
        char hex[3];
        snprintf(hex, sizeof hex, "%02x", bytes[i]);
        same = memcmp(hex, recorded + 2 * i, 2) == 0;
    }
    return same;
}

static void open_module(module *opened, const gprof_stack_frame *frame)
{
    /* The path comes from a trace, and opening a pipe would hang. */
    struct stat file;
    if (stat(frame->module, &file) != 0 || !S_ISREG(file.st_mode)) {
        return;
    }
    opened->session = dwfl_begin(&callbacks);
    if (!opened->session) {
        return;
    }
    Dwfl_Module *code = dwfl_report_elf(opened->session, frame->module, frame->module, -1, 0, true);
    dwfl_report_end(opened->session, NULL, NULL);
    if (code && has_build_id(code, frame->build_id ? frame->build_id : "")) {
        opened->code = code;
    }
}

static module *module_of(gprof_symbols *symbols, const gprof_stack_frame *frame)
{
    char *key = NULL;
    if (asprintf(&key, "%s %s", frame->build_id ? frame->build_id : "", frame->module) < 0) {
        return NULL;
    }
    module *found = gprof_map_find(&symbols->modules, key, strlen(key));
    if (!found) {
        module *added = calloc(1, sizeof *added);
        if (added && gprof_map_add(&symbols->modules, &added->link, key, strlen(key))) {
            added->key = key;
            open_module(added, frame);
            return added;
        }
        free(added);
    }
    free(key);
    return found;
}

/* clang writes no table of address ranges, without which libdw finds no unit by itself. */
static Dwarf_Die *unit_at(Dwfl_Module *code, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(code, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0) {
        return unit;
    }
    unit = dwfl_module_nextcu(code, NULL, bias);
    while (unit && dwarf_haspc(unit, address - *bias) <= 0) {
        unit = dwfl_module_nextcu(code, unit, bias);
    }
    return unit;
}

/* The line belongs to the innermost inlined function, so the name must too. */
static const char *inlined_function(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    const int count = dwarf_getscopes(unit, address, &scopes);
    for (int i = 0; i < count && !name; i++) {
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) {
            Dwarf_Attribute linkage;
            name = dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &linkage));
            name = name ? name : dwarf_diename(&scopes[i]);
        }
    }
    free(scopes);
    return name;
}

static void resolve(Dwfl_Module *code, site *place)
{
    /* A return address may already belong to the next line, so the byte before it is looked up. */
    const Dwarf_Addr address = place->offset - 1;
    gprof_symbol *symbol = &place->symbol;
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(code, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line) {
        symbol->file = dwarf_linesrc(line, NULL, NULL);
        dwarf_lineno(line, &symbol->line);
        symbol->function = inlined_function(unit, address - bias);
    }
    if (!symbol->function) {
        GElf_Off inside = 0;
        GElf_Sym entry;
        const char *name = dwfl_module_addrinfo(code, address, &inside, &entry, NULL, NULL, NULL);
        symbol->function = name && inside < entry.st_size ? name : NULL;
    }
    if (symbol->function) {
        place->demangled = cplus_demangle(symbol->function, DMGL_PARAMS | DMGL_ANSI);
        symbol->function = place->demangled ? place->demangled : symbol->function;
    }
}

static gprof_symbol find(gprof_symbols *symbols, const gprof_stack_frame *frame)
{
    module *found = module_of(symbols, frame);
    if (!found || !found->code) {
        return (gprof_symbol){0};
    }
    site *place = GPROF_MAP_FIND(&found->sites, frame->offset);
    if (!place) {
        place = calloc(1, sizeof *place);
        if (!place) {
            return (gprof_symbol){0};
        }
        place->offset = frame->offset;
        if (!GPROF_MAP_ADD(&found->sites, place, offset)) {
            free(place);
            return (gprof_symbol){0};
        }
        resolve(found->code, place);
    }
    return place->symbol;
}

gprof_symbol gprof_symbols_find(gprof_symbols *symbols, const gprof_stack_frame *frame)
{
    if (!symbols || !frame->module) {
        return (gprof_symbol){0};
    }
    pthread_mutex_lock(&symbols->lock);
    const gprof_symbol symbol = find(symbols, frame);
    pthread_mutex_unlock(&symbols->lock);
    return symbol;
}

static bool is_ours(const char *path)
{
    return path && strncmp(basename(path), "libgprof", strlen("libgprof")) == 0;
}

bool gprof_stack_call_site(const gprof_record *record, gprof_stack_frame *frame)
{
    const size_t depth = gprof_stack_depth(record);
    for (size_t i = 0; i < depth; i++) {
        if (gprof_stack_at(record, i, frame) == GPROF_OK && !is_ours(frame->module) &&
            !gprof_stack_is_in_driver(record, i)) {
            break;
        }
    }
    return depth > 0;
}

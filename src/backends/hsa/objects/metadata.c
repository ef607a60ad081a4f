#include "backends/hsa/objects/metadata.h"

#include <elf.h>
#include <string.h>

#define METADATA_NOTE_TYPE 32
#define METADATA_NOTE_NAME "AMDGPU"

/* Takes bytes off the front. If there are too few, both it and what is left are empty. */
static gprof_hsa_bytes take(gprof_hsa_bytes *from, uint64_t size)
{
    if (!from->at || size > from->size) {
        return *from = (gprof_hsa_bytes){0};
    }
    const gprof_hsa_bytes taken = {from->at, size};
    *from = (gprof_hsa_bytes){from->at + size, from->size - size};
    return taken;
}

static bool take_struct(gprof_hsa_bytes *from, void *to, size_t size)
{
    const gprof_hsa_bytes taken = take(from, size);
    return taken.at && memcpy(to, taken.at, size);
}

static gprof_hsa_bytes part_of(gprof_hsa_bytes whole, uint64_t offset, uint64_t size)
{
    take(&whole, offset);
    return take(&whole, size);
}

static bool starts_with(gprof_hsa_bytes bytes, const char *text)
{
    return bytes.at && bytes.size >= strlen(text) && memcmp(bytes.at, text, strlen(text)) == 0;
}

static bool equals(gprof_hsa_bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && starts_with(bytes, text);
}

gprof_hsa_bytes gprof_hsa_find_metadata(gprof_hsa_bytes image)
{
    Elf64_Ehdr header;
    if (!starts_with(image, ELFMAG) ||
        !take_struct(&(gprof_hsa_bytes){image.at, image.size}, &header, sizeof header)) {
        return (gprof_hsa_bytes){0};
    }
    gprof_hsa_bytes segments = part_of(image, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    for (Elf64_Phdr segment; take_struct(&segments, &segment, sizeof segment);) {
        gprof_hsa_bytes notes = part_of(image, segment.p_offset, segment.p_filesz);
        for (Elf64_Nhdr note;
             segment.p_type == PT_NOTE && take_struct(&notes, &note, sizeof note);) {
            const gprof_hsa_bytes name = take(&notes, (note.n_namesz + UINT64_C(3)) / 4 * 4);
            const gprof_hsa_bytes contents = take(&notes, note.n_descsz);
            if (note.n_type == METADATA_NOTE_TYPE && starts_with(name, METADATA_NOTE_NAME)) {
                return contents;
            }
            take(&notes, -note.n_descsz % 4);
        }
    }
    return (gprof_hsa_bytes){0};
}

/* One MessagePack item's head. A map's keys and values, or an array's elements, follow it. */
typedef struct item {
    uint64_t number;
    uint64_t children;
    gprof_hsa_bytes text;
} item;

static uint64_t take_number(gprof_hsa_bytes *from, size_t size)
{
    const gprof_hsa_bytes bytes = take(from, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        number = number << 8 | bytes.at[i];
    }
    return number;
}

static item take_head(gprof_hsa_bytes *from)
{
    const unsigned tag = (unsigned)take_number(from, 1);
    switch (tag) {
    case 0x80 ... 0x8f:
        return (item){.children = 2 * (tag & 0xf)};
    case 0x90 ... 0x9f:
        return (item){.children = tag & 0xf};
    case 0xa0 ... 0xbf:
        return (item){.text = take(from, tag & 0x1f)};
    case 0xc0 ... 0xc3: /* nil, false and true */
        return (item){.number = tag == 0xc3};
    case 0xc4 ... 0xc6: /* binary */
        return (item){.text = take(from, take_number(from, 1u << (tag - 0xc4)))};
    case 0xca ... 0xd3: /* floats and integers */
        return (item){.number = take_number(from, 1u << (tag & 3))};
    case 0xd9 ... 0xdb:
        return (item){.text = take(from, take_number(from, 1u << (tag - 0xd9)))};
    case 0xdc ... 0xdd:
        return (item){.children = take_number(from, 2u << (tag & 1))};
    case 0xde ... 0xdf:
        return (item){.children = 2 * take_number(from, 2u << (tag & 1))};
    default:
        return (item){.number = tag};
    }
}

static void skip_item(gprof_hsa_bytes *from)
{
    for (uint64_t left = 1; left > 0 && from->at; left--) {
        left += take_head(from).children;
    }
}

/* Where a key's value begins, in the map that begins at `map`; empty if it has no such key. */
static gprof_hsa_bytes find_key(gprof_hsa_bytes map, const char *key)
{
    for (uint64_t pairs = take_head(&map).children / 2; pairs > 0 && map.at; pairs--) {
        if (equals(take_head(&map).text, key)) {
            return map;
        }
        skip_item(&map);
    }
    return (gprof_hsa_bytes){0};
}

static item value_of(gprof_hsa_bytes map, const char *key)
{
    gprof_hsa_bytes value = find_key(map, key);
    return take_head(&value);
}

static gprof_hsa_parameter read_parameter(gprof_hsa_bytes map, gprof_hsa_bytes kind)
{
    const gprof_hsa_bytes access = value_of(map, ".actual_access").text;
    gprof_hsa_parameter parameter = {
        .offset = value_of(map, ".offset").number,
        .size = value_of(map, ".size").number,
        .kind = GPROF_ARGUMENT_VALUE,
        .name = value_of(map, ".name").text,
        .type = value_of(map, ".type_name").text,
        .read_only = value_of(map, ".is_const").number != 0 || equals(access, "read_only"),
        .write_only = equals(access, "write_only"),
    };
    if (equals(kind, "global_buffer") && parameter.size == sizeof(uint64_t)) {
        parameter.kind = GPROF_ARGUMENT_POINTER;
    }
    return parameter;
}

/* The map that describes a kernel; empty if there is none. */
static gprof_hsa_bytes find_kernel(gprof_hsa_bytes note, const char *symbol)
{
    gprof_hsa_bytes kernel = find_key(note, "amdhsa.kernels");
    for (uint64_t left = take_head(&kernel).children; left > 0 && kernel.at; left--) {
        if (equals(value_of(kernel, ".symbol").text, symbol)) {
            return kernel;
        }
        skip_item(&kernel);
    }
    return (gprof_hsa_bytes){0};
}

gprof_hsa_registers gprof_hsa_read_registers(gprof_hsa_bytes note, const char *symbol)
{
    const gprof_hsa_bytes kernel = find_kernel(note, symbol);
    return (gprof_hsa_registers){
        .vector = (uint32_t)value_of(kernel, ".vgpr_count").number,
        .scalar = (uint32_t)value_of(kernel, ".sgpr_count").number,
        .vector_spills = (uint32_t)value_of(kernel, ".vgpr_spill_count").number,
        .scalar_spills = (uint32_t)value_of(kernel, ".sgpr_spill_count").number,
    };
}

bool gprof_hsa_read_parameters(gprof_hsa_bytes note, const char *symbol,
                               gprof_hsa_parameter parameters[GPROF_HSA_PARAMETER_LIMIT],
                               uint32_t *count)
{
    const gprof_hsa_bytes kernel = find_kernel(note, symbol);
    if (!kernel.at) {
        return false;
    }
    *count = 0;
    gprof_hsa_bytes argument = find_key(kernel, ".args");
    for (uint64_t left = take_head(&argument).children;
         left > 0 && argument.at && *count < GPROF_HSA_PARAMETER_LIMIT; left--) {
        const gprof_hsa_bytes kind = value_of(argument, ".value_kind").text;
        if (!starts_with(kind, "hidden_")) {
            parameters[(*count)++] = read_parameter(argument, kind);
        }
        skip_item(&argument);
    }
    return true;
}

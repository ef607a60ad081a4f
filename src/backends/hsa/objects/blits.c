#include "backends/hsa/objects/blits.h"

#include <string.h>

/* Each reader's comment lists the kernel's parameters. They lie at their natural alignment, so two
 * of 32 bits may share a word. */

/* from, to, bytes, … */
static gprof_hsa_transfer copy_bytes(const uint64_t *words)
{
    return (gprof_hsa_transfer){words[0], words[1], words[2]};
}

/* from, to, their offsets, bytes, … */
static gprof_hsa_transfer copy_at_offsets(const uint64_t *words)
{
    return (gprof_hsa_transfer){words[0], words[1], words[4]};
}

/* from, to, their offsets, one more than the whole 32-bit words, the bytes left over */
static gprof_hsa_transfer copy_words(const uint64_t *words)
{
    return (gprof_hsa_transfer){words[0], words[1], (words[4] - 1) * 4 + (uint32_t)words[5]};
}

/* from, to, their offsets, elements, an element's bytes */
static gprof_hsa_transfer copy_elements(const uint64_t *words)
{
    return (gprof_hsa_transfer){words[0], words[1], words[4] * (uint32_t)words[5]};
}

/* from, to, their pitches, (width, height, depth, an element's bytes) */
static gprof_hsa_transfer copy_rectangle(const uint64_t *words)
{
    return (gprof_hsa_transfer){words[0], words[1], words[12] * words[13] * words[14] * words[15]};
}

/* `size` is (width, height, depth, 0), and `format` begins with the channels and the bytes of one.
 */
static uint64_t image_bytes(const uint64_t *size, uint64_t format)
{
    return (size[0] & UINT32_MAX) * (size[0] >> 32) * (uint32_t)size[1] * (uint32_t)format *
           (format >> 32);
}

/* from, the image, their origins, size, format, pitch */
static gprof_hsa_transfer copy_to_image(const uint64_t *words)
{
    return (gprof_hsa_transfer){.from = words[0], .bytes = image_bytes(&words[10], words[12])};
}

/* the image, to (three times), their origins, size, format, pitch */
static gprof_hsa_transfer copy_from_image(const uint64_t *words)
{
    return (gprof_hsa_transfer){.to = words[1], .bytes = image_bytes(&words[12], words[14])};
}

/* to, the pattern, its length and alignment, the end, … */
static gprof_hsa_transfer fill_to_end(const uint64_t *words)
{
    return (gprof_hsa_transfer){.bytes = words[3] - words[0]};
}

/* The other fills begin with a pointer for each size of element, of which one is set. */
static unsigned chosen_pointer(const uint64_t *words, unsigned count)
{
    unsigned index = 0;
    while (index + 1 < count && words[index] == 0) {
        index++;
    }
    return index;
}

/* five pointers, the pattern, its elements, the offset in elements, the end, … */
static gprof_hsa_transfer fill_from_offset(const uint64_t *words)
{
    const unsigned shift = chosen_pointer(words, 5);
    return (gprof_hsa_transfer){.bytes = words[8] - words[shift] - (words[7] << shift)};
}

/* four pointers, the pattern, its elements, the offset, how often it repeats */
static gprof_hsa_transfer fill_patterns(const uint64_t *words)
{
    return (gprof_hsa_transfer){.bytes = words[7] * (uint32_t)words[5] << chosen_pointer(words, 4)};
}

/* four pointers, the pattern, its elements, the offset, width, height, pitch */
static gprof_hsa_transfer fill_rows(const uint64_t *words)
{
    return (gprof_hsa_transfer){.bytes = words[7] * words[8] << chosen_pointer(words, 4)};
}

/* A kernel keeps its name when its parameters change, so a reader is chosen by their sizes too: p
 * is a pointer, 4 and 8 are values of so many bytes, x is one of 16 and y one of 32. A row without
 * sizes is for every name that begins so, and stands for the kernels that we cannot read. */
static const gprof_hsa_blit blits[] = {
    {"copyBuffer", "pp8884", copy_words, GPROF_HSA_BLIT_COPY},         /* ROCm 5 */
    {"copyBuffer", "pp8884484", copy_at_offsets, GPROF_HSA_BLIT_COPY}, /* 6.1 */
    {"copyBuffer", "pp84484", copy_bytes, GPROF_HSA_BLIT_COPY},        /* 6.2 */
    {"copyBuffer", "pp844844", copy_bytes, GPROF_HSA_BLIT_COPY},       /* 7 */
    {"copyBufferAligned", "pp8884", copy_elements, GPROF_HSA_BLIT_COPY},
    {"copyBufferRect", "ppyyy", copy_rectangle, GPROF_HSA_BLIT_COPY},
    {"copyBufferRectAligned", "ppyyy", copy_rectangle, GPROF_HSA_BLIT_COPY},
    {"copyBufferToImage", "p8yxxxy", copy_to_image, GPROF_HSA_BLIT_COPY},
    {"copyImageToBuffer", "8pppxyxxy", copy_from_image, GPROF_HSA_BLIT_COPY},
    {"fillBufferAligned", "ppppp488", fill_patterns, GPROF_HSA_BLIT_FILL},      /* 5 */
    {"fillBufferAligned", "pppppp4884", fill_from_offset, GPROF_HSA_BLIT_FILL}, /* 6.1 */
    {"fillBufferAligned", "pp4484", fill_to_end, GPROF_HSA_BLIT_FILL},          /* 6.2 */
    {"fillBufferAligned", "pp44844", fill_to_end, GPROF_HSA_BLIT_FILL},         /* 7 */
    {"fillBufferAligned2D", "ppppp48888", fill_rows, GPROF_HSA_BLIT_FILL},
    {"copy", NULL, NULL, GPROF_HSA_BLIT_COPY},
    {"fill", NULL, NULL, GPROF_HSA_BLIT_FILL},
    {"streamOpsWait", NULL, NULL, GPROF_HSA_BLIT_WAIT},
    {"batchMemOp", NULL, NULL, GPROF_HSA_BLIT_WAIT},
    {"", NULL, NULL, GPROF_HSA_BLIT_OTHER},
};

static char letter_of(const gprof_hsa_parameter *parameter)
{
    switch (parameter->size) {
    case 4:
        return '4';
    case 8:
        return parameter->kind == GPROF_ARGUMENT_POINTER ? 'p' : '8';
    case 16:
        return 'x';
    case 32:
        return 'y';
    default:
        return '?';
    }
}

const gprof_hsa_blit *gprof_hsa_find_blit(const char *symbol, const gprof_hsa_parameter *parameters,
                                          uint32_t count)
{
    if (strncmp(symbol, GPROF_HSA_BLIT_PREFIX, strlen(GPROF_HSA_BLIT_PREFIX)) != 0) {
        return NULL;
    }
    const char *name = symbol + strlen(GPROF_HSA_BLIT_PREFIX);
    char sizes[GPROF_HSA_PARAMETER_LIMIT + 1] = "";
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = letter_of(&parameters[i]);
    }
    for (const gprof_hsa_blit *blit = blits;; blit++) {
        const size_t length = strlen(blit->name);
        if (strncmp(name, blit->name, length) == 0 &&
            (!blit->sizes || (strcspn(name, ".") == length && strcmp(sizes, blit->sizes) == 0))) {
            return blit;
        }
    }
}

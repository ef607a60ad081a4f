/* NAME SEED_FILE...: drives a fuzz target without libFuzzer, on each file and on seeded changes to
 * it, so that every build runs the same inputs. The target aborts if a property fails. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum {
    BYTES_MAX = 1 << 20,
    BYTES_IN_ALL = 8 << 20,
    CHANGES_MAX = 500
};

static size_t change(uint8_t *bytes, size_t size, unsigned *seed)
{
    static const uint8_t odd[] = {0, 1, 0x7f, 0x80, 0xff, '"', '[', '{', '-', '9', '\\'};
    for (int left = 1 + rand_r(seed) % 4; left > 0 && size > 1; left--) {
        const size_t at = (size_t)rand_r(seed) % size;
        const int how = rand_r(seed) % 16;
        if (how == 0) {
            size = at + 1;
        } else if (how < 8) {
            bytes[at] = odd[(size_t)rand_r(seed) % sizeof odd];
        } else {
            bytes[at] ^= (uint8_t)(1 << how % 8);
        }
    }
    return size;
}

static void try_input(const uint8_t *bytes, size_t size)
{
    uint8_t *exact = memcpy(malloc(size), bytes, size); /* so that a sanitizer sees an over-read */
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
}

int main(int argc, char **argv)
{
    static uint8_t original[BYTES_MAX];
    static uint8_t changed[BYTES_MAX];
    size_t inputs = 0;
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rbe");
        const size_t size = file ? fread(original, 1, sizeof original, file) : 0;
        if (size == 0 || fclose(file) != 0) {
            fprintf(stderr, "cannot read %s\n", argv[i]);
            exit(EXIT_FAILURE);
        }
        try_input(original, size);
        unsigned seed = (unsigned)i;
        for (size_t n = 0; n < CHANGES_MAX && n * size * (size_t)argc < BYTES_IN_ALL;
             n++, inputs++) {
            try_input(changed, change(memcpy(changed, original, size), size, &seed));
        }
    }
    printf("%zu changed inputs\n", inputs);
    return inputs > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

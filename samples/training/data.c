#include "data.h"

#include <stdint.h>

enum {
    SAMPLES = 4096
};

static sample samples[SAMPLES];

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(state >> 32);
}

float data_random(void)
{
    return (float)(next_random() / (UINT32_MAX / 2.0) - 1);
}

void data_generate(void)
{
    float centres[CLASSES][FEATURES];
    for (int label = 0; label < CLASSES; label++) {
        for (int i = 0; i < FEATURES; i++) {
            centres[label][i] = 0.4f * data_random();
        }
    }
    for (int n = 0; n < SAMPLES; n++) {
        samples[n].label = n % CLASSES;
        for (int i = 0; i < FEATURES; i++) {
            samples[n].features[i] = centres[samples[n].label][i] + data_random();
        }
    }
}

const sample *data_pick(void)
{
    return &samples[next_random() % SAMPLES];
}

/* A made-up data set, the same in every run: noisy points around a centre for each class. */
#ifndef DATA_H
#define DATA_H

enum {
    FEATURES = 64,
    CLASSES = 10
};

typedef struct sample {
    float features[FEATURES];
    int label;
} sample;

void data_generate(void);
const sample *data_pick(void);

/* From -1 to 1. */
float data_random(void);

#endif

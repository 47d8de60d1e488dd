/* Holds each arithmetic that the processor has to the portable one's results, and prints its
   name. It needs no Python, so it can be built for another system and run in an emulator. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "network.h"

#define MOST_INPUTS 333
#define MOST_OUTPUTS 130
#define SIZE (MOST_ROWS * 3 * OUTPUT_STEP)

static float weights[MOST_OUTPUTS * MOST_INPUTS], inputs[MOST_ROWS * MOST_INPUTS];

static void fill(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = 4.0f * rand() / (float)RAND_MAX - 2;
}

/* A product, and then every other function on its result. */
static void compute(Arithmetic arithmetic, int size, int outputs, int rows, int bits, float *out) {
    Network network = {.arithmetic = &arithmetic};
    Matrix matrix;
    Workspace space;
    int16_t packed[MOST_OUTPUTS];
    arithmetic.least_bits = bits;
    make_matrix(&network, &matrix, weights, inputs, outputs, size, bits);
    open_workspace(&space, &network);
    memset(out, 0, 2 * SIZE * sizeof(float));
    apply_to_all(&space, &matrix, inputs, size, rows, out);
    float *more = out + SIZE;
    arithmetic.pack_gates(packed, weights, outputs);
    arithmetic.unpack_gates(more, packed, inputs, outputs);
    arithmetic.add_scaled(more, out, 0.1f, outputs);
    arithmetic.step_cell(more, more + outputs, more + 2 * outputs, outputs / 4);
    arithmetic.gelu(more, outputs);
    more[3 * outputs] = arithmetic.dot(weights, inputs, size);
    release(&space.arena), release(&network.arena);
}

static int is_same(const Arithmetic *arithmetic) {
    static float found[2 * SIZE], expected[2 * SIZE];
    for (int trial = 0; trial < 120; trial++) {
        const int size = 1 + rand() % MOST_INPUTS, outputs = 1 + rand() % MOST_OUTPUTS;
        const int rows = 1 + trial / 2 % MOST_ROWS, bits = trial % 2 ? 8 : 16;
        fill(weights, MOST_OUTPUTS * MOST_INPUTS), fill(inputs, MOST_ROWS * MOST_INPUTS);
        compute(*arithmetic, size, outputs, rows, bits, found);
        compute(portable_arithmetic, size, outputs, rows, bits, expected);
        for (int i = 0; i < 2 * SIZE; i++)
            if (!(fabsf(found[i] - expected[i]) < 1e-3f)) return 0;
    }
    return 1;
}

int main(void) {
    const Arithmetic *usable[MOST_ARITHMETICS];
    for (int i = 0, count = usable_arithmetics(usable); i < count; i++) {
        if (!is_same(usable[i])) return fprintf(stderr, "%s differs.\n", usable[i]->name), 1;
        puts(usable[i]->name);
    }
    return 0;
}

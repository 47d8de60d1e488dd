/* `WordEmbed`, and the part of the first LSTM that depends on the word alone. */

#include <math.h>
#include <string.h>

#include "network.h"

#define NORM_EPSILON 1e-5f

static void normalise(const Network *network, Norm norm, const float *x, float *out) {
    const int width = network->word_width;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < width; i++) sum += x[i];
    for (int i = 0; i < width; i++) out[i] = x[i] - sum / width;
    float scale = 1 / sqrtf(network->arithmetic->dot(out, out, width) / width + NORM_EPSILON);
    for (int i = 0; i < width; i++) out[i] = out[i] * scale * norm.weight[i] + norm.bias[i];
}

/* The convolution over a type's characters, max-pooled. */
static void spell(const Network *network, const Types *types, size_t type,
                  float *restrict out) {
    const size_t width = network->char_width, table = network->char_rows * width;
    size_t end = type + 1 < types->count ? (size_t)types->starts[type + 1] : types->characters;
    for (size_t i = 0; i < width; i++) out[i] = -INFINITY;
    for (size_t character = types->starts[type]; character < end; character++) {
        const int64_t *window = types->windows + CHAR_WINDOW * character;
        const float *before = network->char_filters + window[0] * width;
        const float *middle = network->char_filters + table + window[1] * width;
        const float *after = network->char_filters + 2 * table + window[2] * width;
        for (size_t i = 0; i < width; i++) {
            float value = before[i] + middle[i] + after[i];
            out[i] = value > out[i] ? value : out[i];
        }
    }
}

int embed_types(const Network *network, const Types *types, float *vectors, int16_t *gates) {
    const Arithmetic *arithmetic = network->arithmetic;
    const Matrix *project = &network->project, *widen = &network->widen;
    const size_t width = network->word_width, features = network->feature_width;
    const int gate_width = 4 * network->hidden_width;
    Workspace space;
    open_workspace(&space, network);
    float *inputs = allocate(&space.arena, project->inputs, MOST_ROWS * sizeof(float));
    float *projected = allocate(&space.arena, project->stride, MOST_ROWS * sizeof(float));
    float *hidden = allocate(&space.arena, widen->stride, MOST_ROWS * sizeof(float));
    for (size_t first = 0; first < types->count && !space.arena.failed; first += MOST_ROWS) {
        const size_t count = at_most(types->count - first, MOST_ROWS);
        float *out = vectors + first * width;
        for (size_t row = 0; row < count; row++) {
            float *input = inputs + row * project->inputs;
            memcpy(input, types->features + (first + row) * features, features * sizeof(float));
            spell(network, types, first + row, input + features);
        }
        /* vector = norm(x + narrow(gelu(widen(norm(x))))) */
        apply_to_all(&space, project, inputs, project->inputs, count, projected);
        for (size_t row = 0; row < count; row++)
            normalise(network, network->inner_norm, projected + row * project->stride,
                      out + row * width);
        apply_to_all(&space, widen, out, width, count, hidden);
        for (size_t row = 0; row < count; row++)
            arithmetic->gelu(hidden + row * widen->stride, widen->outputs);
        apply_to_all(&space, &network->narrow, hidden, widen->stride, count, space.rows);
        for (size_t row = 0; row < count; row++) {
            float *x = projected + row * project->stride;
            arithmetic->add_scaled(x, space.rows + row * project->stride, 1, (int)width);
            normalise(network, network->outer_norm, x, out + row * width);
        }
        for (int direction = 0; direction < 2; direction++) {
            const Matrix *input = &network->layers[direction].input;
            apply_to_all(&space, input, out, width, count, space.rows);
            for (size_t row = 0; row < count; row++)
                arithmetic->pack_gates(gates + (2 * (first + row) + direction) * gate_width,
                                       space.rows + row * input->stride, gate_width);
        }
    }
    release(&space.arena);
    return !space.arena.failed;
}

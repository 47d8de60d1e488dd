/* `WordEmbed`, and the part of the first LSTM that depends on the word alone. */

#include <math.h>
#include <string.h>

#include "network.h"

#define NORM_EPSILON 1e-5f
#define STATIC_RMS 0.5f

static void normalise(const Network *network, Norm norm, const float *x, float *out) {
    const int width = network->word_width;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < width; i++) sum += x[i];
    for (int i = 0; i < width; i++) out[i] = x[i] - sum / width;
    float scale = 1 / sqrtf(network->arithmetic->dot(out, out, width) / width + NORM_EPSILON);
    for (int i = 0; i < width; i++) out[i] = out[i] * scale * norm.weight[i] + norm.bias[i];
}

/* `mix_casings` in model/static_vectors.py. */
static float *mix_casings(const Network *network, const Types *types, size_t type, float *out) {
    const Arithmetic *arithmetic = network->arithmetic;
    const int width = network->vector_width;
    if (!width) return out;
    const float length = STATIC_RMS * sqrtf((float)width);
    float *mean = out, *as_written = out + width, *flags = out + 2 * width;
    memset(out, 0, 2 * width * sizeof(float));
    for (int casing = 0; casing < CASINGS; casing++) {
        const float *vector = types->casings + (CASINGS * type + casing) * width;
        const float norm = sqrtf(arithmetic->dot(vector, vector, width));
        flags[casing] = types->found[CASINGS * type + casing] && norm > 0 && isfinite(norm);
        if (!flags[casing]) continue;
        arithmetic->add_scaled(mean, vector, 1 / norm, width);
        if (!casing) arithmetic->add_scaled(as_written, vector, length / norm, width);
    }
    const float scale = length / fmaxf(sqrtf(arithmetic->dot(mean, mean, width)), 1e-8f);
    for (int i = 0; i < width; i++) mean[i] *= scale;
    return flags + CASINGS;
}

/* The convolution over a type's characters, max-pooled. */
static void spell(const Network *network, const Spelling *spelling, float *__restrict out) {
    const size_t width = network->char_width, table = network->char_rows * width;
    size_t rows[2 * HALF_WORD + 2] = {WORD_START};
    for (int place = 0; place < spelling->length; place++)
        rows[place + 1] = FIRST_CHAR + spelling->codes[place] % (network->char_rows - FIRST_CHAR);
    rows[spelling->length + 1] = WORD_END;
    for (size_t i = 0; i < width; i++) out[i] = -INFINITY;
    for (int place = 0; place < spelling->length; place++) {
        const float *before = network->char_filters + rows[place] * width;
        const float *middle = network->char_filters + table + rows[place + 1] * width;
        const float *after = network->char_filters + 2 * table + rows[place + 2] * width;
        for (size_t i = 0; i < width; i++) {
            float value = before[i] + middle[i] + after[i];
            out[i] = value > out[i] ? value : out[i];
        }
    }
}

/* The static vectors, the rows of the tables, and the spelling, side by side. */
static void join_features(const Network *network, const Types *types, size_t type, float *out) {
    out = mix_casings(network, types, type, out);
    for (int index = 0; index < TABLES; index++) {
        const Table *table = &network->tables[index];
        const size_t row = types->rows[index * types->count + type];
        memcpy(out, table->values + row * table->width, table->width * sizeof(float));
        out += table->width;
    }
    spell(network, types->spellings + type, out);
}

int embed_types(const Network *network, const Types *types, float *vectors, int16_t *gates) {
    const Arithmetic *arithmetic = network->arithmetic;
    const Matrix *project = &network->project, *widen = &network->widen;
    const size_t width = network->word_width;
    const int gate_width = 4 * network->hidden_width;
    Workspace space;
    open_workspace(&space, network);
    float *inputs = allocate(&space.arena, project->inputs, MOST_ROWS * sizeof(float));
    float *projected = allocate(&space.arena, project->stride, MOST_ROWS * sizeof(float));
    float *hidden = allocate(&space.arena, widen->stride, MOST_ROWS * sizeof(float));
    for (size_t first = 0; first < types->count && !space.arena.failed; first += MOST_ROWS) {
        const size_t count = at_most(types->count - first, MOST_ROWS);
        float *out = vectors + first * width;
        for (size_t row = 0; row < count; row++)
            join_features(network, types, first + row, inputs + row * project->inputs);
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

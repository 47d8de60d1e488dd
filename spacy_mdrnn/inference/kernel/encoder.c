/* `BiLSTM`. Several segments take each step together, so that weights are read once for all. */

#include <string.h>

#include "network.h"

struct Encoder {
    Workspace *space;
    float *below, *states; /* (words, state_width): a layer's input and its output */
    float *cells;          /* (MOST_ROWS, hidden_width) */
};

Encoder *open_encoder(Workspace *space, size_t most_words) {
    const Network *network = space->network;
    const size_t row = network->state_width * sizeof(float);
    Encoder *encoder = allocate(&space->arena, 1, sizeof(Encoder));
    if (!encoder) return NULL;
    encoder->space = space;
    encoder->below = allocate(&space->arena, network->depth > 1 ? most_words : 0, row);
    encoder->states = allocate(&space->arena, most_words, row);
    encoder->cells = allocate(&space->arena, MOST_ROWS, row);
    return encoder;
}

static void run_direction(Encoder *encoder, const Request *request, const Segment *segments,
                          int count, int layer, int backwards) {
    Workspace *space = encoder->space;
    const Network *network = space->network;
    const Arithmetic *arithmetic = network->arithmetic;
    const Direction *weights = &network->layers[2 * layer + backwards];
    const int hidden = network->hidden_width;
    const size_t width = network->state_width, stride = weights->recurrent.stride;
    const float *inputs[MOST_ROWS], *previous[MOST_ROWS];
    float *states[MOST_ROWS];
    memset(encoder->cells, 0, (size_t)count * hidden * sizeof(float));
    for (int step = 0; step < segments[0].length; step++) {
        while (segments[count - 1].length <= step) count--;
        size_t words_before = 0;
        for (int row = 0; row < count; words_before += segments[row++].length) {
            size_t word = backwards ? segments[row].length - 1 - step : step;
            states[row] = encoder->states + (words_before + word) * width + backwards * hidden;
            if (layer) {
                inputs[row] = encoder->below + (words_before + word) * width;
                continue;
            }
            size_t type = request->types[segments[row].first + word];
            /* What stands before a segment is not shown, and the gap 0 adds nothing. */
            size_t gap = word ? request->gaps[segments[row].first + word] : 0;
            arithmetic->unpack_gates(
                space->rows + row * stride, request->gates + (2 * type + backwards) * 4 * hidden,
                network->gap_gates + (2 * gap + backwards) * 4 * hidden, 4 * hidden);
        }
        if (layer) apply(space, &weights->input, inputs, count, space->rows);
        if (step)
            arithmetic->add_product(&weights->recurrent, previous, count, space->rows,
                                    space->integers);
        for (int row = 0; row < count; row++) {
            arithmetic->step_cell(space->rows + row * stride, encoder->cells + row * hidden,
                                  states[row], hidden);
            previous[row] = states[row];
        }
    }
}

const float *encode(Encoder *encoder, const Request *request, const Segment *segments,
                    int count) {
    const Network *network = encoder->space->network;
    const size_t width = network->state_width;
    size_t words = 0;
    for (int row = 0; row < count; row++) words += segments[row].length;
    for (int layer = 0; layer < network->depth; layer++) {
        if (layer) {
            float *spare = encoder->below;
            encoder->below = encoder->states;
            encoder->states = spare;
        }
        run_direction(encoder, request, segments, count, layer, 0);
        run_direction(encoder, request, segments, count, layer, 1);
        for (size_t word = 0; layer && word < words; word++)
            network->arithmetic->add_scaled(encoder->states + word * width,
                                            encoder->below + word * width, 1, (int)width);
    }
    return encoder->states;
}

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

/* Where a segment's word lies among those of all the segments, at a step of a direction. */
static size_t place_of(const Segment *segments, int row, int step, int backwards) {
    size_t place = backwards ? segments[row].length - 1 - step : step;
    while (row--) place += segments[row].length;
    return place;
}

/* Writes the inputs' share of the gates to the workspace's rows, for `steps` steps in turn. */
static void open_gates(Encoder *encoder, const Request *request, const Segment *segments,
                       int count, int first_step, int steps, int layer, int backwards) {
    Workspace *space = encoder->space;
    const Network *network = space->network;
    const Matrix *input = &network->layers[2 * layer + backwards].input;
    const size_t gates = 4 * (size_t)network->hidden_width;
    const float *inputs[MOST_ROWS];
    for (int at = 0; at < steps * count; at++) {
        const int row = at % count, step = first_step + at / count;
        if (layer) {
            inputs[at] =
                encoder->below + place_of(segments, row, step, backwards) * network->state_width;
            continue;
        }
        const size_t word = backwards ? segments[row].length - 1 - step : step;
        const size_t type = request->types[segments[row].first + word];
        /* What stands before a segment is not shown, and the gap 0 adds nothing. */
        const size_t gap = word ? request->gaps[segments[row].first + word] : 0;
        network->arithmetic->unpack_gates(
            space->rows + (size_t)at * input->stride, request->gates + (2 * type + backwards) * gates,
            network->gap_gates + (2 * gap + backwards) * gates, (int)gates);
    }
    if (layer) apply(space, input, inputs, steps * count, space->rows);
}

static void run_direction(Encoder *encoder, const Request *request, const Segment *segments,
                          int count, int layer, int backwards) {
    Workspace *space = encoder->space;
    const Network *network = space->network;
    const Matrix *recurrent = &network->layers[2 * layer + backwards].recurrent;
    const size_t hidden = network->hidden_width, stride = recurrent->stride;
    const float *previous[MOST_ROWS];
    memset(encoder->cells, 0, count * hidden * sizeof(float));
    for (int step = 0; step < segments[0].length;) {
        while (segments[count - 1].length <= step) count--;
        /* A few segments leave room in the inputs' product for the steps to come. */
        const int steps = at_most(segments[count - 1].length - step, MOST_ROWS / count);
        open_gates(encoder, request, segments, count, step, steps, layer, backwards);
        float *gates = space->rows;
        for (const int end = step + steps; step < end; step++) {
            if (step)
                network->arithmetic->add_product(recurrent, previous, count, gates, space->integers);
            for (int row = 0; row < count; row++, gates += stride) {
                float *state = encoder->states + backwards * hidden +
                               place_of(segments, row, step, backwards) * network->state_width;
                network->arithmetic->step_cell(gates, encoder->cells + row * hidden, state, hidden);
                previous[row] = state;
            }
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

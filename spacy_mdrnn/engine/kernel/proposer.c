/* `BoundaryProposer`: a probability for every pair of a first and a last word. */

#include <math.h>

#include "network.h"

#define LONGEST_WAVE 200.0
#define CANDIDATES_PER_WORD 4

struct Proposer {
    Workspace *space;
    float *edges;  /* (longest, stride): each word as a first one, then as a last one */
    float *firsts; /* (longest, stride): the first of those, through `pair` */
    float *turns;  /* (longest, rotated pairs, 2): cosines and sines */
};

static int rotated_pairs(const Network *network) { return network->pair.inputs / 6; }

Proposer *open_proposer(Workspace *space, size_t longest) {
    const Network *network = space->network;
    const int pairs = rotated_pairs(network);
    Proposer *proposer = allocate(&space->arena, 1, sizeof(Proposer));
    if (!proposer) return NULL;
    proposer->space = space;
    proposer->edges = allocate(&space->arena, longest, network->edges.stride * sizeof(float));
    proposer->firsts = allocate(&space->arena, longest, network->pair.stride * sizeof(float));
    proposer->turns = allocate(&space->arena, longest * pairs, 2 * sizeof(float));
    for (int pair = 0; proposer->turns && pair < pairs; pair++) {
        const double angle = pow(LONGEST_WAVE, -(double)pair / pairs);
        const double step_cosine = cos(angle), step_sine = sin(angle);
        double cosine = 1, sine = 0;
        for (size_t word = 0; word < longest; word++) {
            float *turn = proposer->turns + 2 * (word * pairs + pair);
            turn[0] = (float)cosine, turn[1] = (float)sine;
            const double next_cosine = cosine * step_cosine - sine * step_sine;
            sine = sine * step_cosine + cosine * step_sine, cosine = next_cosine;
        }
    }
    return proposer;
}

static void rotate(float *x, const float *turns, int pairs) {
    for (int pair = 0; pair < pairs; pair++) {
        float a = x[pair], b = x[pairs + pair];
        x[pair] = a * turns[2 * pair] - b * turns[2 * pair + 1];
        x[pairs + pair] = a * turns[2 * pair + 1] + b * turns[2 * pair];
    }
}

/* The best are those with the most probability for each of their words. */
static void keep_best(Spans *candidates, size_t limit) {
    if (candidates->count <= limit) return;
    Span *spans = candidates->items;
    for (size_t at = 0; at < candidates->count; at++) spans[at].score /= spans[at].end - spans[at].start;
    sort_spans(candidates);
    candidates->count = limit;
    for (size_t at = 0; at < limit; at++) spans[at].score *= spans[at].end - spans[at].start;
}

void propose(Proposer *proposer, const Request *request, const Segment *segment,
             const float *states, Spans *candidates) {
    const Network *network = proposer->space->network;
    const Arithmetic *arithmetic = network->arithmetic;
    const int length = segment->length, width = network->pair.inputs;
    const int pairs = rotated_pairs(network);
    const size_t stride = network->edges.stride, limit = CANDIDATES_PER_WORD * (size_t)length;
    float *edges = proposer->edges, *firsts = proposer->firsts;
    apply_to_all(proposer->space, &network->edges, states, network->state_width, length, edges);
    for (int word = 0; word < length; word++) arithmetic->gelu(edges + word * stride, 2 * width);
    apply_to_all(proposer->space, &network->pair, edges, stride, length, firsts);
    for (size_t word = 0; word < (size_t)length; word++) {
        const float *turns = proposer->turns + 2 * word * pairs;
        rotate(firsts + word * network->pair.stride, turns, pairs);
        rotate(edges + word * stride + width, turns, pairs);
    }

    const float least = logf(request->min_probability) - log1pf(-request->min_probability);
    candidates->count = 0;
    for (int first = 0; first < length; first++, firsts += network->pair.stride) {
        float alone = arithmetic->dot(edges + first * stride, network->first_alone, width);
        for (int last = first; last < length; last++) {
            float logit = alone + arithmetic->dot(firsts, edges + last * stride + width, width) +
                          network->length_bias[at_most(last - first, network->length_biases - 1)];
            if (!(logit > least)) continue;
            float probability = 1 / (1 + expf(-logit));
            add_span(candidates, (Span){first, last + 1, 0, NONE, NONE, probability});
        }
        if (candidates->count > 2 * limit) keep_best(candidates, limit);
    }
    keep_best(candidates, limit);
}

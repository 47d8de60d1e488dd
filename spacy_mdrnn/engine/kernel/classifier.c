/* `PooledClassifier`, and the scores that `SpanDecoder` makes of both stages. */

#include <math.h>
#include <string.h>

#include "network.h"

#define ATTENTION_BOUND 8.0f
#define POWER 0.9f

struct Classifier {
    Workspace *space;
    float *inputs; /* (MOST_ROWS, hidden.inputs) */
    float *hidden; /* (MOST_ROWS, hidden.stride) */
};

Classifier *open_classifier(Workspace *space) {
    const Matrix *hidden = &space->network->hidden;
    Classifier *classifier = allocate(&space->arena, 1, sizeof(Classifier));
    if (!classifier) return NULL;
    classifier->space = space;
    classifier->inputs = allocate(&space->arena, hidden->inputs, MOST_ROWS * sizeof(float));
    classifier->hidden = allocate(&space->arena, hidden->stride, MOST_ROWS * sizeof(float));
    return classifier;
}

/* The first state, the last, and the attention-weighted means of the states and the words. */
static void describe(const Network *network, const Request *request, const Segment *segment,
                     const float *states, const Span *span, float *out) {
    const Arithmetic *arithmetic = network->arithmetic;
    const int width = network->state_width, word_width = network->word_width;
    float *means = out + 2 * width, total = 0;
    memcpy(out, states + (size_t)span->start * width, width * sizeof(float));
    memcpy(out + width, states + (size_t)(span->end - 1) * width, width * sizeof(float));
    memset(means, 0, (width + word_width) * sizeof(float));
    for (size_t word = span->start; word < (size_t)span->end; word++) {
        const float *state = states + word * width;
        float logit = arithmetic->dot(state, network->attention, width);
        float weight = expf(tanhf(logit / ATTENTION_BOUND) * ATTENTION_BOUND);
        size_t type = request->types[segment->first + word];
        size_t gap = word ? request->gaps[segment->first + word] : 0;
        arithmetic->add_scaled(means, state, weight, width);
        arithmetic->add_scaled(means + width, request->vectors + type * word_width, weight,
                               word_width);
        if (gap)
            arithmetic->add_scaled(means + width, network->gap_vectors + gap * word_width,
                                   weight, word_width);
        total += weight;
    }
    for (int i = 0; i < width + word_width; i++) means[i] *= 1 / total;
}

/* The best label, and any likely one. */
static void add_labels(const Request *request, Span span, const float *logits, int labels,
                       float least, Spans *found) {
    const int best = best_of(logits, labels);
    const float proposed = span.score, most = 1 / (1 + expf(-logits[best]));
    for (span.label = 0; span.label < labels; span.label++) {
        int is_likely = span.label == best || logits[span.label] > 0;
        if (!is_likely && !request->with_runners_up) continue;
        float probability = 1 / (1 + expf(-logits[span.label]));
        span.score = powf(proposed * probability, POWER);
        if ((is_likely || probability >= FAINT * most) && span.score >= least)
            add_span(found, span);
    }
}

void classify(Classifier *classifier, const Request *request, const Segment *segment,
              const float *states, const Spans *candidates, Spans *found) {
    Workspace *space = classifier->space;
    const Network *network = space->network;
    const Matrix *hidden = &network->hidden, *output = &network->output;
    for (size_t next = 0; next < candidates->count;) {
        const Span *chosen[MOST_ROWS];
        float least[MOST_ROWS];
        size_t count = 0;
        while (count < MOST_ROWS && next < candidates->count) {
            const Span *span = &candidates->items[next++];
            if (!owns(segment, span->start, span->end)) continue;
            least[count] = least_score(request, segment, span->start, span->end);
            if (powf(span->score, POWER) < least[count]) continue;
            describe(network, request, segment, states, span,
                     classifier->inputs + count * hidden->inputs);
            chosen[count++] = span;
        }
        apply_to_all(space, hidden, classifier->inputs, hidden->inputs, count, classifier->hidden);
        for (size_t row = 0; row < count; row++)
            network->arithmetic->gelu(classifier->hidden + row * hidden->stride, hidden->outputs);
        apply_to_all(space, output, classifier->hidden, hidden->stride, count, space->rows);
        for (size_t row = 0; row < count; row++)
            add_labels(request, *chosen[row], space->rows + row * output->stride, network->labels,
                       least[row], found);
    }
}

/* `KindClassifier` and `HeadFinder`, for the spans that were found in one segment. */

#include <math.h>

#include "network.h"

void find_kinds(Workspace *space, const float *states, Span *spans, size_t count) {
    const Network *network = space->network;
    const Arithmetic *arithmetic = network->arithmetic;
    const Matrix *first = &network->kind_first, *output = &network->kind_output;
    const size_t width = network->state_width;
    for (size_t done = 0; done < count; done += MOST_ROWS, spans += MOST_ROWS) {
        const int rows = at_most(count - done, MOST_ROWS);
        const float *firsts[MOST_ROWS], *lasts[MOST_ROWS], *hidden[MOST_ROWS];
        float logits[MOST_ROWS * OUTPUT_STEP];
        for (int row = 0; row < rows; row++) {
            firsts[row] = states + spans[row].start * width;
            lasts[row] = states + (spans[row].end - 1) * width;
        }
        apply(space, first, firsts, rows, space->rows);
        arithmetic->add_product(&network->kind_last, lasts, rows, space->rows, space->integers);
        for (int row = 0; row < rows; row++) {
            float *sum = space->rows + (size_t)row * first->stride;
            if (firsts[row] == lasts[row])
                arithmetic->add_scaled(sum, network->kind_alone, 1, first->outputs);
            arithmetic->gelu(sum, first->outputs);
            hidden[row] = sum;
        }
        apply(space, output, hidden, rows, logits);
        for (int row = 0; row < rows; row++)
            spans[row].kind = best_of(logits + row * OUTPUT_STEP, output->outputs);
    }
}

void find_heads(Workspace *space, const float *states, int length, float *roles, Span *spans,
                size_t count) {
    const Network *network = space->network;
    const size_t stride = network->head_roles.stride, width = network->head_roles.outputs / 3;
    int from = length, to = 0; /* the words of the spans that have more than one */
    for (Span *span = spans; span < spans + count; span++) {
        span->head = span->start;
        if (span->end - span->start == 1) continue;
        from = span->start < from ? span->start : from;
        to = span->end > to ? span->end : to;
    }
    if (!to) return;
    apply_to_all(space, &network->head_roles, states + (size_t)from * network->state_width,
                 network->state_width, to - from, roles + from * stride);
    for (Span *span = spans; span < spans + count; span++) {
        if (span->end - span->start == 1) continue;
        if (span > spans && span->start == span[-1].start && span->end == span[-1].end) {
            span->head = span[-1].head;
            continue;
        }
        const float *as_first = roles + span->start * stride + width;
        const float *as_last = roles + (span->end - 1) * stride + 2 * width;
        float best = -INFINITY;
        for (int word = span->start; word < span->end; word++) {
            const float is_first = word == span->start, is_last = word + 1 == span->end;
            float logit = 0;
#pragma omp simd reduction(+ : logit)
            for (size_t i = 0; i < width; i++) {
                float hidden = roles[word * stride + i] + as_first[i] + as_last[i] +
                               is_first * network->head_edges[i] +
                               is_last * network->head_edges[width + i];
                logit += (hidden > 0 ? hidden : 0) * network->head_output[i];
            }
            if (logit > best) best = logit, span->head = word;
        }
    }
}

/* `BiluoDecoder`: the best legal path through the tags, and the scores of its spans. */

#include <float.h>
#include <math.h>
#include <string.h>

#include "network.h"

/* Tag 0 is O, and label k has the tags 4k + these. */
enum { BEGIN = 1, INSIDE, LAST, UNIT };

struct Tagger {
    Workspace *space;
    const Matrix *tags;
    int labels;
    float *logits; /* (longest, stride) */
    int *starts;   /* (longest): of the span that the best path ends at a word, or NONE */
    char *is_taken; /* (longest): by a span of the first search */
    double *open_scores, *evidence; /* (labels) */
    int *open_starts;               /* (labels) */
};

Tagger *open_tagger(Workspace *space, const Matrix *tags, size_t longest) {
    if (!tags->weights) return NULL;
    Tagger *tagger = allocate(&space->arena, 1, sizeof(Tagger));
    if (!tagger) return NULL;
    tagger->space = space, tagger->tags = tags, tagger->labels = tags->outputs / 4;
    tagger->logits = allocate(&space->arena, longest, tagger->tags->stride * sizeof(float));
    tagger->starts = allocate(&space->arena, longest, sizeof(int));
    tagger->is_taken = allocate(&space->arena, longest, 1);
    tagger->open_scores = allocate(&space->arena, tagger->labels, sizeof(double));
    tagger->evidence = allocate(&space->arena, tagger->labels, sizeof(double));
    tagger->open_starts = allocate(&space->arena, tagger->labels, sizeof(int));
    return tagger;
}

/* Viterbi. A path either stands between spans or has one label open. Scores count from O. */
static void search(Tagger *tagger, int length, float bonus) {
    double closed = 0, *open = tagger->open_scores;
    for (int label = 0; label < tagger->labels; label++) {
        open[label] = -INFINITY;
        tagger->open_starts[label] = 0;
    }
    for (int word = 0; word < length; word++) {
        const float *logits = tagger->logits + (size_t)word * tagger->tags->stride;
        double best = closed, outside = logits[0] - bonus;
        tagger->starts[word] = NONE;
        for (int label = 0; label < tagger->labels; label++, logits += 4) {
            double as_unit = closed + logits[UNIT] - outside;
            double as_last = open[label] + logits[LAST] - outside;
            if (as_unit > best) best = as_unit, tagger->starts[word] = word;
            if (as_last > best) best = as_last, tagger->starts[word] = tagger->open_starts[label];
            double as_begin = closed + logits[BEGIN] - outside;
            open[label] += logits[INSIDE] - outside;
            if (as_begin >= open[label]) open[label] = as_begin, tagger->open_starts[label] = word;
        }
        closed = best;
    }
}

/* score = P(the least certain tag has its place in the span) * P(label) */
static void add_labels(Tagger *tagger, float least, int start, int end, Spans *found) {
    double *evidence = tagger->evidence, extent = 1, most = -DBL_MAX, total = 0;
    for (int label = 0; label < tagger->labels; label++) evidence[label] = 0;
    for (int word = start; word < end; word++) {
        const float *logits = tagger->logits + (size_t)word * tagger->tags->stride;
        int part = end - start == 1 ? UNIT : word == start ? BEGIN : word + 1 < end ? INSIDE : LAST;
        float top = logits[best_of(logits, tagger->tags->outputs)];
        double all = 0, in_place = 0;
        for (int tag = 0; tag < tagger->tags->outputs; tag++) {
            double odds = expf(logits[tag] - top);
            all += odds;
            if (tag && tag % 4 == part % 4) in_place += odds;
        }
        extent = fmin(extent, in_place / all);
        for (int label = 0; label < tagger->labels; label++)
            evidence[label] += logits[4 * label + part] / (double)(end - start);
    }
    for (int label = 0; label < tagger->labels; label++) most = fmax(most, evidence[label]);
    for (int label = 0; label < tagger->labels; label++)
        total += evidence[label] = exp(evidence[label] - most);
    for (int label = 0; label < tagger->labels; label++) {
        float score = (float)(extent * evidence[label] / total);
        if (evidence[label] >= FAINT && score >= least)
            add_span(found, (Span){start, end, label, NONE, NONE, score});
    }
}

static void add_path(Tagger *tagger, const Request *request, const Segment *segment, float bonus,
                     Spans *found) {
    search(tagger, segment->length, bonus);
    for (int end = segment->length; end > 0; end--) {
        const int start = tagger->starts[end - 1];
        if (start == NONE) continue;
        if (!memchr(tagger->is_taken + start, 1, end - start)) {
            memset(tagger->is_taken + start, 1, end - start);
            if (owns(segment, start, end))
                add_labels(tagger, least_score(request, segment, start, end), start, end, found);
        }
        end = start + 1;
    }
}

void tag(Tagger *tagger, const Request *request, const Segment *segment, const float *states,
         float bonus, Spans *found) {
    apply_to_all(tagger->space, tagger->tags, states, tagger->space->network->state_width,
                 segment->length, tagger->logits);
    memset(tagger->is_taken, 0, segment->length);
    add_path(tagger, request, segment, 0, found);
    if (bonus > 0) add_path(tagger, request, segment, bonus, found);
}

/* A whole request: from its segments, through all stages, to the spans. */

#include <stdlib.h>

#include "network.h"

int owns(const Segment *segment, int start, int end) {
    int64_t twice_middle = (int64_t)start + end;
    return segment->twice_core_start <= twice_middle && twice_middle < segment->twice_core_end;
}

float least_score(const Request *request, const Segment *segment, int start, int end) {
    if (!request->with_runners_up) return request->least_score;
    for (int word = start; word < end; word++)
        if (request->is_lower[segment->first + word]) return request->least_score;
    return 0;
}

static int longest_first(const void *one, const void *other) {
    return ((const Segment *)other)->length - ((const Segment *)one)->length;
}

/* Gives heads to the spans that a segment has added, and counts their words in the request. */
static void finish_spans(Workspace *space, const Segment *segment, const float *states,
                         float *roles, Spans *spans, size_t before) {
    if (spans->count == before) return;
    if (space->network->head_roles.weights)
        find_heads(space, states, segment->length, roles, spans->items + before,
                   spans->count - before);
    const int32_t first = (int32_t)segment->first;
    for (Span *span = spans->items + before; span < spans->items + spans->count; span++) {
        span->start += first, span->end += first;
        if (span->head != NONE) span->head += first;
    }
}

static void keep_proposals(const Segment *segment, const Spans *candidates, Spans *proposals) {
    for (size_t at = 0; at < candidates->count; at++) {
        Span span = candidates->items[at];
        if (!owns(segment, span.start, span.end)) continue;
        span.start += (int32_t)segment->first, span.end += (int32_t)segment->first;
        add_span(proposals, span);
    }
}

#define STATE_SCALE 48

static void keep_states(const Request *request, const Segment *segment, const float *states,
                        size_t width) {
    for (int word = 0; word < segment->length; word++, states += width) {
        if (!owns(segment, word, word + 1)) continue;
        int8_t *row = request->kept_states + request->tokens[segment->first + word] * width;
#pragma omp simd
        for (size_t i = 0; i < width; i++) {
            /* Shifted, so that the cast rounds to the nearest. A NaN becomes the least. */
            float value = states[i] * STATE_SCALE + 128.5f;
            value = value > 1 ? value : 1;
            row[i] = (int8_t)((int)(value < 255 ? value : 255) - 128);
        }
    }
}

int predict_spans(const Network *network, Request *request, Findings *found) {
    Spans *mentions = &found->mentions, *names = &found->names;
    Segment *segments = request->segments;
    const size_t count = request->segment_count;
    if (!count) return 1;
    qsort(segments, count, sizeof(Segment), longest_first);
    size_t longest = segments[0].length, most_words = 0;
    for (int row = 0; row < at_most(count, MOST_ROWS); row++) most_words += segments[row].length;

    Workspace space;
    open_workspace(&space, network);
    Encoder *encoder = open_encoder(&space, most_words);
    Tagger *tagger = open_tagger(&space, &network->tags, longest);
    Tagger *name_tagger = open_tagger(&space, &network->name_tags, longest);
    Proposer *proposer = network->tags.weights ? NULL : open_proposer(&space, longest);
    Classifier *classifier = proposer ? open_classifier(&space) : NULL;
    float *roles = allocate(&space.arena, longest * network->head_roles.stride, sizeof(float));
    Spans candidates = {0};
    Request for_names = *request; /* no threshold applies to them */
    for_names.least_score = 0;
    for (size_t first = 0; first < count && !space.arena.failed; first += MOST_ROWS) {
        const int rows = at_most(count - first, MOST_ROWS);
        const float *states = encode(encoder, request, segments + first, rows);
        for (const Segment *segment = segments + first; segment < segments + first + rows;
             states += (size_t)segment->length * network->state_width, segment++) {
            const size_t before = mentions->count, names_before = names->count;
            if (request->kept_states) keep_states(request, segment, states, network->state_width);
            if (tagger) {
                tag(tagger, request, segment, states, 0, mentions);
            } else {
                propose(proposer, request, segment, states, &candidates);
                if (request->with_proposals) keep_proposals(segment, &candidates, &found->proposals);
                classify(classifier, request, segment, states, &candidates, mentions);
            }
            if (mentions->count > before && network->kind_first.weights)
                find_kinds(&space, states, mentions->items + before, mentions->count - before);
            if (name_tagger)
                tag(name_tagger, &for_names, segment, states, request->names_bonus, names);
            finish_spans(&space, segment, states, roles, mentions, before);
            finish_spans(&space, segment, states, roles, names, names_before);
        }
    }
    free(candidates.items);
    release(&space.arena);
    return !space.arena.failed && !candidates.failed && !mentions->failed && !names->failed &&
           !found->proposals.failed;
}

/* Arenas, and lists of spans that grow. */

#include <stdlib.h>

#include "network.h"

#define ALIGNMENT 64

void *allocate(Arena *arena, size_t count, size_t size) {
    const size_t extra = sizeof(void *) + ALIGNMENT;
    void **block = count < (SIZE_MAX - extra) / size ? calloc(count * size + extra, 1) : NULL;
    if (!block) {
        arena->failed = 1;
        return NULL;
    }
    *block = arena->last;
    arena->last = block;
    char *start = (char *)(block + 1);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT);
}

void release(Arena *arena) {
    while (arena->last) {
        void **block = arena->last;
        arena->last = *block;
        free(block);
    }
}

void add_span(Spans *spans, Span span) {
    if (spans->count == spans->room) {
        size_t room = 2 * spans->room + 64;
        Span *items = realloc(spans->items, room * sizeof(Span));
        if (!items) {
            spans->failed = 1;
            return;
        }
        spans->items = items;
        spans->room = room;
    }
    spans->items[spans->count++] = span;
}

static int compare_spans(const void *one, const void *other) {
    const Span *a = one, *b = other;
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    if (a->start != b->start) return a->start - b->start;
    return a->end - b->end;
}

void sort_spans(Spans *spans) { qsort(spans->items, spans->count, sizeof(Span), compare_spans); }

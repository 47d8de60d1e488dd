/* The default architectures, as the kernel holds and runs them. model/default/ is the reference
   for every step. Only module.c and loading.c know of Python. */
#ifndef MDRNN_NETWORK_H
#define MDRNN_NETWORK_H

#include "arithmetic.h"

#define GAP_KINDS 6 /* text/segmenter/layout.py */
#define CHAR_WINDOW 3
#define CASINGS 3 /* model/static_vectors.py */
#define TABLES 3  /* for the word, its shape and its suffix */
#define HALF_WORD 8 /* model/default/embedder.py */
enum { WORD_START = 1, WORD_END, FIRST_CHAR }; /* rows among the characters */
#define FAINT 0.01f
#define NONE (-1) /* for a kind or a head */

/* Memory that is freed together. A request that fails gives NULL, and sets `failed`. */
typedef struct {
    void *last;
    int failed;
} Arena;

/* Zeros, aligned for any vector instruction. */
void *allocate(Arena *arena, size_t count, size_t size);
void release(Arena *arena);

typedef struct {
    const float *weight, *bias;
} Norm;

typedef struct {
    const float *values;
    int rows, width;
} Table;

typedef struct {
    Matrix input, recurrent;
} Direction;

typedef struct {
    Arena arena;
    const Arithmetic *arithmetic;
    int most_groups, most_stride; /* of any matrix */

    /* The embedding. `char_filters` is (CHAR_WINDOW, char_rows, char_width). */
    int word_width, char_rows, char_width;
    int vector_width; /* of a static vector; 0 without them */
    Table tables[TABLES];
    const float *char_filters;
    Matrix project, widen, narrow;
    Norm inner_norm, outer_norm;

    /* The encoder. `layers` is (depth, 2), with the forward direction first. */
    int depth, hidden_width, state_width;
    Direction *layers;
    const float *gap_vectors; /* (GAP_KINDS, word_width) */
    const float *gap_gates;   /* (GAP_KINDS, 2, 4 * hidden_width) */

    /* The head is a tagger if `tags` has weights, and else a proposer and a classifier. */
    int labels;
    Matrix tags;
    Matrix edges, pair, hidden, output;
    int length_biases;
    const float *first_alone, *length_bias, *attention;

    /* Optional: without them, these matrices have no weights. */
    Matrix kind_first, kind_last, kind_output, head_roles;
    Matrix name_tags; /* of a second tagger, for bare names */
    const float *kind_alone, *head_edges, *head_output;
} Network;

/* Quantises (outputs, inputs) weights. `bias` may be NULL. */
void make_matrix(Network *network, Matrix *matrix, const float *weights, const float *bias,
                 int outputs, int inputs, int bits);

/* What a thread needs for products. `rows` is (MOST_ROWS, most_stride). */
typedef struct {
    const Network *network;
    Arena arena;
    int32_t *integers;
    float *rows;
} Workspace;

void open_workspace(Workspace *space, const Network *network);
/* `out` becomes (count, stride), for at most MOST_ROWS rows. */
void apply(Workspace *space, const Matrix *matrix, const float *const *rows, int count,
           float *out);
/* The same for any number of rows, which lie `row_stride` apart. */
void apply_to_all(Workspace *space, const Matrix *matrix, const float *rows,
                  size_t row_stride, size_t count, float *out);

/* Of a longer word, HALF_WORD code points from each end. */
typedef struct {
    int length;
    uint32_t codes[2 * HALF_WORD];
} Spelling;

/* `WordTypes` in word_cache.py. */
typedef struct {
    size_t count;
    const Spelling *spellings; /* (count) */
    const int64_t *rows;       /* (TABLES, count) */
    const float *casings;      /* (count, CASINGS, vector_width) */
    const char *found;         /* (count, CASINGS) */
} Types;

/* Writes (count, word_width) vectors, and the (count, 2, 4 * hidden_width) gates that the
   first LSTM makes of them. Gives 0 if memory ran out. */
int embed_types(const Network *network, const Types *types, float *vectors, int16_t *gates);

typedef struct {
    size_t first; /* of its words, among those of the request */
    int length;
    /* It owns the spans whose start + end is in this range. */
    int64_t twice_core_start, twice_core_end;
} Segment;

typedef struct {
    const float *vectors; /* by word type, from `embed_types` */
    const int16_t *gates;
    const int64_t *types, *gaps, *is_lower; /* by word */
    Segment *segments;
    size_t segment_count;
    float min_probability, least_score;
    float names_bonus; /* as `Request` has it in model/request.py */
    int with_proposals, with_runners_up;
    const int64_t *tokens; /* (words): each one's row in `kept_states` */
    int8_t *kept_states;   /* (tokens, state_width), or NULL */
} Request;

typedef struct {
    int32_t start, end, label, kind, head;
    float score;
} Span;

typedef struct {
    Span *items;
    size_t count, room;
    int failed;
} Spans;

/* `Findings` in spans/records.py. */
typedef struct {
    Spans mentions, names, proposals;
} Findings;

void add_span(Spans *spans, Span span);
/* Best first, then by place. */
void sort_spans(Spans *spans);
int owns(const Segment *segment, int start, int end);

/* The score under which the caller has no use for a span. With runners-up, it weighs every
   span that may be a name. */
float least_score(const Request *request, const Segment *segment, int start, int end);

/* By the request's words. Gives 0 if memory ran out. The caller frees `found->items`. */
int predict_spans(const Network *network, Request *request, Findings *found);

/* The stages. Each makes its buffers once, for the longest segment of a request. They add
   spans by the segment's words, from its (length, state_width) states. */
typedef struct Encoder Encoder;
Encoder *open_encoder(Workspace *space, size_t most_words);
/* For at most MOST_ROWS segments, longest first. Gives their states, end to end. */
const float *encode(Encoder *encoder, const Request *request, const Segment *segments,
                    int count);

typedef struct Tagger Tagger;
/* Gives NULL if `tags` has no weights. */
Tagger *open_tagger(Workspace *space, const Matrix *tags, size_t longest);
/* With a `bonus` for each word inside a span, a second search adds spans beside the first's. */
void tag(Tagger *tagger, const Request *request, const Segment *segment, const float *states,
         float bonus, Spans *found);

typedef struct Proposer Proposer;
Proposer *open_proposer(Workspace *space, size_t longest);
void propose(Proposer *proposer, const Request *request, const Segment *segment,
             const float *states, Spans *candidates);

typedef struct Classifier Classifier;
Classifier *open_classifier(Workspace *space);
void classify(Classifier *classifier, const Request *request, const Segment *segment,
              const float *states, const Spans *candidates, Spans *found);

void find_kinds(Workspace *space, const float *states, Span *spans, size_t count);
/* `roles` has room for (length, head_roles.stride). */
void find_heads(Workspace *space, const float *states, int length, float *roles, Span *spans,
                size_t count);

static inline int at_most(size_t count, int limit) {
    return count < (size_t)limit ? (int)count : limit;
}

static inline int best_of(const float *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[i] > values[best]) best = i;
    return best;
}

#endif

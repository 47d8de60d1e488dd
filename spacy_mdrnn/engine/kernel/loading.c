/* Building a Network from its weights. Every shape is checked against the others here, so
   the stages need no checks of their own. */

#include "binding.h"

#define MOST_WIDTH 65536 /* keeps every sum of a product within 32 bits */
#define MOST_HEIGHT (1 << 24)
#define KINDS 3

/* The LSTMs have most of the work, and 8 bits change hardly a score there. In the other layers
   they would move scores by up to 0.06. */
#define LSTM_BITS 8
#define OTHER_BITS 16

/* After an error, the functions below do nothing and give zeros. */
typedef struct {
    Network *network;
    PyObject *arrays;
    int rows, columns; /* of the last array */
} Loader;

static int has(Loader *loader, const char *name) {
    return !PyErr_Occurred() && PyDict_GetItemString(loader->arrays, name);
}

static int open_array(Loader *loader, const char *name, int rows, int columns,
                      Py_buffer *view) {
    loader->rows = loader->columns = 0;
    if (PyErr_Occurred()) return 0;
    PyObject *array = PyDict_GetItemString(loader->arrays, name);
    if (!array) {
        PyErr_Format(PyExc_ValueError, "%s is missing.", name);
    } else if (view_array(array, name, FLOAT32, rows, columns, 0, view)) {
        if (view->len && view->shape[0] <= MOST_HEIGHT && view->shape[1] <= MOST_WIDTH) {
            loader->rows = (int)view->shape[0];
            loader->columns = (int)view->shape[1];
            return 1;
        }
        PyErr_Format(PyExc_ValueError, "%s is empty or too large.", name);
    }
    return 0;
}

static const float *floats(Loader *loader, const char *name, int rows, int columns) {
    Py_buffer view = {0};
    float *copy = NULL;
    if (open_array(loader, name, rows, columns, &view)) {
        copy = allocate(&loader->network->arena, view.len, 1);
        if (copy) memcpy(copy, view.buf, view.len);
        else PyErr_NoMemory();
    }
    PyBuffer_Release(&view);
    return copy;
}

/* From the arrays NAME.weight and, if there is one, NAME.bias. */
static Matrix linear(Loader *loader, const char *name, int outputs, int inputs, int bits) {
    Matrix matrix = {0};
    Py_buffer view = {0};
    char key[64];
    PyOS_snprintf(key, sizeof key, "%s.weight", name);
    if (open_array(loader, key, outputs, inputs, &view)) {
        outputs = loader->rows, inputs = loader->columns;
        PyOS_snprintf(key, sizeof key, "%s.bias", name);
        const float *bias = has(loader, key) ? floats(loader, key, 1, outputs) : NULL;
        make_matrix(loader->network, &matrix, view.buf, bias, outputs, inputs, bits);
        if (loader->network->arena.failed) PyErr_NoMemory();
    }
    PyBuffer_Release(&view);
    return matrix;
}

static void require(int holds, const char *message) {
    if (!holds && !PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, message);
}

static void load_embedding(Loader *loader, Network *network) {
    network->char_filters = floats(loader, "char_filters", ANY_SIZE, ANY_SIZE);
    network->char_rows = loader->rows / CHAR_WINDOW;
    network->char_width = loader->columns;
    network->project = linear(loader, "project", ANY_SIZE, ANY_SIZE, OTHER_BITS);
    const int width = network->word_width = network->project.outputs;
    require(network->char_rows > FIRST_CHAR, "char_filters has too few rows.");
    static const char *names[TABLES] = {"words", "shapes", "suffixes"};
    int static_width = network->project.inputs - network->char_width;
    for (int index = 0; index < TABLES; index++) {
        const float *values = floats(loader, names[index], ANY_SIZE, ANY_SIZE);
        network->tables[index] = (Table){values, loader->rows, loader->columns};
        static_width -= loader->columns;
    }
    network->vector_width = static_width > CASINGS ? (static_width - CASINGS) / 2 : 0;
    require(static_width == (network->vector_width ? 2 * network->vector_width + CASINGS : 0),
            "project.weight does not fit the features of a word.");
    network->widen = linear(loader, "widen", ANY_SIZE, width, OTHER_BITS);
    network->narrow = linear(loader, "narrow", width, network->widen.outputs, OTHER_BITS);
    network->inner_norm.weight = floats(loader, "inner_norm.weight", 1, width);
    network->inner_norm.bias = floats(loader, "inner_norm.bias", 1, width);
    network->outer_norm.weight = floats(loader, "outer_norm.weight", 1, width);
    network->outer_norm.bias = floats(loader, "outer_norm.bias", 1, width);
}

static void load_encoder(Loader *loader, Network *network) {
    char name[48];
    network->gap_vectors = floats(loader, "gap_vectors", GAP_KINDS, network->word_width);
    network->gap_gates = floats(loader, "gap_gates", 2 * GAP_KINDS, ANY_SIZE);
    require(loader->columns % 4 == 0, "gap_gates must have four columns for each unit.");
    const int hidden = network->hidden_width = loader->columns / 4;
    network->state_width = 2 * hidden;
    do PyOS_snprintf(name, sizeof name, "lstm.%d.input.weight", 2 * ++network->depth);
    while (has(loader, name));
    network->layers = allocate(&network->arena, 2 * network->depth, sizeof(Direction));
    if (!network->layers) PyErr_NoMemory();
    for (int i = 0; network->layers && i < 2 * network->depth; i++) {
        PyOS_snprintf(name, sizeof name, "lstm.%d.input", i);
        const int inputs = i < 2 ? network->word_width : 2 * hidden;
        network->layers[i].input = linear(loader, name, 4 * hidden, inputs, LSTM_BITS);
        PyOS_snprintf(name, sizeof name, "lstm.%d.recurrent", i);
        network->layers[i].recurrent = linear(loader, name, 4 * hidden, hidden, LSTM_BITS);
    }
}

static void load_head(Loader *loader, Network *network) {
    const int states = network->state_width;
    if (has(loader, "tags.weight")) {
        network->tags = linear(loader, "tags", ANY_SIZE, states, OTHER_BITS);
        require(network->tags.outputs % 4 == 1, "tags.weight must have O and four for a label.");
        return;
    }
    network->first_alone = floats(loader, "first_alone", 1, ANY_SIZE);
    const int width = loader->columns;
    network->edges = linear(loader, "edges", 2 * width, states, OTHER_BITS);
    network->pair = linear(loader, "pair", width, width, OTHER_BITS);
    network->length_bias = floats(loader, "length_bias", 1, ANY_SIZE);
    network->length_biases = loader->columns;
    network->attention = floats(loader, "attention", 1, states);
    network->hidden =
        linear(loader, "hidden", ANY_SIZE, 3 * states + network->word_width, OTHER_BITS);
    network->output = linear(loader, "output", ANY_SIZE, network->hidden.outputs, OTHER_BITS);
    network->labels = network->output.outputs;
}

static void load_details(Loader *loader, Network *network) {
    const int states = network->state_width;
    if (has(loader, "name_tags.weight")) {
        network->name_tags = linear(loader, "name_tags", ANY_SIZE, states, OTHER_BITS);
        require(network->name_tags.outputs % 4 == 1,
                "name_tags.weight must have O and four for a label.");
    }
    if (has(loader, "kind_alone")) {
        network->kind_alone = floats(loader, "kind_alone", 1, ANY_SIZE);
        const int width = loader->columns;
        network->kind_first = linear(loader, "kind_first", width, states, OTHER_BITS);
        network->kind_last = linear(loader, "kind_last", width, states, OTHER_BITS);
        network->kind_output = linear(loader, "kind_output", KINDS, width, OTHER_BITS);
    }
    if (has(loader, "head_output")) {
        network->head_output = floats(loader, "head_output", 1, ANY_SIZE);
        const int width = loader->columns;
        network->head_edges = floats(loader, "head_edges", 2, width);
        network->head_roles = linear(loader, "head_roles", 3 * width, states, OTHER_BITS);
    }
}

int load_network(Network *network, PyObject *arrays) {
    Loader loader = {.network = network, .arrays = arrays};
    load_embedding(&loader, network);
    load_encoder(&loader, network);
    load_head(&loader, network);
    load_details(&loader, network);
    return !PyErr_Occurred();
}

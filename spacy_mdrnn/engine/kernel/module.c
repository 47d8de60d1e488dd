/* The Python module `_kernel`, which _kernel.pyi describes. It checks every array and every
   index, and then runs the network without the GIL. */

#include "binding.h"

#define CAPSULE "spacy_mdrnn.engine.network"
#define SEGMENT_COLUMNS 4

int view_array(PyObject *array, const char *name, ItemType type, Py_ssize_t rows,
               Py_ssize_t columns, int writable, Py_buffer *view) {
    static const struct {
        const char *name, *codes;
        Py_ssize_t size;
    } types[] = {{"float32", "f", 4}, {"int16", "h", 2}, {"int64", "lq", 8},
                 {"bool", "?", 1}, {"int8", "b", 1}};
    int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (writable ? PyBUF_WRITABLE : 0);
    if (PyObject_GetBuffer(array, view, flags) < 0) return 0;
    if (view->ndim != 2 || view->itemsize != types[type].size || strlen(view->format) != 1 ||
        !strchr(types[type].codes, view->format[0]) || (uintptr_t)view->buf % view->itemsize) {
        PyErr_Format(PyExc_ValueError, "%s must be an array of %s with two axes.", name,
                     types[type].name);
        return 0;
    }
    rows = rows == ANY_SIZE ? view->shape[0] : rows;
    columns = columns == ANY_SIZE ? view->shape[1] : columns;
    if (view->shape[0] != rows || view->shape[1] != columns) {
        PyErr_Format(PyExc_ValueError, "%s has the shape (%zd, %zd), not (%zd, %zd).", name,
                     view->shape[0], view->shape[1], rows, columns);
        return 0;
    }
    return 1;
}

static int all_below(const int64_t *values, size_t count, int64_t limit, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 || values[i] >= limit) {
            PyErr_Format(PyExc_ValueError, "%s has a value that is out of range.", name);
            return 0;
        }
    return 1;
}

static void free_network(PyObject *capsule) {
    Network *network = PyCapsule_GetPointer(capsule, CAPSULE);
    release(&network->arena);
    free(network);
}

static PyObject *instruction_sets(PyObject *module, PyObject *unused) {
    const Arithmetic *usable[MOST_ARITHMETICS];
    const int count = usable_arithmetics(usable);
    PyObject *names = PyList_New(count);
    for (int i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromString(usable[i]->name);
        if (name) PyList_SET_ITEM(names, i, name);
        else Py_CLEAR(names);
    }
    return names;
}

static PyObject *load(PyObject *module, PyObject *arguments) {
    PyObject *arrays;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O!s", &PyDict_Type, &arrays, &name)) return NULL;
    const Arithmetic *usable[MOST_ARITHMETICS], *chosen = NULL;
    for (int i = usable_arithmetics(usable); i-- > 0;)
        if (!strcmp(usable[i]->name, name)) chosen = usable[i];
    if (!chosen)
        return PyErr_Format(PyExc_ValueError, "This processor cannot run '%s'.", name);
    Network *network = calloc(1, sizeof(Network));
    if (!network) return PyErr_NoMemory();
    network->arithmetic = chosen;
    PyObject *capsule = PyCapsule_New(network, CAPSULE, free_network);
    if (!capsule) free(network);
    else if (!load_network(network, arrays)) Py_CLEAR(capsule);
    return capsule;
}

/* Sets an exception and gives NULL if they are no words. The caller frees the result. */
static Spelling *read_spellings(PyObject *words) {
    Spelling *spellings = calloc(PyList_GET_SIZE(words) + 1, sizeof(Spelling));
    if (!spellings) return (Spelling *)PyErr_NoMemory();
    for (Py_ssize_t type = 0; type < PyList_GET_SIZE(words); type++) {
        PyObject *word = PyList_GET_ITEM(words, type);
        const Py_ssize_t length = PyUnicode_Check(word) ? PyUnicode_GetLength(word) : 0;
        if (length < 1) {
            PyErr_SetString(PyExc_ValueError, "Every word must be a string with a character.");
            free(spellings);
            return NULL;
        }
        const int kept = spellings[type].length = at_most(length, 2 * HALF_WORD);
        for (int i = 0; i < kept; i++)
            spellings[type].codes[i] =
                PyUnicode_ReadChar(word, i < HALF_WORD ? i : length - kept + i);
    }
    return spellings;
}

static PyObject *embed(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *words, *given[5];
    if (!PyArg_ParseTuple(arguments, "OO!OOOOO", &capsule, &PyList_Type, &words, given,
                          given + 1, given + 2, given + 3, given + 4))
        return NULL;
    const Network *network = PyCapsule_GetPointer(capsule, CAPSULE);
    const Py_ssize_t count = PyList_GET_SIZE(words);
    Spelling *spellings = network ? read_spellings(words) : NULL;
    Py_buffer rows = {0}, casings = {0}, found = {0}, vectors = {0}, gates = {0};
    int ok = spellings && view_array(given[0], "rows", INT64, TABLES, count, 0, &rows) &&
             view_array(given[1], "casings", FLOAT32, CASINGS * count, network->vector_width, 0,
                        &casings) &&
             view_array(given[2], "found", BOOL, count, CASINGS, 0, &found) &&
             view_array(given[3], "vectors", FLOAT32, count, network->word_width, 1, &vectors) &&
             view_array(given[4], "gates", INT16, count, 8 * network->hidden_width, 1, &gates);
    for (int table = 0; ok && table < TABLES; table++)
        ok = all_below((int64_t *)rows.buf + table * count, count, network->tables[table].rows,
                       "rows");
    if (ok) {
        Types types = {count, spellings, rows.buf, casings.buf, found.buf};
        Py_BEGIN_ALLOW_THREADS
        ok = embed_types(network, &types, vectors.buf, gates.buf);
        Py_END_ALLOW_THREADS
        if (!ok) PyErr_NoMemory();
    }
    free(spellings);
    PyBuffer_Release(&rows), PyBuffer_Release(&casings), PyBuffer_Release(&found);
    PyBuffer_Release(&vectors), PyBuffer_Release(&gates);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static int read_segments(const Py_buffer *table, size_t words, Request *request) {
    const int64_t *row = table->buf;
    const size_t count = request->segment_count = table->shape[0];
    if (!all_below(row, SEGMENT_COLUMNS * count, INT32_MAX, "segments")) return 0;
    if (!(request->segments = calloc(count + 1, sizeof(Segment)))) return !!PyErr_NoMemory();
    for (size_t i = 0; i < count; i++, row += SEGMENT_COLUMNS) {
        if (!row[1] || (size_t)(row[0] + row[1]) > words || row[0] + row[1] > INT32_MAX) {
            PyErr_SetString(PyExc_ValueError, "Each segment must hold some of the words.");
            return 0;
        }
        request->segments[i] = (Segment){row[0], (int)row[1], row[2], row[3]};
    }
    return 1;
}

static PyObject *packed(const Spans *spans) {
    return PyBytes_FromStringAndSize((char *)spans->items, spans->count * sizeof(Span));
}

static PyObject *predict(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *given[5], *result = NULL;
    Request request = {0};
    if (!PyArg_ParseTuple(arguments, "OOOOOfffppO", &capsule, given, given + 1, given + 2,
                          given + 3, &request.min_probability, &request.least_score,
                          &request.names_bonus, &request.with_proposals, &request.with_runners_up,
                          given + 4))
        return NULL;
    const Network *network = PyCapsule_GetPointer(capsule, CAPSULE);
    Py_buffer vectors = {0}, gates = {0}, words = {0}, segments = {0}, states = {0};
    if (network &&
        (given[4] == Py_None ||
         view_array(given[4], "states", INT8, ANY_SIZE, network->state_width, 1, &states)) &&
        view_array(given[0], "vectors", FLOAT32, ANY_SIZE, network->word_width, 0, &vectors) &&
        view_array(given[1], "gates", INT16, vectors.shape[0], 8 * network->hidden_width, 0,
                   &gates) &&
        view_array(given[2], "words", INT64, 4, ANY_SIZE, 0, &words) &&
        view_array(given[3], "segments", INT64, ANY_SIZE, SEGMENT_COLUMNS, 0, &segments)) {
        const size_t count = words.shape[1];
        request.vectors = vectors.buf, request.gates = gates.buf, request.types = words.buf;
        request.gaps = request.types + count, request.is_lower = request.gaps + count;
        request.tokens = request.is_lower + count, request.kept_states = states.buf;
        if (all_below(request.types, count, vectors.shape[0], "types") &&
            all_below(request.gaps, count, GAP_KINDS, "gaps") &&
            all_below(request.is_lower, count, 2, "is_lower") &&
            (!states.buf || all_below(request.tokens, count, states.shape[0], "tokens")) &&
            read_segments(&segments, count, &request)) {
            Findings found = {0};
            int ok;
            Py_BEGIN_ALLOW_THREADS
            ok = predict_spans(network, &request, &found);
            Py_END_ALLOW_THREADS
            result = ok ? Py_BuildValue("NNN", packed(&found.mentions), packed(&found.names),
                                        packed(&found.proposals))
                        : PyErr_NoMemory();
            free(found.mentions.items), free(found.names.items), free(found.proposals.items);
        }
    }
    free(request.segments);
    PyBuffer_Release(&vectors), PyBuffer_Release(&gates);
    PyBuffer_Release(&words), PyBuffer_Release(&segments), PyBuffer_Release(&states);
    return result;
}

static PyMethodDef functions[] = {
    {"instruction_sets", instruction_sets, METH_NOARGS, NULL},
    {"load", load, METH_VARARGS, NULL},
    {"embed", embed, METH_VARARGS, NULL},
    {"predict", predict, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModule_Create(&definition); }

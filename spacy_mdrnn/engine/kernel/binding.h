/* What the two files that know of Python share. */
#ifndef MDRNN_BINDING_H
#define MDRNN_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "network.h"

#define ANY_SIZE (-1)

typedef enum { FLOAT32, INT16, INT64, BOOL, INT8 } ItemType;

/* Gets the buffer of a C-contiguous array with two axes of these sizes. If it is no such
   array, sets an exception and gives 0. The caller releases `view` either way. */
int view_array(PyObject *array, const char *name, ItemType type, Py_ssize_t rows,
               Py_ssize_t columns, int writable, Py_buffer *view);

/* Copies a dict of arrays, named as in weights.py. Sets an exception and gives 0 if they
   do not make a network. */
int load_network(Network *network, PyObject *arrays);

#endif

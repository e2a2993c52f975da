/* Hands NumPy's arrays to the loops, once their items are known to have the right size. */

#include "kernel.h"

enum { MAX_ARGUMENTS = 8 };

/* `sizes` has a digit for each argument: the bytes of one item. The last `outputs` are written. */
static PyObject *call(Loop *loop, const char *sizes, int outputs, PyObject *const *given,
                      Py_ssize_t count)
{
    if (count != (Py_ssize_t)strlen(sizes))
        return PyErr_Format(PyExc_TypeError, "expected %zu arrays", strlen(sizes));

    Py_buffer buffers[MAX_ARGUMENTS];
    Array arrays[MAX_ARGUMENTS] = {0};
    Py_ssize_t held = 0, result = WRONG_SHAPE;
    bool fits = true;
    for (; held < count; held++) {
        Py_buffer *buffer = &buffers[held];
        int flags = PyBUF_C_CONTIGUOUS | (held >= count - outputs ? PyBUF_WRITABLE : 0);
        if (PyObject_GetBuffer(given[held], buffer, flags) < 0)
            break;
        Py_ssize_t size = sizes[held] - '0';
        fits &= buffer->itemsize == size;
        arrays[held] = (Array){buffer->buf, buffer->len / size};
    }
    if (held == count && fits)
        result = loop(arrays);
    while (held > 0)
        PyBuffer_Release(&buffers[--held]);

    if (PyErr_Occurred())
        return NULL;
    if (result == NO_MEMORY)
        return PyErr_NoMemory();
    if (result == WRONG_SHAPE)
        return PyErr_Format(PyExc_ValueError, "the arrays do not fit each other");
    return PyLong_FromSsize_t(result);
}

#define WRAP(loop, sizes, outputs)                                                             \
    static PyObject *call_##loop(PyObject *module, PyObject *const *given, Py_ssize_t count)   \
    {                                                                                          \
        return call(loop, sizes, outputs, given, count);                                       \
    }

WRAP(classify, "81818", 2)
WRAP(token_bounds, "188", 2)
WRAP(running_codes, "888", 1)
WRAP(flag_listed, "881", 1)
WRAP(best_stretch, "88", 1)

#define ENTRY(loop, arguments) \
    {#loop, (PyCFunction)(void (*)(void))call_##loop, METH_FASTCALL, #loop arguments}

static PyMethodDef functions[] = {
    ENTRY(classify, "(points, kind_table, folded_table, kinds, folded) -> unseen"),
    ENTRY(token_bounds, "(kinds, starts, ends) -> tokens"),
    ENTRY(running_codes, "(values, powers, sums)"),
    ENTRY(flag_listed, "(listed, codes, flags)"),
    ENTRY(best_stretch, "(scores, best)"),
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_loops", NULL, 0, functions};

PyMODINIT_FUNC PyInit__loops(void)
{
    return PyModuleDef_Init(&definition);
}

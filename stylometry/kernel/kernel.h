/* What the kernel's files share. A loop reads and fills arrays that its caller has made. */

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stdint.h>

/* The items of a contiguous array, whatever its shape. */
typedef struct {
    void *items;
    Py_ssize_t count;
} Array;

/* A loop returns a count or 0, or else one of these. */
enum { WRONG_SHAPE = -1, NO_MEMORY = -2 };
typedef Py_ssize_t Loop(const Array *arguments);

Loop classify, token_bounds, running_codes, flag_listed, best_stretch;

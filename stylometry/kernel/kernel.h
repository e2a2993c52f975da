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

/* As in text/tokens.py. */
enum { UNSEEN, SPACE, PUNCTUATION, APOSTROPHE, SEPARATOR, DIGIT, MARK, LOWER, UPPER, UNSPACED };

/* As in text/hashing.py. */
typedef uint64_t Code;
#define MIXER 0xD6E8FEB86659FD93ULL

/* A short list of codes, such as a language's function words, that is quick to search. */
typedef struct {
    Code *slots; /* 0 where empty. */
    int bits;
    bool has_zero;
} CodeSet;

/* False if there is no memory. Otherwise the caller frees `slots`. */
bool fill_set(CodeSet *set, Array codes);

static inline size_t slot_for(const CodeSet *set, Code code)
{
    size_t slot = code * MIXER >> (64 - set->bits), last = ((size_t)1 << set->bits) - 1;
    while (set->slots[slot] != code && set->slots[slot] != 0)
        slot = (slot + 1) & last;
    return slot;
}

static inline bool is_in(const CodeSet *set, Code code)
{
    return code ? set->slots[slot_for(set, code)] == code : set->has_zero;
}

/* Loops over a text's characters and words, for the `text` and `filtering` packages. */

#include "kernel.h"

/* As in text/tokens.py. */
enum { UNSEEN, SPACE, PUNCTUATION, APOSTROPHE, SEPARATOR, DIGIT, MARK, LOWER, UPPER, UNSPACED };

/* As in text/hashing.py. */
typedef uint64_t Code;
#define MIXER 0xD6E8FEB86659FD93ULL

/* Looks each character up, and counts those that the tables do not know yet. */
Py_ssize_t classify(const Array *arguments)
{
    const uint64_t *points = arguments[0].items;
    const uint8_t *kind_table = arguments[1].items;
    const Code *folded_table = arguments[2].items;
    uint8_t *kinds = arguments[3].items;
    Code *folded = arguments[4].items;
    Py_ssize_t length = arguments[0].count, known = arguments[1].count, unseen = 0;
    if (arguments[2].count != known || arguments[3].count != length || arguments[4].count != length)
        return WRONG_SHAPE;
    for (Py_ssize_t at = 0; at < length; at++) {
        uint64_t point = points[at];
        if (point >= (uint64_t)known)
            return WRONG_SHAPE;
        kinds[at] = kind_table[point];
        folded[at] = folded_table[point];
        unseen += kind_table[point] == UNSEEN;
    }
    return unseen;
}

/* Whether the character at `at` is of a word or a number, as the marks in don't and 3.50 are. */
static inline bool is_in_word(const uint8_t *kinds, Py_ssize_t length, Py_ssize_t at)
{
    uint8_t kind = kinds[at];
    if ((kind != APOSTROPHE && kind != SEPARATOR) || at == 0 || at + 1 == length)
        return kind >= DIGIT;
    uint8_t before = kinds[at - 1], after = kinds[at + 1];
    if (kind == SEPARATOR)
        return before == DIGIT && after == DIGIT;
    return before >= MARK && before != UNSPACED && after >= LOWER && after != UNSPACED;
}

/* `starts` and `ends` have room for one more than the characters. */
Py_ssize_t token_bounds(const Array *arguments)
{
    const uint8_t *kinds = arguments[0].items;
    int64_t *starts = arguments[1].items, *ends = arguments[2].items;
    Py_ssize_t length = arguments[0].count, opened = 0, closed = 0;
    if (arguments[1].count <= length || arguments[2].count <= length)
        return WRONG_SHAPE;

    uint8_t before = SPACE;
    bool was_in_word = false;
    for (Py_ssize_t at = 0; at < length; at++) {
        uint8_t kind = kinds[at];
        bool in_word = is_in_word(kinds, length, at);
        bool stands_alone = ((before == UNSPACED) | (kind == UNSPACED)) & (kind != MARK);
        bool is_edge = !(was_in_word & in_word & !stands_alone);
        /* Written always and kept sometimes, since a processor cannot foresee where words end. */
        starts[opened] = ends[closed] = at;
        opened += is_edge & (kind != SPACE);
        closed += is_edge & (before != SPACE);
        before = kind;
        was_in_word = in_word;
    }
    ends[closed] = length;
    return opened;
}

/* The running sum of each value times its power, from 0 on. */
Py_ssize_t running_codes(const Array *arguments)
{
    const Code *values = arguments[0].items, *powers = arguments[1].items;
    Code *sums = arguments[2].items, sum = 0;
    Py_ssize_t count = arguments[0].count;
    if (arguments[1].count != count || arguments[2].count != count + 1)
        return WRONG_SHAPE;
    sums[0] = 0;
    for (Py_ssize_t at = 0; at < count; at++)
        sums[at + 1] = sum += values[at] * powers[at];
    return 0;
}

/* Linear probing in a table of 2^bits slots, where 0 is empty: the code's slot, or a free one. */
static inline size_t slot_for(const Code *slots, int bits, Code code)
{
    size_t slot = code * MIXER >> (64 - bits), last = ((size_t)1 << bits) - 1;
    while (slots[slot] != code && slots[slot] != 0)
        slot = (slot + 1) & last;
    return slot;
}

/* Flags the codes that are in a short list, such as a language's function words. */
Py_ssize_t flag_listed(const Array *arguments)
{
    const Code *listed = arguments[0].items, *codes = arguments[1].items;
    bool *flags = arguments[2].items, has_zero = false;
    if (arguments[1].count != arguments[2].count)
        return WRONG_SHAPE;
    /* With most slots empty, a search seldom looks at a second one. */
    int bits = 4;
    while ((Py_ssize_t)1 << bits < 8 * arguments[0].count)
        bits++;
    Code *slots = calloc((size_t)1 << bits, sizeof(Code));
    if (!slots)
        return NO_MEMORY;
    for (Py_ssize_t i = 0; i < arguments[0].count; i++) {
        has_zero |= listed[i] == 0;
        slots[slot_for(slots, bits, listed[i])] = listed[i];
    }
    for (Py_ssize_t i = 0; i < arguments[1].count; i++)
        flags[i] = codes[i] ? slots[slot_for(slots, bits, codes[i])] == codes[i] : has_zero;
    free(slots);
    return 0;
}

/* The maximum subarray sum of the scores. */
Py_ssize_t best_stretch(const Array *arguments)
{
    const double *scores = arguments[0].items;
    double total = 0, lowest = 0, best = 0;
    if (arguments[1].count != 1)
        return WRONG_SHAPE;
    for (Py_ssize_t at = 0; at < arguments[0].count; at++) {
        total += scores[at];
        lowest = total < lowest ? total : lowest;
        best = total - lowest > best ? total - lowest : best;
    }
    *(double *)arguments[1].items = best;
    return 0;
}

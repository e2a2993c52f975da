/* The twelve views of features/aspects.py, found together and in the same order. */

#include "kernel.h"

enum { VIEWS = 12, VIEWS_OF_LETTERS = 2 };
enum { ANY_WORD = 1, ANY_NUMBER, ALL_CAPITALS };
enum { ENDING_LETTERS = 2, LONGEST_WHOLE_WORD = 3 };

typedef struct {
    const uint8_t *kinds;
    const Code *folded;
    const int64_t *starts, *ends;
    Py_ssize_t length, tokens;
    CodeSet function_words;
} Text;

typedef struct {
    int32_t *buckets;
    int64_t *view_ends;
    Py_ssize_t count, views;
} Found;

/* Room to work in: a code for each character and one more, then three and a flag for each token. */
typedef struct {
    Code *letters, *words, *function_words, *endings;
    bool *wanted;
} Scratch;

static inline Code mix(Code code)
{
    code *= MIXER;
    return code ^ code >> 32;
}

static inline Code span_code(const Code *values, Py_ssize_t count)
{
    Code code = 0;
    while (count > 0)
        code = code * BASE + values[--count];
    return code;
}

static inline int32_t bucket(Code code)
{
    return (int32_t)(code * SPREADER >> (64 - BUCKET_BITS));
}

/* A view of every run of `size` letters. */
static inline void add_windows(Found *found, const Code *letters, Py_ssize_t count, int size)
{
    Py_ssize_t filled = found->count;
    for (Py_ssize_t first = 0; first + size <= count; first++)
        found->buckets[filled++] = bucket(span_code(letters + first, size));
    found->view_ends[found->views++] = found->count = filled;
}

/* A view of the runs of `size` units that have a `wanted` one, or of all if that is NULL. */
static inline void add_runs(Found *found, const Code *units, Py_ssize_t count, int size,
                            const bool *wanted)
{
    Py_ssize_t filled = found->count;
    for (Py_ssize_t first = 0; first + size <= count; first++) {
        Code code = units[first];
        bool is_kept = !wanted || wanted[first];
        for (int offset = 1; offset < size; offset++) {
            code = mix(code + offset) + units[first + offset];
            is_kept |= wanted && wanted[first + offset];
        }
        found->buckets[filled] = bucket(code);
        filled += is_kept;
    }
    found->view_ends[found->views++] = found->count = filled;
}

/* The last character stands in for the one after it. */
static inline uint8_t kind_at(const Text *text, Py_ssize_t at)
{
    return text->kinds[at < text->length ? at : text->length - 1];
}

static inline uint8_t first_kind(const Text *text, Py_ssize_t token)
{
    return text->kinds[text->starts[token]];
}

/* Wording and grammar, from the text as features/bare.py gives it. */
static void add_bare_views(Found *found, const Text *text, Scratch room)
{
    Py_ssize_t letters = 0, words = 0;
    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        if (first_kind(text, token) < DIGIT)
            continue;
        Py_ssize_t first = letters, end = text->ends[token];
        for (Py_ssize_t at = text->starts[token]; at < end; at++) {
            room.letters[letters] = text->folded[at];
            letters += text->kinds[at] >= DIGIT;
        }
        Code word = span_code(room.letters + first, letters - first);
        room.words[words] = word;
        room.function_words[words] = is_in(&text->function_words, word) ? word : ANY_WORD;
        room.endings[words] = letters - first <= LONGEST_WHOLE_WORD
            ? word + 1
            : span_code(room.letters + letters - ENDING_LETTERS, ENDING_LETTERS);
        words++;
        if (end == text->length || text->kinds[end] < DIGIT)
            room.letters[letters++] = ' ';
    }
    add_windows(found, room.letters, letters, 3);
    add_windows(found, room.letters, letters, 4);
    add_runs(found, room.words, words, 1, NULL);
    add_runs(found, room.words, words, 2, NULL);
    add_runs(found, room.function_words, words, 2, NULL);
    add_runs(found, room.endings, words, 2, NULL);
}

static void add_spacing(Found *found, const Text *text, const Code *codes, Code *units, bool *marks)
{
    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        uint8_t kind = first_kind(text, token);
        Code shape = kind < DIGIT ? codes[token] : kind == DIGIT ? ANY_NUMBER : ANY_WORD;
        units[token] = 2 * shape + (kind_at(text, text->ends[token]) == SPACE);
        marks[token] = kind < DIGIT;
    }
    add_runs(found, units, text->tokens, 2, NULL);
    add_runs(found, units, text->tokens, 4, marks);
}

static void add_marks_among_words(Found *found, const Text *text, const Code *codes, Code *units,
                                  bool *marked)
{
    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        Py_ssize_t start = text->starts[token], size = text->ends[token] - start;
        marked[token] = text->kinds[start] < DIGIT || memchr(text->kinds + start, APOSTROPHE, size);
        bool is_kept = marked[token] || is_in(&text->function_words, codes[token]);
        units[token] = is_kept ? codes[token] : ANY_WORD;
    }
    add_runs(found, units, text->tokens, 2, marked);
    add_runs(found, units, text->tokens, 3, marked);
}

static inline bool is_in_capitals(const Text *text, Py_ssize_t token)
{
    return (first_kind(text, token) == UPPER) & (kind_at(text, text->starts[token] + 1) == UPPER);
}

static void add_capitals(Found *found, const Text *text, const Code *codes, Code *units,
                         bool *wanted)
{
    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        uint8_t kind = first_kind(text, token);
        Code shape = kind < DIGIT ? codes[token] : kind;
        units[token] = is_in_capitals(text, token) ? ALL_CAPITALS : shape;
    }
    add_runs(found, units, text->tokens, 2, NULL);

    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        bool is_capital = first_kind(text, token) == UPPER;
        bool follows_mark = first_kind(text, (token ? token : text->tokens) - 1) < DIGIT;
        units[token] = codes[token] + is_capital + is_in_capitals(text, token);
        wanted[token] = (is_capital | follows_mark) && is_in(&text->function_words, codes[token]);
    }
    add_runs(found, units, text->tokens, 1, wanted);
}

/* Marks and capitals, from the tokens as they stand. */
static void add_typing_views(Found *found, const Text *text, Scratch room)
{
    Code *codes = room.words, *units = room.endings;
    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        Py_ssize_t start = text->starts[token];
        codes[token] = span_code(text->folded + start, text->ends[token] - start);
    }
    add_spacing(found, text, codes, units, room.wanted);
    add_marks_among_words(found, text, codes, units, room.wanted);
    add_capitals(found, text, codes, units, room.wanted);
}

static bool has_tokens_in_order(const Text *text)
{
    Py_ssize_t reached = 0;
    for (Py_ssize_t token = 0; token < text->tokens; token++) {
        if (text->starts[token] < reached || text->ends[token] <= text->starts[token])
            return false;
        reached = text->ends[token];
    }
    return reached <= text->length;
}

/* Fills `buckets` with one view after another, and `view_ends` with where each ends. */
Py_ssize_t aspect_buckets(const Array *arguments)
{
    Array kinds = arguments[0], folded = arguments[1], starts = arguments[2], ends = arguments[3];
    Array function_codes = arguments[4], buckets = arguments[5], view_ends = arguments[6];
    Text text = {kinds.items, folded.items, starts.items, ends.items, kinds.count, starts.count};
    Py_ssize_t letters = text.length + 1, tokens = text.tokens;
    Py_ssize_t most = VIEWS_OF_LETTERS * letters + (VIEWS - VIEWS_OF_LETTERS) * tokens;
    if (folded.count != kinds.count || ends.count != tokens || !has_tokens_in_order(&text))
        return MISFIT;
    if (buckets.count < most || view_ends.count != VIEWS)
        return MISFIT;

    Code *memory = malloc((letters + 4 * tokens) * sizeof(Code));
    if (!memory || !fill_set(&text.function_words, function_codes)) {
        free(memory);
        return NO_MEMORY;
    }
    Code *rest = memory + letters;
    Scratch room = {memory, rest, rest + tokens, rest + 2 * tokens, (bool *)(rest + 3 * tokens)};
    Found found = {buckets.items, view_ends.items};
    add_bare_views(&found, &text, room);
    add_typing_views(&found, &text, room);
    free(text.function_words.slots);
    free(memory);
    return found.count;
}

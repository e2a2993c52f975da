/* Loops for features/space.py. Each does NumPy's steps in NumPy's order, to give the same bits. */

#include "kernel.h"

#include <math.h>

/* Compiled twice, so that a processor with wide registers takes eight columns at a time. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

/* Adds one view's occurrences to two rows of counts: its first half, and its second. */
Py_ssize_t tally_halves(const Array *arguments)
{
    const uint32_t *buckets = arguments[0].items;
    const uint16_t *lookup = arguments[1].items;
    uint32_t *halves = arguments[2].items;
    Py_ssize_t count = arguments[0].count, columns = arguments[2].count / 2;
    if (arguments[1].count != BUCKETS)
        return MISFIT;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (buckets[i] >= BUCKETS || lookup[buckets[i]] >= columns)
            return MISFIT;
        halves[(i < count / 2 ? 0 : columns) + lookup[buckets[i]]]++;
    }
    return 0;
}

/* Rows of counts, whose columns stand in views. */
typedef struct {
    const uint32_t *counts;
    const int64_t *edges;
    const float *rates;
    float *totals; /* For each row, one a view. */
    Py_ssize_t rows, columns, views;
} Table;

/* Whether `edges` cut `columns` into views, none of them empty. */
static bool are_edges(Array edges, Py_ssize_t columns)
{
    const int64_t *at = edges.items;
    for (Py_ssize_t view = 1; view < edges.count; view++)
        if (at[view - 1] >= at[view])
            return false;
    return edges.count > 1 && at[0] == 0 && at[edges.count - 1] == columns;
}

static bool read_table(Table *table, const Array *arguments)
{
    Array counts = arguments[0], edges = arguments[1], rates = arguments[2], totals = arguments[3];
    if (!rates.count)
        return false;
    *table = (Table){counts.items, edges.items, rates.items, totals.items,
                     counts.count / rates.count, rates.count, edges.count - 1};
    return are_edges(edges, table->columns)
        && counts.count == table->rows * table->columns
        && totals.count == table->rows * table->views;
}

/* The first part of `Space.deviations`: each view's total, and what `root_shortfall` gives exp.
   NumPy takes the exp itself, since no two libraries round it alike. */
WIDE Py_ssize_t exponents(const Array *arguments)
{
    Table table;
    if (!read_table(&table, arguments) || arguments[4].count != arguments[0].count)
        return MISFIT;
    for (Py_ssize_t row = 0; row < table.rows; row++) {
        const uint32_t *counts = table.counts + row * table.columns;
        float *out = (float *)arguments[4].items + row * table.columns;
        for (Py_ssize_t view = 0; view < table.views; view++) {
            Py_ssize_t start = table.edges[view], end = table.edges[view + 1];
            uint32_t sum = 0;
            for (Py_ssize_t at = start; at < end; at++)
                sum += counts[at];
            float total = table.totals[row * table.views + view] = sum ? sum : 1;
            for (Py_ssize_t at = start; at < end; at++)
                out[at] = -0.57f * (table.rates[at] * total);
        }
    }
    return 0;
}

/* The rest of `Space.deviations`, in place of the powers of those exponents. */
WIDE Py_ssize_t deviations(const Array *arguments)
{
    Table table;
    const float *means = arguments[4].items, *weights = arguments[5].items;
    if (!read_table(&table, arguments) || arguments[6].count != arguments[0].count)
        return MISFIT;
    if (arguments[4].count != table.columns || arguments[5].count != table.columns)
        return MISFIT;
    for (Py_ssize_t row = 0; row < table.rows; row++) {
        const int32_t *counts = (const int32_t *)table.counts + row * table.columns;
        float *out = (float *)arguments[6].items + row * table.columns;
        for (Py_ssize_t view = 0; view < table.views; view++) {
            float total = table.totals[row * table.views + view];
            for (Py_ssize_t at = table.edges[view], end = table.edges[view + 1]; at < end; at++) {
                float expected = table.rates[at] * total;
                float shortfall = sqrtf(expected / (out[at] * 0.75f + (expected + 0.25f)));
                out[at] = (sqrtf(counts[at] / total) - means[at] * shortfall) * weights[at];
            }
        }
    }
    return 0;
}

/* Sums in halves down to short blocks, and those in eight lanes, as NumPy does. */
WIDE static float sum_of_squares(const float *values, Py_ssize_t count)
{
    enum { LANES = 8, BLOCK = 128 };
    if (count > BLOCK) {
        Py_ssize_t half = count / 2 / LANES * LANES;
        return sum_of_squares(values, half) + sum_of_squares(values + half, count - half);
    }
    float lanes[LANES] = {0};
    Py_ssize_t at = 0;
    for (; at + LANES <= count; at += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += values[at + lane] * values[at + lane];
    float sum = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3]))
        + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
    for (; at < count; at++)
        sum += values[at] * values[at];
    return sum;
}

/* `Space.to_unit`. */
WIDE Py_ssize_t to_unit(const Array *arguments)
{
    const float UNIT = 4000, SHORTEST = 1e-6f;
    const int64_t *edges = arguments[1].items;
    const float *family_sizes = arguments[2].items;
    Py_ssize_t views = arguments[2].count;
    if (arguments[1].count != views + 1 || !are_edges(arguments[1], edges[views]))
        return MISFIT;
    Py_ssize_t columns = edges[views], rows = arguments[0].count / columns;
    if (arguments[0].count != rows * columns || arguments[3].count != rows * columns
        || arguments[4].count != rows * views)
        return MISFIT;

    for (Py_ssize_t row = 0; row < rows; row++) {
        for (Py_ssize_t view = 0; view < views; view++) {
            Py_ssize_t first = row * columns + edges[view], count = edges[view + 1] - edges[view];
            const float *values = (const float *)arguments[0].items + first;
            float *units = (float *)arguments[3].items + first;
            float squares = values[0] * values[0] + sum_of_squares(values + 1, count - 1);
            float length = sqrtf(squares * family_sizes[view]);
            float stretch = UNIT / (length > SHORTEST ? length : SHORTEST);
            ((float *)arguments[4].items)[row * views + view] = stretch;
            for (Py_ssize_t at = 0; at < count; at++)
                units[at] = rintf(values[at] * stretch);
        }
    }
    return 0;
}

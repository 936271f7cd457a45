/* What lies between the int8 products, each step in one pass over a row while it is in the cache.
 *
 * torch would make a pass over the whole batch for every operator, which takes twice as long as the
 * products themselves. A row's result never depends on the other sentences of its batch.
 * loops.py checks the arguments and owns all memory. The vector types are GCC's and Clang's.
 */

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif
/* The rows of a float product that are summed in registers at once. It divides LANES. */
#define TILE (LANES < 16 ? 4 : 8)
/* And its vectors of columns, where there are many. Together they fill most of the registers. */
#define PANEL 3

#define INLINE static inline __attribute__((always_inline))
#define EACH(index, count) for (int64_t index = 0; index < (count); index++)

typedef float vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

const int64_t panel_columns = PANEL * LANES;

/* A linear layer whose product is done: [rows, width], before its scales and bias. */
typedef struct {
    void *values;
    const float *row_scales, *column_scales, *bias;
    int64_t rows, width, are_floats;
} Sums;

/* The input of the next product: each row as bytes, with its scale. */
typedef struct {
    uint8_t *values;
    float *scales;
    int64_t zero_point;
} Quantised;

/* Adding this to a small float leaves the nearest integer in the low bits. */
static const float ROUNDER = 12582912.0f;

INLINE float larger(float a, float b) { return a > b ? a : b; }
INLINE float smaller(float a, float b) { return a < b ? a : b; }
INLINE int64_t round_up(int64_t count, int64_t step) { return (count + step - 1) / step * step; }

INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* exp(x) for x <= 0, as 2^n exp(r). It stops short of subnormal numbers, which are slow. */
INLINE float decay(float x) {
    x = larger(-50.0f, x);
    float shifted = x * 1.44269504f + ROUNDER, n = shifted - ROUNDER;
    float r = x - n * 0.693359375f + n * 2.12194440e-4f;
    float series = 1.0f / 720;
    series = series * r + 1.0f / 120;
    series = series * r + 1.0f / 24;
    series = series * r + 1.0f / 6;
    series = series * r + 0.5f;
    series = series * r + 1.0f;
    series = series * r + 1.0f;
    uint32_t exponent = (bits_of(shifted) + 127) << 23;
    float power;
    memcpy(&power, &exponent, sizeof power);
    return series * power;
}

INLINE float sigmoid(float x) {
    float small = decay(-fabsf(x));
    return (x > 0 ? 1.0f : small) / (1.0f + small);
}

INLINE float hyperbolic_tangent(float x) { return 2.0f * sigmoid(2.0f * x) - 1.0f; }

/* max(x, 0) - |x| P(Z > |x|), with the normal tail of Abramowitz and Stegun 26.2.19. */
INLINE float gelu_of(float x) {
    float size = smaller(8.0f, fabsf(x)), series = 0.0000053830f;
    series = series * size + 0.0000488906f;
    series = series * size + 0.0000380036f;
    series = series * size + 0.0032776263f;
    series = series * size + 0.0211410061f;
    series = series * size + 0.0498673470f;
    series = series * size + 1.0f;
    series *= series;
    series *= series;
    series *= series;
    return larger(0.0f, x) - 0.5f * size / (series * series);
}

INLINE void read_row(const Sums *sums, int64_t row, float *restrict out) {
    const int64_t width = sums->width;
    const float scale = sums->row_scales[row], *scales = sums->column_scales, *bias = sums->bias;
    if (sums->are_floats) {
        const float *values = (const float *)sums->values + row * width;
        EACH(k, width) out[k] = values[k] * scale * scales[k] + bias[k];
    } else {
        const int32_t *values = (const int32_t *)sums->values + row * width;
        EACH(k, width) out[k] = values[k] * scale * scales[k] + bias[k];
    }
}

INLINE void write_row(const float *restrict values, int64_t width, Quantised *out, int64_t row) {
    /* The bits of positive floats are in the order of their values, and vectorise more readily. */
    int32_t bits = bits_of(1e-12f);
    EACH(k, width) {
        int32_t size = bits_of(values[k]) & INT32_MAX;
        bits = size > bits ? size : bits;
    }
    float largest;
    memcpy(&largest, &bits, sizeof largest);
    const float factor = 127 / largest, shift = ROUNDER + out->zero_point;
    uint8_t *restrict bytes = out->values + row * width;
    EACH(k, width) bytes[k] = (uint8_t)bits_of(values[k] * factor + shift);
    out->scales[row] = largest / 127;
}

/* out[TILE, vectors LANES] = left[TILE, depth] right[depth, vectors LANES], with their strides. */
INLINE void multiply_tile(const float *left, int64_t left_row, int64_t left_column,
                          const float *right, int64_t right_row, float *out, int64_t out_row,
                          int64_t depth, int vectors) {
    vector sums[TILE][PANEL];
    EACH(row, TILE) EACH(v, vectors) sums[row][v] = (vector){0};
    EACH(k, depth) {
        const vector *factors = (const vector *)(right + k * right_row);
        EACH(row, TILE) EACH(v, vectors) {
            sums[row][v] += left[row * left_row + k * left_column] * factors[v];
        }
    }
    EACH(row, TILE) EACH(v, vectors) ((vector *)(out + row * out_row))[v] = sums[row][v];
}

void quantise(const float *values, int64_t rows, int64_t width, Quantised *out) {
    EACH(row, rows) write_row(values + row * width, width, out, row);
}

/* The layer's output takes the place of its sums. `scratch` holds one row. */
void rescale(const Sums *sums, float *restrict scratch) {
    EACH(row, sums->rows) {
        read_row(sums, row, scratch);
        memcpy((float *)sums->values + row * sums->width, scratch, sums->width * sizeof(float));
    }
}

void gelu(const float *restrict values, float *restrict out, int64_t count) {
    EACH(k, count) out[k] = gelu_of(values[k]);
}

/* GELU(sums). `scratch` holds one row. */
void activate(const Sums *sums, Quantised *out, float *restrict scratch) {
    const int64_t width = sums->width;
    EACH(row, sums->rows) {
        read_row(sums, row, scratch);
        EACH(k, width) scratch[k] = gelu_of(scratch[k]);
        write_row(scratch, width, out, row);
    }
}

/* states = LayerNorm(states + sums). `scratch` holds one row. */
void normalise(const Sums *sums, Quantised *out, float *restrict scratch, float *restrict states,
               const float *gain, const float *bias, float epsilon) {
    const int64_t width = sums->width;
    EACH(row, sums->rows) {
        float *state = states + row * width, total = 0, squares = 0;
        read_row(sums, row, scratch);
#pragma omp simd reduction(+ : total)
        EACH(k, width) total += scratch[k] += state[k];
        const float mean = total / width;
#pragma omp simd reduction(+ : squares)
        EACH(k, width) squares += (scratch[k] - mean) * (scratch[k] - mean);
        const float factor = 1 / sqrtf(squares / width + epsilon);
        EACH(k, width) state[k] = (scratch[k] - mean) * factor * gain[k] + bias[k];
        write_row(state, width, out, row);
    }
}

/* Down each column of [keys, LANES], so that no lane reads another. */
INLINE void softmax_columns(float *restrict scores, int64_t keys) {
    float largest[LANES], totals[LANES] = {0};
    EACH(lane, LANES) largest[lane] = scores[lane];
    EACH(key, keys) {
#pragma omp simd
        EACH(lane, LANES) largest[lane] = larger(scores[key * LANES + lane], largest[lane]);
    }
    EACH(key, keys) {
        float *row = scores + key * LANES;
#pragma omp simd
        EACH(lane, LANES) totals[lane] += row[lane] = decay(row[lane] - largest[lane]);
    }
    const vector factors = 1.0f / *(vector *)totals;
    EACH(key, keys) *(vector *)(scores + key * LANES) *= factors;
}

/* Rows lie this much further apart than their width. Tiles may run over into the gap, and the
 * rows of a tile do not compete for one set of the cache. */
#define GAP LANES

int64_t attention_scratch(int64_t length, int64_t width) {
    return round_up(length, TILE) * (4 * width + 2 * GAP + LANES) + width * LANES;
}

/* Self-attention within each sentence. A row of `sums` is the query, the key and the value. */
void attend(const Sums *sums, Quantised *out, float *scratch, const int64_t *lengths,
            int64_t sentences, int64_t heads) {
    const int64_t width = sums->width / 3, size = width / heads;
    const int64_t in_row = 3 * width + GAP, out_row = width + GAP;
    const float scale = 1 / sqrtf(size);
    int64_t first = 0;
    EACH(sentence, sentences) {
        const int64_t length = lengths[sentence], rows = round_up(length, TILE);
        float *projected = scratch, *attended = projected + rows * in_row;
        float *scores = attended + rows * out_row; /* [rows, LANES]: keys by queries */
        float *queries = scores + rows * LANES;    /* [size, LANES] */
        memset(projected + length * in_row, 0, (rows - length) * in_row * sizeof(float));
        EACH(row, length) {
            read_row(sums, first + row, projected + row * in_row);
            EACH(k, GAP) projected[row * in_row + 3 * width + k] = 0;
        }
        EACH(head, heads) {
            const float *query = projected + head * size, *key = query + width, *value = key + width;
            for (int64_t start = 0; start < length; start += LANES) {
                const int64_t count = length - start < LANES ? length - start : LANES;
                if (count < LANES) memset(queries, 0, size * LANES * sizeof(float));
                EACH(lane, count) EACH(k, size) {
                    queries[k * LANES + lane] = scale * query[(start + lane) * in_row + k];
                }
                for (int64_t row = 0; row < length; row += TILE)
                    multiply_tile(key + row * in_row, in_row, 1, queries, LANES,
                                  scores + row * LANES, LANES, size, 1);
                softmax_columns(scores, length);
                /* Columns past this head's are written again by the next, or lie in the gap. */
                for (int64_t lane = 0; lane < count; lane += TILE)
                    for (int64_t k = 0; k < size; k += LANES)
                        multiply_tile(scores + lane, 1, LANES, value + k, in_row,
                                      attended + (start + lane) * out_row + head * size + k,
                                      out_row, length, 1);
            }
        }
        EACH(row, length) write_row(attended + row * out_row, width, out, first + row);
        first += length;
    }
}

int64_t lstm_scratch(int64_t inputs, int64_t width) {
    return TILE * (inputs + 2 * width + round_up(4 * width, panel_columns));
}

/* One direction of an LSTM, over TILE sequences at a time, and only as far as the longest of them.
 *
 * values:  [batch, steps, inputs]
 * weights: [panels, inputs + width, panel_columns], which hold the 4 width columns of the gates
 * out:     [batch, steps, 2 width], of which this direction writes its half, and not the padding
 */
void lstm(const float *values, const int64_t *lengths, const float *weights, const float *bias,
          float *out, float *scratch, int64_t batch, int64_t steps, int64_t inputs, int64_t width,
          int64_t leftward) {
    const int64_t depth = inputs + width, columns = round_up(4 * width, panel_columns);
    float *joined = scratch;               /* [TILE, depth]: the input, then the last output */
    float *cells = joined + TILE * depth;  /* [TILE, width] */
    float *gates = cells + TILE * width;   /* [TILE, columns] */
    for (int64_t first = 0; first < batch; first += TILE) {
        const int64_t count = batch - first < TILE ? batch - first : TILE, *length = lengths + first;
        int64_t longest = 0, places[TILE];
        EACH(row, count) longest = length[row] > longest ? length[row] : longest;
        memset(joined, 0, TILE * (depth + width) * sizeof(float));
        EACH(step, longest) {
            EACH(row, count) {
                if (step >= length[row]) continue;
                places[row] = (first + row) * steps + (leftward ? length[row] - 1 - step : step);
                memcpy(joined + row * depth, values + places[row] * inputs, inputs * sizeof(float));
            }
            for (int64_t k = 0; k < columns; k += PANEL * LANES)
                multiply_tile(joined, depth, 1, weights + k * depth, PANEL * LANES, gates + k,
                              columns, step ? depth : inputs, PANEL);
            EACH(row, count) {
                if (step >= length[row]) continue;
                float *gate = gates + row * columns, *cell = cells + row * width;
                float *hidden = joined + row * depth + inputs;
                EACH(k, 4 * width) gate[k] += bias[k];
#pragma omp simd
                EACH(k, width) {
                    cell[k] = sigmoid(gate[width + k]) * cell[k] +
                              sigmoid(gate[k]) * hyperbolic_tangent(gate[2 * width + k]);
                    hidden[k] = sigmoid(gate[3 * width + k]) * hyperbolic_tangent(cell[k]);
                }
                memcpy(out + (2 * places[row] + leftward) * width, hidden, width * sizeof(float));
            }
        }
    }
}

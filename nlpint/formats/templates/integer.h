/* A classifier exported by nlpint, in integers: C99 or C++11, no dependencies, no static RAM.
 *
 *     ${name}_real row[${NAME}_N_COLUMNS];
$example *     int class_index = ${name}_predict(row);
 *
 * The row holds each number on the linear scale given below, rounded; each category as its
 * code; and ${NAME}_MISSING for no value. No row can make a sum overflow.
 * On a Cortex-M0 at -Os, the predictor takes at most $flash bytes of flash and $ram of stack.
 * The other functions cost nothing unless they are called.
 */
#ifndef ${NAME}_H_INCLUDED
#define ${NAME}_H_INCLUDED

#include <stdint.h>

typedef int16_t ${name}_real;

#define ${NAME}_MISSING ((${name}_real)INT16_MIN)
$common
/* The inputs, each a kind and a column; then each layer: its width, its shift, and its units. */
#if defined __GNUC__ && defined __arm__
__attribute__((aligned(4)))
#endif
static const int8_t ${name}_table[] ${NAME}_FLASH = {
$table
};

#ifdef __AVR__
/* Two products of bytes. The compiler would make one wide product of them, and call a library
 * for it, if it could see through the empty instruction. */
static inline __attribute__((always_inline)) int32_t ${name}_product(int8_t w, int16_t x)
{
    int16_t high = (int16_t)(w * (int8_t)((uint16_t)x >> 8)), low = (int16_t)(w * (uint8_t)x);
    __asm__("" : "+r"(high), "+r"(low));
    return (int32_t)((uint32_t)(int32_t)high << 8) + low;
}
#define ${NAME}_PRODUCT(w, x) ${name}_product(w, x)
#else
#define ${NAME}_PRODUCT(w, x) ((int32_t)(w) * (x))
#endif

/* One logit for two classes (class 1 when it is 0 or more); otherwise one for each class. */
#ifdef __GNUC__
__attribute__((noinline, unused))
#endif
static void ${name}_logits(const ${name}_real *row, int32_t *logits)
{
    int16_t values[$n_values], *first = values, *next = values;
    const int8_t *p = ${name}_table;
    for (;;) {
        int16_t x;
        int kind = $read_kind;
        p += $field_bytes;
        if (kind == $END) break;
        x = row[$read_column];
        p += $field_bytes;
        if (kind == $NUMBER) {
            if (x == ${NAME}_MISSING) x = 0;
$other_kinds        }
        *next++ = x;
    }
    for (;;) {
        uint8_t units = (uint8_t)${NAME}_BYTE(p[0]);
        int8_t shift = ${NAME}_BYTE(p[1]);
        int16_t *end = next + 2;
        next[0] = $COARSE; /* two constant inputs, whose weights are the bias */
        next[1] = $FINE;
        next = end;
        p += 2;
        do {
            int32_t sum = 0;
            const int16_t *value = first;
            do {
                int8_t weight = ${NAME}_BYTE(*p);
                sum += ${NAME}_PRODUCT(weight, *value);
                p++;
            } while (++value != end);
            if (shift < 0) {
                *logits++ = sum;
            } else {
                sum = sum < 0 ? 0 : sum >> shift;
                *next++ = (int16_t)(sum >> 15 ? INT16_MAX : sum);
            }
        } while (--units);
        if (shift < 0) return;
        first = end;
    }
}

/* The predicted class, counted from 0. */
static inline int ${name}_predict(const ${name}_real *row)
{
    int32_t logits[${NAME}_N_LOGITS];
    ${name}_logits(row, logits);
$decide
}

/* What to put in row[column] for a number in the table's own unit. NaN is missing. */
static inline ${name}_real ${name}_number(int column, double x)
{
    struct ${name}_column own;
    if (x != x) return ${NAME}_MISSING;
    ${NAME}_COPY(own, ${name}_columns[column]);
    x = ((x < own.low ? own.low : x > own.high ? own.high : x) - own.offset) / own.step;
    x = x < -INT16_MAX ? -INT16_MAX : x > INT16_MAX ? INT16_MAX : x;
    return (${name}_real)(x < 0 ? x - 0.5 : x + 0.5);
}

/* Each class's probability, to about four digits. */
static inline void ${name}_probabilities(const ${name}_real *row, float *probabilities)
{
    int32_t logits[${NAME}_N_CLASSES], largest;
    float total = 0;
    logits[0] = 0; /* with two classes, the one logit is the second's */
    ${name}_logits(row, logits + (${NAME}_N_CLASSES - ${NAME}_N_LOGITS));
    largest = logits[0];
    for (int j = 1; j < ${NAME}_N_CLASSES; j++) largest = logits[j] > largest ? logits[j] : largest;
    for (int j = 0; j < ${NAME}_N_CLASSES; j++) {
        float z = ((float)largest - (float)logits[j]) * $logit_unit / 32;
        float power = 1 / (1 + z * (1 + z / 2 * (1 + z / 3 * (1 + z / 4))));
        for (int k = 0; k < 5; k++) power *= power;
        probabilities[j] = power;
        total += power;
    }
    for (int j = 0; j < ${NAME}_N_CLASSES; j++) probabilities[j] /= total;
}

/* 1 if this board computes what Python does, on a few rows that are made up; else 0. */
static inline int ${name}_self_test(void)
{
    static const int16_t rows[][${NAME}_N_COLUMNS] ${NAME}_FLASH = {$test_rows    };
    static const int32_t expected[][${NAME}_N_LOGITS] ${NAME}_FLASH = {$test_logits    };
    for (unsigned i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        ${name}_real row[${NAME}_N_COLUMNS];
        int32_t logits[${NAME}_N_LOGITS], wanted;
        for (int j = 0; j < ${NAME}_N_COLUMNS; j++) ${NAME}_COPY(row[j], rows[i][j]);
        ${name}_logits(row, logits);
        for (int j = 0; j < ${NAME}_N_LOGITS; j++) {
            ${NAME}_COPY(wanted, expected[i][j]);
            if (logits[j] != wanted) return 0;
        }
    }
    return 1;
}

#endif

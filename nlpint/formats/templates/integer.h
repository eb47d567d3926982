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

/* The sum of each value times the next weight. `weights` moves on past those that were used. */
#ifdef __GNUC__
__attribute__((always_inline))
#endif
static inline int32_t ${name}_dot(const int8_t **weights, const int16_t *value, const int16_t *end)
{
    int32_t sum = 0;
#if defined __AVR_HAVE_MUL__ && defined __AVR_HAVE_LPMX__
    /* Two products of bytes. From C, the compiler calls a library and takes three times as long. */
    int8_t weight, part, sign;
    __asm__("1: lpm %[w], Z+\n"
            "ld %[x], X+\n mulsu %[w], %[x]\n sbc %[s], %[s]\n"
            "add %A[sum], r0\n adc %B[sum], r1\n adc %C[sum], %[s]\n adc %D[sum], %[s]\n"
            "ld %[x], X+\n muls %[w], %[x]\n sbc %[s], %[s]\n"
            "add %B[sum], r0\n adc %C[sum], r1\n adc %D[sum], %[s]\n"
            "cp r26, %A[end]\n cpc r27, %B[end]\n brne 1b\n clr r1"
            : [sum] "+&r"(sum), "+&z"(*weights), "+&x"(value),
              [w] "=&a"(weight), [x] "=&a"(part), [s] "=&r"(sign)
            : [end] "r"(end)
            : "memory");
#else
    do {
        sum += (int32_t)${NAME}_BYTE(**weights) * *value;
        ++*weights;
    } while (++value != end);
#endif
    return sum;
}

#ifdef __AVR__ /* it shifts one bit at a time; an ARM has to fetch a constant to compare with */
#define ${NAME}_TOO_LARGE(sum) ((sum) > INT16_MAX)
#else
#define ${NAME}_TOO_LARGE(sum) ((sum) >> 15)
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
            int32_t sum = ${name}_dot(&p, first, end);
            if (shift < 0) {
                *logits++ = sum;
            } else {
                sum = sum < 0 ? 0 : sum >> shift;
                *next++ = (int16_t)(${NAME}_TOO_LARGE(sum) ? INT16_MAX : sum);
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

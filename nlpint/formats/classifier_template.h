/* A classifier exported by nlpint: C99, no dependencies, no allocation.
 *
 *     ${name}_real row[${NAME}_N_COLUMNS];
$example *     const char *label = ${name}_label(${name}_predict(row));
 *
 * Fill every column; write ${NAME}_MISSING (or any NaN) where there is no value.
 * Do not compile with -ffast-math, which assumes that there is no NaN.
 * $precision_note
 */
#ifndef ${NAME}_H_INCLUDED
#define ${NAME}_H_INCLUDED

#include <math.h> /* for the macro NAN alone */

typedef $real ${name}_real;

#define ${NAME}_MISSING ((${name}_real)NAN)
#define ${NAME}_N_COLUMNS $n_columns
#define ${NAME}_N_CLASSES $n_classes
#define ${NAME}_N_LOGITS $n_logits

/* Where each column goes in a row. */
enum {
$column_constants
};

static const char *const ${name}_column_names[${NAME}_N_COLUMNS] = {$column_names};

static const char *const ${name}_labels[${NAME}_N_CLASSES] = {$labels};

$parameters
static inline const char *${name}_column_name(int column)
{
    return ${name}_column_names[column];
}

static inline const char *${name}_label(int class_index)
{
    return ${name}_labels[class_index];
}
$category_code
/* Add one input's share to the first layer, so that the inputs need never be stored. */
static inline void ${name}_feed(${name}_real *h1, int input, ${name}_real x)
{
    for (int j = 0; j < $h1; j++) h1[j] = h1[j] + x * ${name}_w1[input][j];
}

/* One logit for two classes (class 1 when it is 0 or more); otherwise one for each class. */
static inline void ${name}_logits(const ${name}_real *row, ${name}_real *logits)
{
    ${name}_real h1[$h1], h2[$h2];
    for (int j = 0; j < $h1; j++) h1[j] = ${name}_b1[j];
    for (int c = 0, input = 0; c < ${NAME}_N_COLUMNS; c++) {
        const struct ${name}_column *column = &${name}_columns[c];
        ${name}_real x = row[c];
        int missing = x != x;
$encode_category        if (x < column->low) x = column->low;
        if (x > column->high) x = column->high;
        ${name}_feed(h1, input++, missing ? 0 : (x - column->centre) / column->scale);
        if (column->n_inputs == 2) ${name}_feed(h1, input++, missing ? 1 : 0);
    }
    for (int j = 0; j < $h2; j++) {
        ${name}_real z = ${name}_b2[j];
        for (int k = 0; k < $h1; k++) z = z + (h1[k] > 0 ? h1[k] : 0) * ${name}_w2[k][j];
        h2[j] = z > 0 ? z : 0;
    }
    for (int j = 0; j < ${NAME}_N_LOGITS; j++) {
        ${name}_real z = ${name}_b3[j];
        for (int k = 0; k < $h2; k++) z = z + h2[k] * ${name}_w3[k][j];
        logits[j] = z;
    }
}

/* The predicted class, counted from 0. */
static inline int ${name}_predict(const ${name}_real *row)
{
    ${name}_real logits[${NAME}_N_LOGITS];
    ${name}_logits(row, logits);
$decide
}

#endif

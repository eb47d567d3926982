/* A classifier exported by nlpint: C99, no dependencies, no allocation.
 *
 *     model_real row[MODEL_N_COLUMNS];
 *     row[MODEL_COLUMN_DOOR] = model_category(MODEL_COLUMN_DOOR, text);
 *     row[MODEL_COLUMN_HUMID] = 53.3;
 *     ...
 *     const char *label = model_label(model_predict(row));
 *
 * Fill every column; write MODEL_MISSING (or any NaN) where there is no value.
 * Do not compile with -ffast-math, which assumes that there is no NaN.
 * With -ffp-contract=off the logits equal Python's to the bit.
 */
#ifndef MODEL_H_INCLUDED
#define MODEL_H_INCLUDED

#include <math.h> /* for the macro NAN alone */

typedef double model_real;

#define MODEL_MISSING ((model_real)NAN)
#define MODEL_N_COLUMNS 4
#define MODEL_N_CLASSES 3
#define MODEL_N_LOGITS 3

/* Where each column goes in a row. */
enum {
    MODEL_COLUMN_HUMID,
    MODEL_COLUMN_DOOR,
    MODEL_COLUMN_SITE,
    MODEL_COLUMN_LOAD
};

static const char *const model_column_names[MODEL_N_COLUMNS] = {
    "humid",
    "door",
    "site",
    "load",
};

static const char *const model_labels[MODEL_N_CLASSES] = {
    "fault",
    "idle",
    "run",
};

static const struct model_column {
    model_real low, high, centre, scale;
    short n_inputs, n_categories, first_category;
} model_columns[MODEL_N_COLUMNS] = {
    {-0x1.4c73333333333p+9, 0x1.83d999999999ap+9, 0x1.aaa8888888888p+5, 0x1.54bfab1bac00dp+4, 1, 0, 0},
    {0.0, 0.0, 0.0, 0x1p+0, 1, 2, 0},
    {0.0, 0.0, 0.0, 0x1p+0, 4, 4, 2},
    {-0x1.9p+4, 0x1.b8p+4, 0x1.381948b0fcd6fp+0, 0x1.852bbfc9bae32p-1, 2, 0, 6},
};

static const model_real model_w1[8][3] = {
    {0x1.7aa147b38e83dp-6, -0x1.d9052a1b5b3dcp+0, 0x1.049064c7da1fcp+1},
    {-0x1.bc58675571ab4p+0, 0x1.28cc80fa087e9p-2, 0x1.8545dbfe03d27p-2},
    {-0x1.757f6f687ab55p-4, 0x1.ac5bdf57ec496p-7, -0x1.4f296a68ad88bp-5},
    {0x1.6774c755f93b7p+0, -0x1.b61b591fd63a4p-2, -0x1.6fefb820bbfc3p-3},
    {-0x1.104f04bea4463p-1, 0x1.345a38b314f4ep-4, 0x1.30dff607945d8p-3},
    {-0x1.8fb3eda803a2bp-1, 0x1.5b5ae613bc0c3p-2, 0x1.2369e1c5c3863p-4},
    {0x1.32bfb542ab0c4p-2, -0x1.0fdc6810d13e8p-2, -0x1.188407be741d9p-4},
    {0x1.7a73c82b3d043p-3, -0x1.02e176a2b6b4ep-3, 0x1.e83a2619a74e7p-8},
};
static const model_real model_b1[3] =
    {-0x1.0110abad4be96p-1, 0x1.0081ad1825e8ep-1, 0x1.13adcb4b169f4p-1};

static const model_real model_w2[3][3] = {
    {0x1.08c904cc061c3p+1, -0x1.b7bda4eca7c48p-1, -0x1.1da446ead71d8p+0},
    {0x1.a35c9b79a8853p-3, 0x1.b11f6835f22c5p+0, -0x1.1c97093ef8231p+0},
    {0x1.22fd2a819d9ep-2, -0x1.54c0b2dd351dcp+0, 0x1.aba93e2057a6bp+0},
};
static const model_real model_b2[3] =
    {-0x1.548dd2c55f025p-2, 0x1.a829197336becp-1, 0x1.e5c9f4c8f0bd5p-1};

static const model_real model_w3[3][3] = {
    {0x1.bc08c1fa52503p+0, -0x1.b94c79259445p-1, -0x1.bf000bfc9d131p-1},
    {-0x1.8ef0e6882122ap-1, 0x1.fe67be9b75c48p+0, -0x1.36e93b3715afp+0},
    {-0x1.6cbb262388392p-1, -0x1.49c43560f506ep+0, 0x1.001926c57e04ap+1},
};
static const model_real model_b3[3] =
    {-0x1.1e6feb548a2a3p-1, 0x1.07f1da010dbdp-2, 0x1.354cf5a4d585dp-2};

static inline const char *model_column_name(int column)
{
    return model_column_names[column];
}

static inline const char *model_label(int class_index)
{
    return model_labels[class_index];
}

/* Categories, column after column. A null pointer stands for a missing value. */
static const char *const model_categories[] = {
    "False",
    "True",
    "R\303\251",
    "north",
    "South",
    0,
};

static const model_real model_shares[] = {
    0x1p-1, 0x1p-1, 0x1p-3, 0x1.5555555555555p-3, 0x1.1555555555555p-3, 0x1.2555555555555p-1
};

static const char *const model_missing_words[] = {
    "", "na", "n/a", "n.a", "nan", "-nan", "<na>", "nat", "null", "none", "nil", "missing",
    "\077", "-", "--", "---", "\342\200\223", "\342\200\224", "\134n", "#n/a", "#na", "#null!",
    "#div/0!", "#value!", "#ref!", "#num!", "#name\077"
};

static inline int model_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline int model_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Where text ends, not counting final spaces, full stops, or the .0 of a whole number. */
static inline const char *model_end(const char *text)
{
    const char *end = text, *zeros;
    while (*end) end++;
    while (end > text && model_is_space(end[-1])) end--;
    while (end > text && end[-1] == '.') end--;
    zeros = end;
    while (zeros > text && zeros[-1] == '0') zeros--;
    if (zeros - text < 2 || zeros[-1] != '.' || zeros[-2] < '0' || zeros[-2] > '9') return end;
    return zeros - 1;
}

/* Whether text is word, apart from spacing, the ending and, if asked, ASCII letter case. */
static inline int model_spells(const char *text, const char *word, int any_case)
{
    const char *text_end, *word_end = model_end(word);
    while (model_is_space(*text)) text++;
    for (text_end = model_end(text); text < text_end && word < word_end; text++, word++) {
        if (*word == ' ' && model_is_space(*text)) {
            while (text + 1 < text_end && model_is_space(text[1])) text++;
        } else if (any_case ? model_lower(*text) != model_lower(*word) : *text != *word) {
            return 0;
        }
    }
    return text == text_end && word == word_end;
}

/* What to put in row[column] for a category's text (UTF-8): its number, -1 for one that the
 * model has not seen, or MODEL_MISSING. */
static inline model_real model_category(int column, const char *text)
{
    static const unsigned char any_case[] = {
        1, 1, 0, 1, 1, 0
    };
    if (!text) return MODEL_MISSING;
    for (int k = 0; k < model_columns[column].n_categories; k++) {
        int at = model_columns[column].first_category + k;
        const char *word = model_categories[at];
        if (word && model_spells(text, word, any_case[at])) return (model_real)k;
    }
    for (int k = 0; k < 27; k++) {
        if (model_spells(text, model_missing_words[k], 1)) return MODEL_MISSING;
    }
    return -1;
}

/* Add one input's share to the first layer, so that the inputs need never be stored. */
static inline void model_feed(model_real *h1, int input, model_real x)
{
    for (int j = 0; j < 3; j++) h1[j] = h1[j] + x * model_w1[input][j];
}

/* One logit for two classes (class 1 when it is 0 or more); otherwise one for each class. */
static inline void model_logits(const model_real *row, model_real *logits)
{
    model_real h1[3], h2[3];
    for (int j = 0; j < 3; j++) h1[j] = model_b1[j];
    for (int c = 0, input = 0; c < MODEL_N_COLUMNS; c++) {
        const struct model_column *column = &model_columns[c];
        model_real x = row[c];
        int missing = x != x;
        if (column->n_categories) {
            int code = -1;
            for (int k = 0; k < column->n_categories; k++) {
                int is_gap = !model_categories[column->first_category + k];
                if (missing ? is_gap : x == (model_real)k) code = k;
            }
            for (int k = 0; k < column->n_inputs; k++) {
                model_real share = model_shares[column->first_category + k];
                model_feed(h1, input++, code < 0 ? 0 : (model_real)(code == k) - share);
            }
            continue;
        }
        if (x < column->low) x = column->low;
        if (x > column->high) x = column->high;
        model_feed(h1, input++, missing ? 0 : (x - column->centre) / column->scale);
        if (column->n_inputs == 2) model_feed(h1, input++, missing ? 1 : 0);
    }
    for (int j = 0; j < 3; j++) {
        model_real z = model_b2[j];
        for (int k = 0; k < 3; k++) z = z + (h1[k] > 0 ? h1[k] : 0) * model_w2[k][j];
        h2[j] = z > 0 ? z : 0;
    }
    for (int j = 0; j < MODEL_N_LOGITS; j++) {
        model_real z = model_b3[j];
        for (int k = 0; k < 3; k++) z = z + h2[k] * model_w3[k][j];
        logits[j] = z;
    }
}

/* The predicted class, counted from 0. */
static inline int model_predict(const model_real *row)
{
    model_real logits[MODEL_N_LOGITS];
    model_logits(row, logits);
    int best = 0;
    for (int j = 1; j < MODEL_N_LOGITS; j++) {
        if (logits[j] > logits[best]) best = j;
    }
    return best;
}

#endif

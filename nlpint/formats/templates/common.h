#define ${NAME}_N_COLUMNS $n_columns
#define ${NAME}_N_CLASSES $n_classes
#define ${NAME}_N_LOGITS $n_logits

/* Where each column goes in a row. */
enum {
$column_constants
};

/* An AVR copies constants into its small RAM, unless they are put in program memory. */
#ifdef __AVR__
#include <avr/pgmspace.h>
#define ${NAME}_FLASH PROGMEM
#define ${NAME}_COPY(target, source) memcpy_P(&(target), &(source), sizeof(target))
#define ${NAME}_BYTE(source) ((signed char)pgm_read_byte(&(source)))

/* Copy one of several texts that stand one after another in program memory. */
static inline const char *${name}_fetch(const char *texts, int index, char *buffer)
{
    while (index) index -= !pgm_read_byte(texts++);
    return strcpy_P(buffer, texts);
}
#else
#define ${NAME}_FLASH
#define ${NAME}_COPY(target, source) ((target) = (source))
#define ${NAME}_BYTE(source) (source)
#endif

$column_names
$labels
/* On an AVR these two return a copy, which lasts until the second call after this one. */
static inline const char *${name}_column_name(int column)
{
#ifdef __AVR__
    static char copies[2][$longest_name], turn;
    return ${name}_fetch(${name}_column_names_text, column, copies[(turn ^= 1) & 1]);
#else
    return ${name}_column_names[column];
#endif
}

static inline const char *${name}_label(int class_index)
{
#ifdef __AVR__
    static char copies[2][$longest_label], turn;
    return ${name}_fetch(${name}_labels_text, class_index, copies[(turn ^= 1) & 1]);
#else
    return ${name}_labels[class_index];
#endif
}

static const struct ${name}_column {
    $scale_type $scale_fields;
    short n_inputs, n_categories, first_category, gap;
} ${name}_columns[${NAME}_N_COLUMNS] ${NAME}_FLASH = {$columns};
$category_code

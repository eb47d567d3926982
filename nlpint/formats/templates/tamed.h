        } else if (kind <= $TAMED) { /* a skewed number: count its halvings */
            if (x == ${NAME}_MISSING) {
                x = (int16_t)(${NAME}_BYTE(*p) * $FILL_STEP);
            } else {
                uint32_t size = ((uint32_t)(x < 0 ? -x : x) << ($TAMED - kind)) + $ONE;
                int tamed = -$ONE;
                for (; size >= 2 * $ONE; size >>= 1) tamed += $ONE;
                tamed += (int)size;
                x = (int16_t)(x < 0 ? -tamed : tamed);
            }
            p++;

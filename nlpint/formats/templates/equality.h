        } else { /* a category, or whether a value is missing */
            x = x == (kind == $IS_MISSING ? ${NAME}_MISSING : kind) ? $ONE : 0;

/* What counts when names are compared without case and punctuation. */
#ifndef CORE_BASE_NAME_H
#define CORE_BASE_NAME_H

/* The next byte that counts in a type name, in lower case; NUL at the end. */
static inline int cgri_next_letter(const char **name)
{
    while (**name) {
        int byte = (unsigned char)*(*name)++;
        if (byte >= 'A' && byte <= 'Z')
            return byte - 'A' + 'a';
        if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte > 0x7f)
            return byte;
    }
    return '\0';
}

#endif

/* The framing of TFRecord files. */
#ifndef DATA_TFRECORD_H
#define DATA_TFRECORD_H

#include "input.h"

/* Reads the next record into the buffer; at the end its bytes are NULL. Messages name neither the
 * file nor the record. */
cgr_status tfrecord_next(input *file, cgr_text *buffer, cgr_string *record);

#endif

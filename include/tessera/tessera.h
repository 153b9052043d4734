#ifndef TESSERA_TESSERA_H
#define TESSERA_TESSERA_H

/* Tessera from C, and from any language that can call C. See docs/c.md.
 *
 * Arrays, lists, texts and functions are all values, which never change. NULL stands for None. A value that a
 * function writes to `out` is the caller's to free, and after a failure `out` holds NULL. No function keeps
 * or frees a value that it is given. Any thread may call, but a traced array stays on its callback's thread.
 */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tessera_value tessera_value;

typedef enum tessera_status {
    TESSERA_OK,
    TESSERA_INPUT_ERROR, /* an argument that makes no sense, a singular matrix, a function without a series */
    TESSERA_LIMIT_ERROR, /* past one of Tessera's limits, or out of memory */
    TESSERA_DEVICE_ERROR,
    TESSERA_FILE_ERROR,     /* a file that cannot be read, or whose contents are wrong */
    TESSERA_CALLBACK_ERROR, /* a callback has failed */
    TESSERA_INTERNAL_ERROR
} tessera_status;

/* A bool is one byte, 0 or 1, and a complex number two reals. */
typedef enum tessera_type {
    TESSERA_BOOL,
    TESSERA_I32,
    TESSERA_I64,
    TESSERA_F32,
    TESSERA_F64,
    TESSERA_C64,
    TESSERA_C128
} tessera_type;

/* How the caller's memory holds an array. Its shape and the meaning of its axes are the same either way. */
typedef enum tessera_layout { TESSERA_ROW_MAJOR, TESSERA_COLUMN_MAJOR } tessera_layout;

typedef enum tessera_kind {
    TESSERA_NONE,
    TESSERA_ARRAY,
    TESSERA_TRACED, /* an array that stands for an argument of a callback, or depends on one */
    TESSERA_SPARSE,
    TESSERA_LIST,
    TESSERA_TEXT,
    TESSERA_FUNCTION
} tessera_kind;

/* What a value is. The pointers last as long as it does. */
typedef struct tessera_info {
    tessera_kind kind;
    tessera_type type; /* these three are for the three kinds of array */
    int rank;
    const int64_t* shape;
    size_t length;    /* of a list */
    const char* text; /* a text, or a function's name */
} tessera_info;

/* A function of the caller's. It is given traced arrays, and builds its result with tessera_call(). Tessera
 * frees both the arguments and the result. It must return, and never jump or throw. */
typedef tessera_status (*tessera_callback)(void* data, size_t count, const tessera_value* const* arguments,
                                           tessera_value** out);

const char* tessera_version(void);

/* The message of this thread's last failure, which lasts until its next. */
const char* tessera_last_error(void);

/* The warnings of this thread's calls since it last asked, a line for each. The text lasts until it asks
 * again. */
const char* tessera_take_warnings(void);

/* Sets the process's device, such as "auto", "cpu" or "cuda:1", and its threads, where 0 is all. */
tessera_status tessera_configure(const char* device, int threads);

/* Copies the elements. */
tessera_status tessera_array(tessera_type type, int rank, const int64_t* shape, tessera_layout layout,
                             const void* elements, tessera_value** out);

/* Plain numbers, which take the width of the array that they meet. */
tessera_status tessera_real(double x, tessera_value** out);
tessera_status tessera_integer(int64_t n, tessera_value** out);

/* From UTF-8. */
tessera_status tessera_text(const char* text, tessera_value** out);

/* The items of a tuple stay apart under a transform, where those of another list become one array. */
tessera_status tessera_list(size_t count, const tessera_value* const* items, int isTuple,
                            tessera_value** out);

/* A function of Tessera's, such as "exp", "vmap" or "expand". */
tessera_status tessera_function(const char* name, tessera_value** out);

/* The name of each of those in turn, and then NULL. */
const char* tessera_function_name(size_t index);

/* Unless either is NULL, `release` is called once with the data, when nothing needs the function any more or
 * this fails. */
tessera_status tessera_function_of(tessera_callback callback, void* data, void (*release)(void* data),
                                   tessera_value** out);

/* `names` is NULL, or has for each argument its keyword or NULL. */
tessera_status tessera_call(const tessera_value* function, size_t count,
                            const tessera_value* const* arguments, const char* const* names,
                            tessera_value** out);

tessera_status tessera_describe(const tessera_value* value, tessera_info* info);

/* Of a list, or along an array's first axis. It counts from 0. */
tessera_status tessera_item(const tessera_value* value, int64_t index, tessera_value** out);

/* Works an array out, and writes its elements in the given type. `bytes` must be their size. */
tessera_status tessera_read(const tessera_value* value, tessera_type type, tessera_layout layout,
                            void* elements, size_t bytes);

/* Another handle of the same value, which costs little. */
tessera_status tessera_copy(const tessera_value* value, tessera_value** out);

void tessera_free(tessera_value* value);

#ifdef __cplusplus
}
#endif

#endif

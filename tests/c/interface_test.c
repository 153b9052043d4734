/* The C interface, from C. */

#include <tessera/tessera.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

#define CHECK(condition)                                                                                     \
    ((condition) ? (void)0 : (void)(++failures, printf("FAIL line %d: %s\n", __LINE__, tessera_last_error())))

/* Frees its arguments. A failure gives NULL. */
static tessera_value* applied(tessera_value* function, size_t count, tessera_value** arguments)
{
    tessera_value* result = NULL;
    tessera_call(function, count, (const tessera_value* const*)arguments, NULL, &result);
    tessera_free(function);
    while (count > 0)
        tessera_free(arguments[--count]);
    return result;
}

static tessera_value* named(const char* name)
{
    tessera_value* function = NULL;
    tessera_function(name, &function);
    return function;
}

static tessera_value* whole(int64_t n)
{
    tessera_value* value = NULL;
    tessera_integer(n, &value);
    return value;
}

static tessera_value* matrix(int64_t rows, int64_t columns, tessera_layout layout, const double* elements)
{
    tessera_value* value = NULL;
    CHECK(tessera_array(TESSERA_F64, 2, (int64_t[]){rows, columns}, layout, elements, &value) == TESSERA_OK);
    return value;
}

static int holds(const tessera_value* value, tessera_layout layout, size_t count, const double* expected)
{
    double found[16];
    int same = tessera_read(value, TESSERA_F64, layout, found, count * sizeof(double)) == TESSERA_OK;
    while (same && count-- > 0)
        same = isnan(expected[count]) ? isnan(found[count]) : fabs(found[count] - expected[count]) < 1e-14;
    return same;
}

struct Counts {
    int calls;
    int releases;
};

static tessera_status seriesOfLog(void* data, size_t count, const tessera_value* const* arguments,
                                  tessera_value** out)
{
    tessera_info info;
    tessera_value* x = NULL;
    ++((struct Counts*)data)->calls;
    CHECK(count == 1 && tessera_describe(arguments[0], &info) == TESSERA_OK && info.kind == TESSERA_TRACED);
    tessera_item(arguments[0], 0, &x);
    *out = applied(named("taylor"), 3, (tessera_value*[]){named("log"), x, whole(2)});
    return *out ? TESSERA_OK : TESSERA_INPUT_ERROR;
}

static tessera_status readsItsArgument(void* data, size_t count, const tessera_value* const* arguments,
                                       tessera_value** out)
{
    double x = 0;
    (void)data, (void)count, (void)out;
    return tessera_read(arguments[0], TESSERA_F64, TESSERA_ROW_MAJOR, &x, sizeof x);
}

static void release(void* data)
{
    ++((struct Counts*)data)->releases;
}

static void layoutsAndKeywords(void)
{
    double elements[] = {1, 2, 3, 4, 5, 6};
    tessera_value* x = matrix(2, 3, TESSERA_COLUMN_MAJOR, elements);
    elements[0] = -1;
    CHECK(holds(x, TESSERA_ROW_MAJOR, 6, (double[]){1, 3, 5, 2, 4, 6}));
    CHECK(holds(x, TESSERA_COLUMN_MAJOR, 6, (double[]){1, 2, 3, 4, 5, 6}));

    tessera_value* sum = named("sum");
    tessera_value* axis = whole(1);
    tessera_value* totals = NULL;
    tessera_call(sum, 2, (const tessera_value*[]){x, axis}, (const char*[]){NULL, "axis"}, &totals);
    CHECK(holds(totals, TESSERA_ROW_MAJOR, 2, (double[]){9, 12}));
    tessera_free(applied(sum, 2, (tessera_value*[]){x, axis}));
    tessera_free(totals);
}

static void aCallbackIsTracedOnceAndReleased(void)
{
    struct Counts counts = {0, 0};
    tessera_value* f = NULL;
    tessera_function_of(seriesOfLog, &counts, release, &f);
    f = applied(named("vmap"), 1, &f);
    f = applied(named("jit"), 1, &f);
    for (int k = 1; k < 4; ++k) {
        tessera_value* own = NULL;
        tessera_copy(f, &own);
        tessera_value* rows =
            applied(own, 1, (tessera_value*[]){matrix(2, 1, TESSERA_ROW_MAJOR, (double[]){k, -1})});
        CHECK(holds(rows, TESSERA_ROW_MAJOR, 6, (double[]){log(k), 1.0 / k, -0.5 / k / k, NAN, NAN, NAN}));
        CHECK(strstr(tessera_take_warnings(), "member 1") && !*tessera_take_warnings());
        tessera_free(rows);
    }
    CHECK(counts.calls == 1 && counts.releases == 0);
    tessera_free(f);
    CHECK(counts.releases == 1);
}

static void mistakesGiveAStatusAndAMessage(void)
{
    tessera_value* out = whole(1);
    tessera_value* one = out;
    double x = 0;
    CHECK(tessera_function("tailor", &out) == TESSERA_INPUT_ERROR && !out &&
          strstr(tessera_last_error(), "'taylor'"));
    CHECK(tessera_call(one, 0, NULL, NULL, &out) == TESSERA_INPUT_ERROR);
    CHECK(tessera_call(NULL, 1, NULL, NULL, &out) == TESSERA_INPUT_ERROR);
    CHECK(tessera_text("a", NULL) == TESSERA_INPUT_ERROR);
    CHECK(tessera_read(one, TESSERA_F64, TESSERA_ROW_MAJOR, &x, 4) == TESSERA_INPUT_ERROR);
    CHECK(tessera_array(TESSERA_F64, 1, (int64_t[]){-1}, TESSERA_ROW_MAJOR, &x, &out) == TESSERA_INPUT_ERROR);
    CHECK(tessera_array(TESSERA_F64, 1, (int64_t[]){INT64_MAX}, TESSERA_ROW_MAJOR, &x, &out) ==
          TESSERA_LIMIT_ERROR);
    CHECK(tessera_configure("cuda:99", 0) == TESSERA_DEVICE_ERROR);
    tessera_free(one);

    tessera_value* reader = named("read_array");
    tessera_value* path = NULL;
    tessera_text("absent.npy", &path);
    CHECK(tessera_call(reader, 1, (const tessera_value*[]){path}, NULL, &out) == TESSERA_FILE_ERROR);
    applied(reader, 1, &path);

    tessera_value* f = NULL;
    tessera_function_of(readsItsArgument, NULL, NULL, &f);
    f = applied(named("vmap"), 1, &f);
    tessera_value* batch = matrix(2, 1, TESSERA_ROW_MAJOR, (double[]){1, 2});
    CHECK(tessera_call(f, 1, (const tessera_value*[]){batch}, NULL, &out) == TESSERA_CALLBACK_ERROR);
    CHECK(strstr(tessera_last_error(), "where()"));
    applied(f, 1, &batch);
}

int main(void)
{
    CHECK(tessera_configure("cpu", 1) == TESSERA_OK && strcmp(tessera_function_name(0), "abs") == 0);
    layoutsAndKeywords();
    aCallbackIsTracedOnceAndReleased();
    mistakesGiveAStatusAndAMessage();
    return failures != 0;
}

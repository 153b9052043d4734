/* One function for R's .Call, on Tessera's C interface. expand.R compiles it. */

#include <Rinternals.h>
#include <tessera/tessera.h>

/* Takes an array of doubles of size (batch, vertices, dimension), and gives a matrix with a row for each
 * simplex. */
SEXP expand(SEXP simplices, SEXP order, SEXP formula)
{
    SEXP size = getAttrib(simplices, R_DimSymbol);
    if (!isReal(simplices) || length(size) != 3)
        error("the simplices must be an array of doubles with three axes");
    const int64_t shape[] = {INTEGER(size)[0], INTEGER(size)[1], INTEGER(size)[2]};
    const int degree = asInteger(order);
    const char* text = translateCharUTF8(asChar(formula));

    tessera_value* arguments[3] = {NULL};
    tessera_value* function = NULL;
    tessera_value* rows = NULL;
    tessera_info info;
    int failed = tessera_array(TESSERA_F64, 3, shape, TESSERA_COLUMN_MAJOR, REAL(simplices), &arguments[0]) ||
                 tessera_integer(degree, &arguments[1]) || tessera_text(text, &arguments[2]) ||
                 tessera_function("expand", &function) ||
                 tessera_call(function, 3, (const tessera_value* const*)arguments, NULL, &rows) ||
                 tessera_describe(rows, &info);
    SEXP result = PROTECT(failed ? R_NilValue : allocMatrix(REALSXP, info.shape[0], info.shape[1]));
    failed = failed || tessera_read(rows, TESSERA_F64, TESSERA_COLUMN_MAJOR, REAL(result),
                                    sizeof(double) * XLENGTH(result));

    for (int k = 0; k < 3; ++k)
        tessera_free(arguments[k]);
    tessera_free(function);
    tessera_free(rows);
    if (failed)
        error("%s", tessera_last_error());
    const char* warnings = tessera_take_warnings();
    if (*warnings)
        warning("%s", warnings);
    UNPROTECT(1);
    return result;
}

# Taylor coefficients through Tessera's C interface. It needs R's C compiler, and no package.
#
#   Rscript expand.R [PREFIX]    where Tessera is installed, if not in a place of the system's

prefix <- c(commandArgs(trailingOnly = TRUE), "/usr")[1]
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(gsub("~+~", " ", script, fixed = TRUE)) # as R writes a space there
libraries <- file.path(prefix, "lib")
glue <- tempfile(fileext = ".so")
arguments <- c(
  "-shared", "-fPIC", file.path(here, "expand.c"), "-o", glue, "-I", R.home("include"),
  "-I", file.path(prefix, "include"), "-L", libraries, paste0("-Wl,-rpath,", libraries), "-ltessera"
)
compiler <- system2(file.path(R.home("bin"), "R"), "CMD config CC", stdout = TRUE) # which R's headers are made for
if (system(paste(c(compiler, shQuote(arguments)), collapse = " ")) != 0) stop("expand.c did not compile")
dyn.load(glue)

# Two triangles: the x of each first vertex, of each second and of each third, and then the y.
triangles <- array(c(0, 1, 3, 7, 0, 1, 0, 1, 0, 1, 3, 4), dim = c(2, 3, 2))
rows <- .Call("expand", triangles, 1, "volume * mgf(u)")
writeLines(sprintf("area %g, centroid %g %g", rows[, 1], rows[, 2] / rows[, 1], rows[, 3] / rows[, 1]))

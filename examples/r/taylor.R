# Taylor coefficients for a data frame with a triangle in each row. It needs no package.

taylor <- function(simplices, order, formula) {
  input <- tempfile(fileext = ".csv")
  output <- tempfile(fileext = ".csv")
  on.exit(unlink(c(input, output)))
  # write.csv alone would keep only 15 digits.
  exact <- lapply(simplices, function(x) if (is.numeric(x)) sprintf("%.17g", x) else x)
  write.csv(exact, input, row.names = FALSE)
  arguments <- c("taylor", input, "--order", order, "--formula", formula, "-o", output)
  if (system2("tessera", shQuote(arguments)) != 0) stop("tessera failed")
  read.csv(output)
}

triangles <- data.frame(
  name = c("small", "large"), density = c(2, 0.5),
  x0 = c(0, 1), y0 = c(0, 1), x1 = c(3, 7), y1 = c(0, 1), x2 = c(0, 1), y2 = c(3, 4)
)
result <- taylor(triangles, 1, "density * volume * mgf(u)")
with(result, writeLines(sprintf("%s: mass %g at %g %g", simplex, c_0_0, c_1_0 / c_0_0, c_0_1 / c_0_0)))

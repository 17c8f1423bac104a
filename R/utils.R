# Small tools that know nothing of models.

# A function's value at a trial point, where failing is an answer too.
probe <- function(f, x) {
  tryCatch(suppressWarnings(f(x)), error = function(e) NA_real_)
}

# Unlike unname() and as.double(), this does not copy the names first.
bare <- function(x) c(x, use.names = FALSE)

nearly_equal <- function(x, y, tolerance) {
  identical(x, y) || isTRUE(all.equal(x, y, tolerance = tolerance))
}

as_count <- function(x) if (x <= .Machine$integer.max) as.integer(x) else x

elements <- function(models, name) vapply(models, `[[`, 0, name)

`%||%` <- function(x, default) if (is.null(x)) default else x

take_rows <- function(x, rows) {
  if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
}

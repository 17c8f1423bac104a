# A chunk is a run of rows in the form that the core reads, without copying.
#
#   n, p, names  the stored rows and columns
#   blocks       lists of `values`, `codes` and `columns`. With `codes` (a
#                factor), `columns` gives each level's column, or 0, and
#                `values` multiplies the indicator. Otherwise `values` is a
#                vector, a matrix, a dgCMatrix or NULL for ones, and `columns`
#                numbers its columns. A block with a `contrast` matrix stands
#                for that matrix's rows at the `codes`.
#   rows         the rows in use, in order; NULL for all
#   columns      the columns in use, in order; NULL for all
#   y, weights, offset, etastart, trials
#                doubles of length n; all but `y` may be NULL
#
# A source is a chunk, or data in parts that each become one.

most_columns <- 10000L

#' @param n Integer: the number of rows.
#' @param names Character vector, or NULL for a matrix without column names.
#' @param blocks List, as above.
#' @param p Integer: the number of columns.
#' @noRd
new_chunk <- function(n, names, blocks, p = length(names)) {
  list(
    n = n,
    p = p,
    names = names,
    blocks = blocks,
    rows = NULL,
    columns = NULL,
    y = NULL,
    weights = NULL,
    offset = NULL,
    etastart = NULL,
    trials = NULL,
    survey = NULL
  )
}

#' @param x A numeric or logical vector or matrix, or a sparse Matrix.
#' @noRd
matrix_chunk <- function(x) {
  if (is.object(x)) {
    x <- plain_design(x)
  }
  if (!is.numeric(x) && !is.logical(x) && !isS4(x)) {
    abort(
      "bad_argument", "`x` must be a numeric matrix, not ",
      if (is.matrix(x)) paste("a", typeof(x), "one") else describe(x), "."
    )
  }
  size <- dim(x)
  if (length(size) != 2L) {
    size <- c(length(x), 1L)
  }
  check_column_count(size[2L])
  blocks <- list(list(values = x, columns = seq_len(size[2L])))
  new_chunk(size[1L], dimnames(x)[2L][[1L]], blocks, size[2L])
}

plain_design <- function(x) {
  if (inherits(x, "sparseMatrix")) {
    x <- methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")
    return(methods::as(x, "dMatrix"))
  }
  if (is.data.frame(x)) {
    other <- !vapply(x, function(v) is.numeric(v) || is.logical(v), NA)
    if (any(other)) {
      abort(
        "bad_argument", "These columns of `x` are not numeric: ",
        enumerate(names(x)[other], quote = "`"), "."
      )
    }
  }
  if (is.data.frame(x) || isS4(x)) as.matrix(x) else x
}

check_column_count <- function(p) {
  if (p > most_columns) {
    abort(
      "too_large", "The model has ", format(p, scientific = FALSE),
      " columns, and the limit is ", most_columns,
      ". Is a numeric variable or an identifier being read as a factor?"
    )
  }
}

# The same rows under a model with only an intercept, or with nothing.
null_chunk <- function(chunk, intercept = TRUE) {
  chunk[c("p", "names", "blocks", "columns")] <- if (intercept) {
    list(1L, "(Intercept)", list(list(columns = 1L)), NULL)
  } else {
    list(0L, character(), list(), NULL)
  }
  chunk
}

used_rows <- function(chunk) chunk$rows %||% seq_len(chunk$n)

# The rows in use of one of a chunk's vectors.
in_use <- function(chunk, name, default = NULL) {
  values <- chunk[[name]]
  if (is.null(values)) {
    return(default)
  }
  if (is.null(chunk$rows)) values else values[chunk$rows]
}

with_rows <- function(chunk, rows) {
  chunk["rows"] <- list(rows)
  chunk
}

column_names <- function(chunk) {
  if (is.null(chunk$columns)) chunk$names else chunk$names[chunk$columns]
}

column_count <- function(chunk) {
  if (is.null(chunk$columns)) chunk$p else length(chunk$columns)
}

# The design of the rows in use, as an ordinary matrix.
dense_design <- function(chunk, basis = identity_basis(column_count(chunk))) {
  x <- core_expand(chunk, basis, runtime())
  colnames(x) <- column_names(chunk)
  x
}

#' The linear predictor of the rows in use, with the offset
#'
#' @param core List with a `basis` and `coordinates`.
#' @noRd
linear_predictor <- function(chunk, core) {
  eta <- core_multiply(chunk, core$basis, core$coordinates, runtime())
  dim(eta) <- NULL
  if (is.null(chunk$offset)) eta else eta + in_use(chunk, "offset")
}

#' Work on each chunk of a source
#'
#' @param source A chunk, or data in parts.
#' @param f A function of this package, of a chunk and `...`.
#' @return `map_chunks()` gives a list of the values of `f`, and `sum_chunks()`
#'   their sum, element by element if they are lists. `modify_chunks()` gives
#'   the source whose chunks they are.
#' @noRd
map_chunks <- function(source, f, ...) {
  if (is_in_parts(source)) {
    visit_chunks(source, f, list(...), "map")
  } else {
    list(f(source, ...))
  }
}

sum_chunks <- function(source, f, ...) {
  if (is_in_parts(source)) {
    visit_chunks(source, f, list(...), "sum")
  } else {
    f(source, ...)
  }
}

modify_chunks <- function(source, f, ...) {
  if (!is_in_parts(source)) {
    return(f(source, ...))
  }
  source$steps <- c(source$steps, list(list(f = f, args = list(...))))
  changed <- f(source, ...)
  source[names(changed)] <- changed
  source
}

pick_columns <- function(chunk, columns) {
  chunk$columns <- as.integer(columns)
  chunk
}

# Values of the rows in use as values of the stored rows, with 0 for the others.
spread_rows <- function(chunk, x) {
  if (is.null(chunk$rows)) x else replace(numeric(chunk$n), chunk$rows, x)
}

# `f` returns the chunk to `keep`, and something to `report`.
update_chunks <- function(source, f, ...) {
  if (is_in_parts(source)) {
    reports <- visit_parts(source$keeper, f, list(...), "update")
    return(list(source = source, reports = reports))
  }
  value <- f(source, ...)
  list(source = value$keep, reports = list(value$report))
}

# A block is some candidates, in the form that the core reads without copying.
#
#   variables  a list of vectors, matrices, dgCMatrix objects and factors
#   terms      for each term, the variables whose columns it multiplies
#   names      one for each candidate; NULL if they have none
#   n, rows    the number of stored rows, and those in use (NULL for all)
#   impute     whether to fill in missing values
#   part       the block's place among the blocks

most_candidates <- 1e8

#' @param x A vector, matrix or data frame; with `terms`, a model frame.
#' @param null The value of `collinearity_null()`.
#' @param impute Logical.
#' @param terms A terms object, or NULL.
#' @noRd
candidate_block <- function(x, null, impute, terms = NULL) {
  if (is.null(dim(x)) && (is.factor(x) || is.character(x))) {
    x <- list2DF(list(V = x))
  }
  if (is.data.frame(x)) {
    block <- frame_block(x, terms)
  } else {
    x <- as_candidate(x, "candidates")
    block <- list(
      variables = list(x),
      terms = list(1L),
      names = colnames(x),
      n = NROW(x)
    )
  }
  block$rows <- candidate_rows(block$n, null)
  if (!is.data.frame(x) || .row_names_info(x) > 0L) {
    check_row_order(rownames(x), block$rows, null)
  }
  c(block, list(impute = impute, part = 1L))
}

check_row_order <- function(labels, rows, null) {
  if (is.null(labels) || is.null(null$row_names)) {
    return()
  }
  wanted <- null$row_names[null$rows]
  if (
    any(labels[rows %||% TRUE] != wanted, na.rm = TRUE) &&
      all(wanted %in% labels)
  ) {
    abort(
      "bad_data", "`candidates` has the row names of `null` in another order. ",
      "Put the rows in the same order, or remove the names."
    )
  }
}

as_candidate <- function(x, name) {
  if (isS4(x) && inherits(x, "Matrix")) {
    return(if (inherits(x, "dgCMatrix")) x else plain_design(x))
  }
  if (is.null(dim(x)) && (is.character(x) || is.factor(x))) {
    return(factor(x))
  }
  numbers <- c("double", "integer", "logical", "raw")
  if (!typeof(x) %in% numbers || length(dim(x)) > 2L) {
    abort(
      "bad_argument", "`", name, "` must hold numbers or a factor, not ",
      describe(x), "."
    )
  }
  if (length(dim(x)) == 2L) {
    return(if (isS4(x)) methods::S3Part(x, TRUE) else x)
  }
  if (is.object(x) || is.array(x)) as.double(x) else x
}

frame_block <- function(frame, terms) {
  variables <- .subset(frame, seq_along(frame))
  labels <- names(frame)
  columns <- as.list(labels)
  plain <- lengths(lapply(variables, attributes)) == 0L &
    vapply(variables, is.numeric, NA)
  for (k in which(!plain)) {
    x <- variables[[k]] <- as_candidate(variables[[k]], labels[k])
    columns[[k]] <- if (is.factor(x)) {
      code_factor(x, labels[k], FALSE)$names[seq_len(nlevels(x))]
    } else {
      code_numeric(x, labels[k])$names[seq_len(NCOL(x))]
    }
  }
  members <- as.list(seq_along(variables))
  if (!is.null(terms)) {
    pattern <- attr(terms, "factors")
    members <- lapply(seq_along(attr(terms, "term.labels")), function(k) {
      which(pattern[, k] > 0L, useNames = FALSE)
    })
    columns <- product_names(members, columns)
  }
  list(
    variables = variables,
    terms = members,
    names = as.character(unlist(columns)),
    n = .row_names_info(frame, 2L)
  )
}

product_names <- function(members, columns) {
  widths <- lengths(columns)
  count <- sum(vapply(members, function(k) prod(widths[k]), 0))
  if (count > most_candidates) {
    abort(
      "too_large", "`candidates` describes ", count_of(count, "column"),
      ", and the limit for a formula is ", count_of(most_candidates, "column"),
      "."
    )
  }
  cross <- function(a, b) {
    paste(a, rep(b, each = length(a)), sep = ":", recycle0 = TRUE)
  }
  lapply(members, function(k) Reduce(cross, columns[k]))
}

#' The block of a one-sided formula
#'
#' @param fit The null fit, whose response `.` leaves out.
#' @noRd
formula_block <- function(formula, data, fit, null, impute) {
  if (length(formula) != 2L) {
    abort("bad_argument", "`candidates` must have nothing left of its `~`.")
  }
  looked_up <- is.null(data)
  data <- data %||% fit_data(fit)
  others <- if (is.list(data)) {
    .subset(data, !names(data) %in% all.vars(fit[["terms"]][[2L]]))
  }
  frame <- rethrow(
    model.frame(terms(formula, data = others), data, na.action = NULL),
    "bad_data",
    "The candidates cannot be read"
  )
  block <- candidate_block(frame, null, impute, attr(frame, "terms"))
  if (looked_up && is.list(data)) {
    check_data_unchanged(fit, data, null)
  }
  block
}

# Data that are found by name may have been sorted or replaced since the fit.
check_data_unchanged <- function(fit, data, null) {
  response <- fit[["terms"]][[2L]]
  if (is.null(fit[["model"]]) || !all(all.vars(response) %in% names(data))) {
    return()
  }
  now <- as.matrix(eval(response, data, environment(fit$terms)))
  now <- now[candidate_rows(nrow(now), null) %||% TRUE, ]
  if (!isTRUE(all(now == as.matrix(fit$model[[1L]])[null$rows, ]))) {
    abort(
      "bad_data", "The data of `null` have changed since the fit. Pass `data` ",
      "as they were, or fit it again."
    )
  }
}

candidate_rows <- function(n, null) {
  for (layout in null$layouts) {
    if (layout$n == n) {
      rows <- if (is.null(layout$kept)) null$rows else layout$kept[null$rows]
      return(if (length(rows) < n || is.unsorted(rows)) rows)
    }
  }
  sizes <- unique(vapply(null$layouts, `[[`, 0, "n"))
  abort(
    "bad_data", "`candidates` has ", count_of(n, "row"), ", but must have ",
    paste(sizes, collapse = " or "), " to line up with `null`."
  )
}

#' Candidates' names, or else their numbers as in "V12"
#'
#' @param names Character, with NA or "" for those that have none; or NULL.
#' @param which Integer vector.
#' @noRd
candidate_names <- function(names, which) {
  found <- (names %||% character())[which]
  unnamed <- is.na(found) | !nzchar(found)
  replace(found, unnamed, sprintf("V%d", which[unnamed]))
}

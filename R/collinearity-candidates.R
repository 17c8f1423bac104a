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
  labels <- row_labels(x)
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
  for (own in labels) {
    check_row_order(own, block$rows, null)
  }
  c(block, list(impute = impute, part = 1L))
}

# Each set of row names in `x`. A data frame's columns may have their own.
row_labels <- function(x) {
  if (!is.data.frame(x)) {
    return(list(if (is.null(dim(x))) names(x) else rownames(x)))
  }
  columns <- .subset(x, seq_along(x))
  shaped <- lengths(lapply(columns, dim)) > 0L
  unique(c(
    list(if (.row_names_info(x) > 0L) rownames(x)),
    lapply(columns[shaped], rownames),
    lapply(columns[!shaped], names)
  ))
}

check_row_order <- function(labels, rows, null) {
  if (is.null(labels) || is.null(null$row_names)) {
    return()
  }
  wanted <- null$row_names[null$rows]
  moved <- labels[rows %||% TRUE]
  moved <- moved[which(moved != wanted)]
  if (length(moved) == 0L) {
    return()
  }
  # Two sets of row numbers may overlap by chance, but names do not.
  shared <- moved[moved %in% wanted]
  if (any(grepl("[^0-9.]", shared)) || all(wanted %in% labels)) {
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
      if (is.matrix(x)) paste("a", typeof(x), "matrix") else describe(x), "."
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
  suffixes <- rep(list(""), length(labels))
  plain <- lengths(lapply(variables, attributes)) == 0L &
    (vapply(variables, is.numeric, NA) | vapply(variables, is.logical, NA))
  for (k in which(!plain)) {
    x <- variables[[k]]
    if (!uses_every_level(x)) {
      x <- variables[[k]] <- as_candidate(x, labels[k])
    }
    if (is.factor(x)) {
      suffixes[[k]] <- attr(x, "levels")
    } else if (NCOL(x) != 1L) {
      suffixes[[k]] <- colnames(x) %||% seq_len(ncol(x))
    }
  }
  widths <- lengths(suffixes)
  names <- paste0(rep(labels, widths), unlist(suffixes))
  members <- as.list(seq_along(variables))
  if (!is.null(terms)) {
    cells <- which(attr(terms, "factors") > 0L) - 1L
    count <- length(labels)
    members <- unname(split(cells %% count + 1L, cells %/% count))
    names <- product_names(members, names, widths)
  }
  list(
    variables = variables,
    terms = members,
    names = names,
    n = .row_names_info(frame, 2L)
  )
}

# Such a factor is spared factor(), which costs far more than its scan.
uses_every_level <- function(x) {
  levels <- attr(x, "levels")
  is.factor(x) &&
    is.null(attr(x, "dim")) &&
    !anyNA(levels) &&
    all(tabulate(x, length(levels)) > 0L)
}

#' The names of all the terms' columns, with each first variable moving fastest
#'
#' @param members List: for each term, the numbers of its variables.
#' @param names Character: the names of all the variables' columns.
#' @param widths Integer: how many columns each variable has.
#' @noRd
product_names <- function(members, names, widths) {
  sizes <- vapply(members, function(k) prod(widths[k]), 0)
  if (sum(sizes) > most_candidates) {
    abort(
      "too_large", "`candidates` describes ", count_of(sum(sizes), "column"),
      ", and the limit for a formula is ", count_of(most_candidates, "column"),
      "."
    )
  }
  orders <- lengths(members)
  term <- rep(seq_along(members), sizes)
  rest <- sequence(sizes) - 1L
  products <- character(length(term))
  for (j in seq_len(max(0L, orders))) {
    at <- which(orders[term] >= j)
    k <- unlist(members)[(cumsum(orders) - orders)[term[at]] + j]
    own <- names[(cumsum(widths) - widths)[k] + rest[at] %% widths[k] + 1L]
    products[at] <- if (j == 1L) own else paste(products[at], own, sep = ":")
    rest[at] <- rest[at] %/% widths[k]
  }
  products
}

#' The block of a one-sided formula
#'
#' @param fit The null fit, whose response `.` leaves out.
#' @param env Environment in which the test was called.
#' @noRd
formula_block <- function(formula, data, fit, null, impute, env) {
  if (length(formula) != 2L) {
    abort("bad_argument", "`candidates` must have nothing left of its `~`.")
  }
  looked_up <- is.null(data)
  data <- data %||% fit_data(fit, env)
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

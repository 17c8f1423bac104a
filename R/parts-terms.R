# Whether a term can be computed part by part. No list of function names could
# cover the user's own, so the term is tried on the same rows in other company.

#' Refuse a term whose value in one row depends on the other rows
#'
#' @param expression A call.
#' @param part Data frame.
#' @param scope Environment for what is not in `part`.
#' @noRd
check_row_wise <- function(expression, part, scope) {
  columns <- .subset(part, intersect(all.vars(expression), names(part)))
  values_at <- function(data, rows) {
    value <- probe(function(data) list(eval(expression, data, scope)), data)
    if (is.list(value)) bare_rows(value[[1L]], rows)
  }
  chosen <- telling_rows(columns, nrow(part))
  sample <- lapply(columns, take_rows, chosen)
  own <- seq_along(chosen)
  verdicts <- agree(values_at(columns, chosen), values_at(sample, own))
  # Missing values may be filled in from other rows, and lie in other parts.
  for (rows in list(sample, lapply(sample, take_rows, replace(own, 1L, NA)))) {
    alone <- values_at(rows, own)
    for (company in companies(rows)) {
      among <- values_at(company, length(own) + own)
      verdicts <- c(verdicts, agree(alone, among))
    }
  }
  if (length(verdicts) == 0L || !all(verdicts)) {
    abort_dependent(
      expression,
      "Give it fixed constants, or compute it in `read`."
    )
  }
}

#' Refuse a factor whose levels are ordered by the data, as by `reorder()`
#'
#' The first level's row, and then the last's, is made to outweigh the others.
#'
#' @param rows List of columns, with a row for each level.
#' @noRd
check_level_order <- function(expression, rows, scope) {
  factor_of <- function(data) {
    probe(function(data) eval(expression, data, scope), data)
  }
  alone <- factor_of(rows)
  if (!is.factor(alone)) {
    return()
  }
  own <- levels(alone)[tabulate(alone, nlevels(alone)) > 0L]
  codes <- as.integer(alone)
  for (row in c(which.min(codes), which.max(codes))) {
    for (company in companies(rows, row)) {
      if (is.unsorted(match(levels(factor_of(company)), own), na.rm = TRUE)) {
        abort_dependent(expression, "State its levels, in order.")
      }
    }
  }
}

abort_dependent <- function(expression, advice) {
  abort(
    "data_dependent_term", "`", deparse1(expression),
    "` depends on all rows at once, so it cannot be computed part by part. ",
    advice
  )
}

# Some rows from all along the part, and those that are extreme or missing.
telling_rows <- function(columns, n) {
  unusual <- lapply(Filter(Negate(is.matrix), columns), function(x) {
    c(
      if (anyNA(x)) which.max(is.na(x)),
      if (is.numeric(x)) c(which.min(x), which.max(x))
    )
  })
  sort(unique(c(round(seq(1, n, length.out = 24L)), unlist(unusual))))
}

bare_rows <- function(x, rows) {
  x <- take_rows(x, rows)
  as.vector(if (is.factor(x)) x else unclass(x))
}

# No verdict if the term could not be computed.
agree <- function(a, b) {
  if (!is.null(a) && !is.null(b)) {
    identical(a, b) || isTRUE(all.equal(a, b, tolerance = 1e-12))
  }
}

# The rows between two runs of copies, of them all or of one `row`, in which no
# column or one column is made lower or higher.
companies <- function(columns, row = NULL) {
  copies <- lapply(columns, function(x) {
    own <- seq_len(NROW(x))
    copied <- rep_len(row %||% own, length(own))
    take_rows(x, c(copied, own, copied))
  })
  changed <- lapply(seq_along(copies), function(k) {
    lapply(c(-1, 1), function(side) {
      replace(copies, k, list(shift_copies(copies[[k]], side)))
    })
  })
  c(list(copies), unlist(changed, recursive = FALSE))
}

shift_copies <- function(x, side) {
  copy <- rep_len(rep(c(TRUE, FALSE, TRUE), each = NROW(x) / 3L), length(x))
  if (is.factor(x)) {
    levels <- union(" ", c(levels(x), "~"))
    x <- factor(x, levels, ordered = is.ordered(x))
  }
  x[copy] <- if (is.factor(x) || is.character(x)) {
    if (side > 0) "~" else " "
  } else if (is.logical(x)) {
    side > 0
  } else if (is.numeric(unclass(x))) {
    reach <- 1 + 2 * max(0, abs(as.double(x)), na.rm = TRUE)
    if (is.integer(x) && !is.object(x)) {
      # As a double, 100000 would have another label.
      most <- .Machine$integer.max
      as.integer(pmax(-most, pmin(x[copy] + side * reach, most)))
    } else {
      x[copy] + side * reach
    }
  } else {
    x[copy]
  }
  x
}

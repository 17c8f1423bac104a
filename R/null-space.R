# The directions of the coefficients that the data leave free, because columns
# are aliased or rows are separated.

#' The directions that some aliased columns leave free
#'
#' @param basis A basis in which `columns` are aliased.
#' @param full_basis A basis of all rows, whose centres and scales say which
#'   entries are only rounding.
#' @return A list of a `basis` without derived columns, and the directions as
#'   its `coordinates` and as `coefficients`.
#' @noRd
null_space <- function(basis, columns, full_basis = basis) {
  frame <- identity_basis(length(basis$scale))
  frame[c("centre", "scale")] <- full_basis[c("centre", "scale")]
  raw <- basis_columns(basis, columns)
  coordinates <- raw / frame$scale
  coordinates[1L, ] <- coordinates[1L, ] + colSums(raw * frame$centre)
  coordinates <- t(clean_rows(t(coordinates), floor = 0))
  coefficients <- core_to_coefficients(frame, coordinates)
  cancelled <- colSums(abs(coefficients * frame$centre))
  coefficients[1L, abs(coefficients[1L, ]) < 1e-11 * cancelled] <- 0
  list(basis = frame, coordinates = coordinates, coefficients = coefficients)
}

# Scales each row to a largest entry of 1, once entries that are negligible
# beside that or beside `floor` are zero.
clean_rows <- function(x, floor = 1) {
  size <- abs(x)
  largest <- size[cbind(seq_len(nrow(x)), max.col(size, "first"))]
  x[size <= 1e-9 * pmax(largest, floor)] <- 0
  x / (largest + (largest == 0))
}

#' How the rows in use move in a null space
#'
#' @param sides Numbers that multiply the rows.
#' @return A list of the distinct `moves` as columns, and each row's `index`
#'   among them: 0 for a row that does not move, and NA for an incomplete one.
#' @noRd
null_space_moves <- function(chunk, space, sides = 1) {
  rows <- used_rows(chunk)
  sides <- rep_len(sides, length(rows))
  size <- ncol(space$coordinates)
  moves <- matrix(0, size, 1L)
  keys <- 0
  index <- integer(length(rows))
  batch_size <- 2^22 %/% size
  batches <- ceiling(length(rows) / batch_size)
  for (first in seq(1, by = batch_size, length.out = batches)) {
    batch <- first:min(length(rows), first + batch_size - 1)
    x <- core_multiply(
      with_rows(chunk, rows[batch]),
      space$basis,
      space$coordinates,
      runtime()
    )
    x <- clean_rows(x * sides[batch])
    key <- as.vector(x %*% sin(seq_len(size)))
    new <- !duplicated(key) & !key %in% keys & !is.na(key)
    moves <- cbind(moves, t(x[new, , drop = FALSE]))
    keys <- c(keys, key[new])
    index[batch] <- match(key, keys) - 1L
  }
  list(moves = moves[, -1L, drop = FALSE], index = index)
}

free_directions <- function(model) {
  none <- matrix(0, length(model$core$coordinates), 0L)
  cbind(none, model$null_space$coefficients, model$separation$coefficients)
}

#' Which contrasts of the coefficients the data leave free or send to infinity
#'
#' @param weights Matrix with a contrast in each row.
#' @noRd
is_inestimable <- function(model, weights) {
  free <- free_directions(model)
  rowSums(abs(weights %*% free) > 1e-8 * abs(weights) %*% abs(free)) > 0
}

warn_inestimable <- function(fit, chunk) {
  rows <- if (!is.null(fit$null_space)) {
    which(null_space_moves(chunk, fit$null_space)$index > 0L)
  }
  if (length(rows) > 0L) {
    warn(
      "inestimable", "The data do not determine the prediction in ",
      name_rows(chunk$row_names[rows] %||% rows),
      ": it depends on taking the aliased coefficients to be zero."
    )
  }
}

# A fit is solved in a basis of centred and scaled columns (src/matrix/basis.h).
# Its `core` is that `basis`, with its `coordinates` and `information` in it.

# In the fit's basis, where quadratic forms do not cancel.
inverse_information <- function(core) {
  core_invert(core$information, core$basis$aliased, runtime())
}

unmasked_covariance <- function(basis, covariance) {
  half <- t(core_to_coefficients(basis, covariance))
  covariance <- core_to_coefficients(basis, half)
  (covariance + t(covariance)) / 2
}

#' A covariance of the coordinates, as one of the coefficients
#'
#' Coefficients that are aliased, diverge or rest on one cluster get NA.
#'
#' @param fit A fit with `coefficients` and a `core`.
#' @param covariance Matrix, in the basis of `fit$core`.
#' @noRd
coefficient_covariance <- function(fit, covariance) {
  undefined <- !is.finite(fit$coefficients) |
    blind_coefficients(fit, covariance)
  covariance <- unmasked_covariance(fit$core$basis, covariance)
  covariance[undefined, ] <- covariance[, undefined] <- NA
  dimnames(covariance) <- rep(list(names(fit$coefficients)), 2L)
  covariance
}

# A solution for the rows that are not separated. Estimable contrasts of it are
# those of the limit.
finite_coefficients <- function(model) {
  drop(core_to_coefficients(model$core$basis, model$core$coordinates))
}

# Columns of the basis, as coefficients.
basis_columns <- function(basis, columns) {
  unit <- matrix(0, length(basis$scale), length(columns))
  unit[cbind(columns, seq_along(columns))] <- 1
  core_to_coefficients(basis, unit)
}

ranked_basis <- function(source, engine) {
  core_rank(core_source(source, engine), engine, NULL, runtime())$basis
}

# The basis whose columns are the design's own.
identity_basis <- function(p) {
  list(
    centre = numeric(p),
    scale = rep(1, p),
    derived = integer(),
    mix = matrix(0, p, 0L),
    aliased = logical(p)
  )
}

one_column_basis <- identity_basis(1L)

#' Contrasts of the coefficients, as contrasts of the coordinates
#'
#' @param basis A fit's basis.
#' @param weights Matrix with a contrast in each row; NULL for each coefficient.
#' @return A matrix with a contrast in each column.
#' @noRd
coordinate_contrasts <- function(basis, weights = NULL) {
  each <- basis_columns(basis, seq_along(basis$scale))
  t(if (is.null(weights)) each else weights %*% each)
}

#' The dispersion of a fit
#'
#' Pearson's statistic over the residual degrees of freedom, or 1 for the
#' binomial and Poisson families. Rows of zero weight and separated rows do not
#' count.
#'
#' @param fit A [qglm()] fit.
#' @param ... Not used.
#' @return A number.
#' @examples
#' dispersion(qglm(breaks ~ tension, quasipoisson, warpbreaks))
#' @export
dispersion <- function(fit, ...) UseMethod("dispersion")

#' @export
dispersion.qglm <- function(fit, ...) {
  if (!estimates_dispersion(fit)) {
    return(fixed_dispersion(fit$family))
  }
  if (fit$df.residual > 0) fit$pearson / fit$df.residual else NaN
}

estimates_dispersion <- function(fit) is.na(fixed_dispersion(fit$family))

# In the fit's basis, where quadratic forms do not cancel.
inverse_information <- function(core) {
  core_invert(core$information, core$basis$aliased, runtime())
}

#' A covariance of the coordinates, as one of the coefficients
#'
#' Coefficients that are aliased or diverge get NA.
#'
#' @param fit A fit with `coefficients` and a `core`.
#' @param covariance Matrix, in the basis of `fit$core`.
#' @noRd
coefficient_covariance <- function(fit, covariance) {
  basis <- fit$core$basis
  covariance <- core_to_coefficients(
    basis,
    t(core_to_coefficients(basis, covariance))
  )
  covariance <- (covariance + t(covariance)) / 2
  undefined <- !is.finite(fit$coefficients)
  covariance[undefined, ] <- covariance[, undefined] <- NA
  dimnames(covariance) <- rep(list(names(fit$coefficients)), 2L)
  covariance
}

#' @rdname summary.qglm
#' @param complete Logical: whether aliased coefficients get rows of `NA`.
#' @export
vcov.qglm <- function(object, complete = TRUE, dispersion = NULL, ...) {
  scale <- dispersion %||% dispersion.qglm(object)
  covariance <- scale *
    coefficient_covariance(object, inverse_information(object$core))
  kept <- complete | !object$aliased
  covariance[kept, kept, drop = FALSE]
}

# Predicted means, with their errors and intervals, for qglm() and qgee().

stored_prediction <- function(fit, type) {
  need_rows(fit)
  name <- if (type == "link") "linear.predictors" else "fitted.values"
  restore_rows(fit, fit[[name]], napredict)
}

#' @param rows A chunk, with its linear predictor `eta`.
#' @param covariance Matrix, of the coordinates; or NULL for no errors.
#' @param response Logical: is the scale that of the response, or of the link?
#' @param level Number, or NULL for no interval.
#' @param df Numbers: the interval's degrees of freedom, evaluated only for one.
#' @noRd
predict_means <- function(fit, rows, covariance, response, level, df) {
  engine <- if (response) fit_engine(fit)
  link <- if (response) link_values(engine, rows$eta)
  value <- setNames(link$mu %||% rows$eta, rows$row_names)
  if (is.null(covariance)) {
    return(list(fit = value))
  }
  error <- prediction_errors(rows, fit$core$basis, covariance)
  error[!is.finite(rows$eta)] <- NA
  if (!is.null(level)) {
    ends <- wald_interval(rows$eta, error, df, level)
    if (response) {
      ends <- mean_interval(engine, rows$eta, ends)
    }
    value <- cbind(fit = value, lwr = ends[, 1L], upr = ends[, 2L])
  }
  list(
    fit = value,
    se.fit = setNames(error * abs(link$slope %||% 1), rows$row_names)
  )
}

# A power link is monotone only on one side of zero, and no mean lies outside
# the support.
mean_interval <- function(engine, eta, ends) {
  if ((engine$link$exponent %||% 1) != 1) {
    crossed <- which(ends * eta <= 0)
    ends[crossed] <- cbind(eta, eta)[crossed] * 1e-300
  }
  means <- matrix(link_values(engine, as.vector(ends))$mu, ncol = 2L)
  if (isTRUE(engine$link$exponent < 0)) {
    means[crossed] <- cbind(eta, eta)[crossed] * Inf
  }
  bounds <- support_bounds[[engine$variance$support]]
  means <- pmin(pmax(means, bounds[1L]), bounds[2L])
  cbind(pmin(means[, 1L], means[, 2L]), pmax(means[, 1L], means[, 2L]))
}

# Of the linear predictor in each of a chunk's rows.
prediction_errors <- function(chunk, basis, covariance) {
  variances <- function(x) core_quadratic_forms(chunk, basis, x, runtime())
  errors <- sqrt(pmax(variances(covariance), 0))
  replace(errors, is_blind(covariance, variances), NA)
}

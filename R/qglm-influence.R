#' Leverage and influence
#'
#' The diagnostics of [influence.measures()], without the QR decomposition that
#' `glm()` keeps. [rstandard()] and [rstudent()] work through these methods.
#'
#' As for a `glm()` fit, rows of zero weight are left out. Separated rows have
#' no leverage and no influence, and coefficients that diverge have `NA`
#' changes.
#'
#' The changes in the coefficients and in `sigma` follow `glm()` in the R that
#' is running: they come from Pearson residuals since R 4.6, and from deviance
#' residuals before.
#'
#' @param model A [qglm()] fit.
#' @param do.coef Logical: whether to give each row's effect on the
#'   coefficients.
#' @param infl The value of `influence()`.
#' @param ... Not used.
#' @return `hatvalues()` and `cooks.distance()` give a vector, `dfbeta()` and
#'   `dfbetas()` a matrix, and `influence()` the list that it gives for a
#'   `glm()` fit.
#' @examples
#' fit <- qglm(dist ~ log(speed), quasipoisson, cars)
#' head(cbind(hatvalues(fit), rstandard(fit), cooks.distance(fit)))
#' @export
influence.qglm <- function(model, do.coef = TRUE, ...) {
  chunk <- fit_chunk(model, separated = FALSE)
  hat <- leverages(model, chunk)
  deviance <- deviance_residuals(model)
  by_pearson <- has_pearson_influence()
  residuals <- if (by_pearson) {
    bare(model$residuals * sqrt(model$weights))
  } else {
    deviance
  }
  deleted <- replace(residuals / (1 - hat), hat == 1, 0)
  total <- sum(residuals^2)
  variances <- (total - residuals * deleted) / (model$df.residual - 1)
  sigma <- sqrt(replace(variances, variances < 0, NaN))
  report <- row_reporter(model)
  c(
    list(hat = report(hat, 0)),
    if (check_flag(do.coef, "do.coef")) {
      list(coefficients = report(coefficient_changes(model, chunk, deleted), 0))
    },
    list(sigma = report(sigma, sqrt(total / model$df.residual))),
    if (by_pearson) list(wt.res = report(residuals, NA)),
    list(
      dev.res = report(deviance, NA),
      pear.res = report(bare(pearson_residuals(model)), NA)
    )[if (by_pearson) 2:1 else 1:2]
  )
}

#' @rdname influence.qglm
#' @export
hatvalues.qglm <- function(model, ...) {
  hat <- leverages(model, fit_chunk(model, separated = FALSE))
  row_reporter(model)(hat, 0)
}

#' @rdname influence.qglm
#' @export
cooks.distance.qglm <- function(
  model,
  infl = influence(model, do.coef = FALSE),
  ...
) {
  # The rank counts coefficients that diverge.
  model$rank <- sum(!model$core$basis$aliased)
  utils::getS3method("cooks.distance", "glm")(model, infl, ...)
}

#' @rdname influence.qglm
#' @export
dfbeta.qglm <- function(model, infl = influence(model), ...) infl$coefficients

#' @rdname influence.qglm
#' @export
dfbetas.qglm <- function(model, infl = influence(model), ...) {
  errors <- sqrt(diag(vcov(model, complete = FALSE, dispersion = 1)))
  known <- fixed_dispersion(model$family)
  if (has_pearson_influence() && !is.na(known)) {
    infl$sigma[] <- sqrt(known)
  }
  infl$coefficients / outer(infl$sigma, errors)
}

has_pearson_influence <- function() getRversion() >= "4.6.0"

# A value for every stored row.
leverages <- function(fit, chunk) {
  chunk$working <- bare(fit$weights)
  hat <- row_leverage(chunk, fit$core, in_use(chunk, "working"))
  hat[hat > full_leverage] <- 1
  spread_rows(chunk, hat)
}

#' The one-step change in the coefficients when each row is left out
#'
#' @param deleted Doubles: each residual over one minus its leverage.
#' @noRd
coefficient_changes <- function(fit, chunk, deleted) {
  basis <- fit$core$basis
  per_coordinate <- t(core_to_coefficients(
    basis,
    inverse_information(fit$core)
  ))
  chunk <- with_rows(chunk, NULL)
  changes <- core_multiply(chunk, basis, per_coordinate, runtime()) *
    (sqrt(bare(fit$weights)) * deleted)
  changes[, !is.finite(fit$coefficients)] <- NA
  colnames(changes) <- names(fit$coefficients)
  if (any(fit$aliased)) changes[, !fit$aliased, drop = FALSE] else changes
}

#' Name rows, drop those of zero weight, and restore those `na.exclude` took
#'
#' @return A function of `x`, a vector or matrix with a value or a row per
#'   stored row, and of the `filler` for restored rows.
#' @noRd
row_reporter <- function(fit) {
  weights <- bare(fit$prior.weights)
  rows <- setNames(seq_along(weights), names(fit$fitted.values))
  rows <- restore_rows(fit, rows)
  if (fit$survey$rows < length(weights)) {
    rows <- rows[!weights[rows] %in% 0]
  }
  restored <- which(is.na(bare(rows)))
  moved <- length(restored) > 0L || length(rows) != length(weights)
  function(x, filler) {
    if (moved) {
      x <- take_rows(x, rows)
    }
    if (is.matrix(x)) {
      x[restored, ] <- filler
      rownames(x) <- names(rows)
    } else {
      x[restored] <- filler
      names(x) <- names(rows)
    }
    x
  }
}

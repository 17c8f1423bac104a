#' Leverage and influence
#'
#' The diagnostics of [influence.measures()], without the QR decomposition that
#' `glm()` keeps. [rstandard()] and [rstudent()] work
#' through these methods.
#'
#' As for a `glm()` fit, rows of zero weight are left out. Separated rows have
#' no leverage and no influence, and coefficients that diverge have `NA`
#' changes.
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
  hat <- leverages(model)
  residuals <- setNames(deviance_residuals(model), names(hat))
  deleted <- replace(residuals / (1 - hat), hat == 1, 0)
  total <- sum(residuals^2)
  sigma <- suppressWarnings(sqrt(
    (total - residuals * deleted) / (model$df.residual - 1)
  ))
  c(
    list(hat = counted_only(model, hat, 0)),
    if (check_flag(do.coef, "do.coef")) {
      changes <- coefficient_changes(model, deleted)
      list(coefficients = counted_only(model, changes, 0))
    },
    list(
      sigma = counted_only(model, sigma, sqrt(total / model$df.residual)),
      dev.res = counted_only(model, residuals, NA),
      pear.res = counted_only(model, pearson_residuals(model), NA)
    )
  )
}

#' @rdname influence.qglm
#' @export
hatvalues.qglm <- function(model, ...) counted_only(model, leverages(model), 0)

#' @rdname influence.qglm
#' @export
cooks.distance.qglm <- function(
  model,
  infl = influence(model, do.coef = FALSE),
  ...
) {
  # The rank counts coefficients that diverge.
  model$rank <- sum(!model$core$basis$aliased)
  getS3method("cooks.distance", "glm")(model, infl, ...)
}

#' @rdname influence.qglm
#' @export
dfbeta.qglm <- function(model, infl = influence(model), ...) infl$coefficients

#' @rdname influence.qglm
#' @export
dfbetas.qglm <- function(model, infl = influence(model), ...) {
  errors <- sqrt(diag(vcov(model, complete = FALSE, dispersion = 1)))
  infl$coefficients / outer(infl$sigma, errors)
}

# A value for every stored row.
leverages <- function(fit) {
  chunk <- fit_chunk(fit, separated = FALSE)
  chunk$working <- as.double(fit$weights)
  hat <- row_leverage(chunk, fit$core, in_use(chunk, "working"))
  hat[hat > full_leverage] <- 1
  if (!is.null(chunk$rows)) {
    hat <- replace(numeric(chunk$n), chunk$rows, hat)
  }
  setNames(hat, chunk$row_names)
}

#' The one-step change in the coefficients when each row is left out
#'
#' @param deleted Doubles: each residual over one minus its leverage.
#' @noRd
coefficient_changes <- function(fit, deleted) {
  basis <- fit$core$basis
  per_coordinate <- t(core_to_coefficients(
    basis,
    inverse_information(fit$core)
  ))
  chunk <- with_rows(fit_chunk(fit), NULL)
  changes <- core_multiply(chunk, basis, per_coordinate, runtime()) *
    (sqrt(fit$weights) * deleted)
  changes[, !is.finite(fit$coefficients)] <- NA
  dimnames(changes) <- list(chunk$row_names, names(fit$coefficients))
  changes[, !fit$aliased, drop = FALSE]
}

#' Drop rows of zero weight, and restore those that `na.exclude` took
#'
#' @param x Vector or matrix, with a value or a row per stored row.
#' @param filler The value for restored rows.
#' @noRd
counted_only <- function(fit, x, filler) {
  if (fit$survey$rows == NROW(x) && !inherits(fit$na.action, "exclude")) {
    return(x)
  }
  weights <- naresid(fit$na.action, fit$prior.weights)
  x <- naresid(fit$na.action, x)
  x[rep_len(is.na(weights), length(x))] <- filler
  take_rows(x, is.na(weights) | weights > 0)
}

#' Fit a quasi-likelihood model to a matrix
#'
#' The matrix interface to [qglm()], and a drop-in for [glm.fit()]:
#' `glm(..., method = qglm_fit)` gives a `"qglm"` fit. It reads `x` where it
#' lies, and never copies a dense one.
#'
#' With an offset, `glm()` finds the null deviance by a second fit, which
#' estimates a family's unknown parameter afresh. Use [qglm()] for such
#' families.
#'
#' @inheritParams qglm
#' @param x The design, with a column of ones if an intercept is wanted: a
#'   numeric, integer or logical matrix, or a sparse matrix from the Matrix
#'   package.
#' @param y The response, in any form that [qglm()] takes.
#' @param control A list, as for [qglm()]. It may also hold `penalty` and
#'   `delta`, which is how `glm()` passes them on.
#' @param intercept Logical: whether the null model has an intercept.
#' @return The list that [glm.fit()] returns, with class `"qglm"`, so that
#'   [summary()], [vcov()] and [predict()] work on it. It refers to `x`, from
#'   which `$` computes the elements `qr`, `R` and `effects` on demand.
#' @examples
#' x <- cbind(intercept = 1, speed = cars$speed)
#' fit <- qglm_fit(x, cars$dist, family = quasipoisson())
#' coef(summary(fit))
#'
#' glm(dist ~ speed, quasipoisson, cars, method = qglm_fit)
#' @export
qglm_fit <- function(
  x,
  y,
  weights = NULL,
  start = NULL,
  etastart = NULL,
  mustart = NULL,
  offset = NULL,
  family = gaussian(),
  control = list(),
  intercept = TRUE,
  singular.ok = TRUE,
  penalty = c("none", "jeffreys"),
  delta = 0.5
) {
  if (!is.list(family)) {
    family <- as_family(family, parent.frame())
  }
  engine <- family_engine(family)
  settings <- default_settings
  if (!missing(control) || !missing(penalty)) {
    settings <- matrix_settings(control, penalty, delta)
  }
  if (!missing(intercept)) {
    check_flag(intercept, "intercept")
  }
  if (!missing(singular.ok)) {
    check_flag(singular.ok, "singular.ok")
  }
  design <- matrix_chunk(x)
  row_names <- if (is.matrix(y)) rownames(y) else names(y)
  given <- list(
    y = y,
    weights = weights,
    offset = offset,
    etastart = etastart,
    mustart = mustart
  )
  chunk <- add_response(design, engine, given, row_names)
  fit <- fit_estimating(chunk, engine, settings, start, intercept)
  announce_fit(fit, singular.ok)
  if (!is.null(row_names)) {
    fit <- name_fit_rows(fit, row_names)
  }
  if (!is.null(offset)) {
    design$offset <- chunk$offset
  }
  # glm() hands over a model matrix, and tests of terms need its `assign`.
  fit$assign <- design$assign <- attr(x, "assign")
  fit$design <- design
  class(fit) <- "qglm"
  fit
}

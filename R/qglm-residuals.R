#' Residuals of a quasi-likelihood fit
#'
#' Rows of zero weight have Pearson and deviance residuals of 0, as do separated
#' rows.
#'
#' @param object A [qglm()] fit.
#' @param type String: `"deviance"`, `"pearson"`, `"working"`, `"response"` or
#'   `"partial"`, as for [residuals.glm()].
#' @param ... Not used.
#' @return A vector with a value per row; a matrix for partial residuals.
#' @seealso [influence.qglm()] for leverage and standardised residuals.
#' @examples
#' fit <- qglm(breaks ~ wool + tension, quasipoisson, warpbreaks)
#' head(residuals(fit, "pearson"))
#' @export
residuals.qglm <- function(
  object,
  type = c("deviance", "pearson", "working", "response", "partial"),
  ...
) {
  need_rows(object)
  type <- check_choice(
    type,
    "type",
    c("deviance", "pearson", "working", "response", "partial")
  )
  residuals <- switch(
    type,
    deviance = deviance_residuals(object),
    pearson = pearson_residuals(object),
    response = fit_response(object) - object$fitted.values,
    object$residuals
  )
  names(residuals) <- names(object$fitted.values)
  residuals <- restore_rows(object, residuals)
  if (type == "partial") {
    residuals + predict(object, type = "terms")
  } else {
    residuals
  }
}

pearson_residuals <- function(fit) {
  weights <- bare(fit$weights)
  size <- sqrt(weights) * abs(fit$residuals)
  size[weights == 0] <- 0
  size * sign(fit_response(fit) - fit$fitted.values)
}

# The fit's own predictor serves as the design, so no model frame is needed.
predictor_chunk <- function(fit) {
  eta <- bare(fit$linear.predictors)
  chunk <- matrix_chunk(eta)
  chunk$y <- fit_response(fit)
  chunk$weights <- bare(fit$prior.weights)
  if (fit$survey$rows < chunk$n || !is.null(fit$separation)) {
    chunk$rows <- which(chunk$weights > 0 & is.finite(eta))
  }
  chunk
}

deviance_residuals <- function(fit) {
  chunk <- predictor_chunk(fit)
  core <- list(basis = one_column_basis, coordinates = 1)
  values <- fitted_rows(chunk, fit_engine(fit), core, only_deviances)
  size <- spread_rows(chunk, sqrt(pmax.int(values$unit_deviance, 0)))
  size * (1 - 2 * (size > 0 & chunk$y < bare(fit$fitted.values)))
}

#' Predictions and residuals from a GEE fit
#'
#' Predictions are population means. An interval is computed on the link scale,
#' with the degrees of freedom of its own row. Past 200 distinct rows, all take
#' the smallest degrees of freedom of any coefficient instead.
#'
#' @param object A [qgee()] fit.
#' @param newdata A data frame; `NULL` means the rows of the fit. It needs no
#'   `id` or `waves`.
#' @param type String: `"link"` or `"response"` for predictions; `"pearson"`,
#'   `"response"` or `"working"` for residuals.
#' @param se.fit Logical: whether to give standard errors.
#' @param interval String: `"none"` or `"confidence"`.
#' @param level Number: the confidence level.
#' @param na.action A function for missing values in `newdata`. The default
#'   predicts `NA`.
#' @param ... Not used.
#' @return A vector in the order of the data, or with an `interval` a matrix of
#'   `fit`, `lwr` and `upr`. With `se.fit`, a list of that `fit` and `se.fit`.
#' @examples
#' fit <- qgee(outcome ~ treat, binomial, respiratory_trial, id = id)
#' predict(fit, data.frame(treat = c("P", "A")), "response",
#'   interval = "confidence"
#' )
#' head(residuals(fit))
#' @export
predict.qgee <- function(
  object,
  newdata = NULL,
  type = c("link", "response"),
  se.fit = FALSE,
  interval = c("none", "confidence"),
  level = 0.95,
  na.action = na.pass,
  ...
) {
  type <- check_choice(type, "type", c("link", "response"))
  interval <- check_choice(interval, "interval", c("none", "confidence"))
  refuse_covariance(...names(), instead = "`vcov` in qgee() or update()")
  with_errors <- check_flag(se.fit, "se.fit") || interval != "none"
  if (is.null(newdata) && !with_errors) {
    return(stored_prediction(object, type))
  }
  rows <- gee_prediction_chunk(object, newdata, na.action)
  eta <- linear_predictor(rows, object$core)
  rows$eta <- replace(eta, is.nan(eta), NA)
  result <- predict_means(
    object,
    rows,
    if (with_errors) object$inference$covariance,
    type == "response",
    if (interval == "confidence") check_level(level),
    gee_prediction_df(object, rows)
  )
  result <- lapply(result, napredict, omit = rows$na.action)
  if (se.fit) result else result$fit
}

gee_prediction_chunk <- function(fit, newdata, na.action) {
  if (!is.null(newdata)) {
    chunk <- new_data_chunk(fit, newdata, na.action)
    warn_inestimable(fit, chunk)
    return(chunk)
  }
  chunk <- design_chunk(fit$terms, model.frame(fit), fit$contrasts)
  chunk[c("offset", "row_names", "na.action")] <- list(
    fit[["offset"]],
    names(fit$y),
    fit$na.action
  )
  chunk
}

gee_prediction_df <- function(fit, chunk) {
  basis <- fit$core$basis
  direction <- sin(seq_along(basis$scale)) * !basis$aliased
  key <- drop(core_multiply(chunk, basis, direction, runtime()))
  distinct <- which(!duplicated(key) & is.finite(key))
  if (length(distinct) > 200L) {
    return(least_gee_df(fit))
  }
  contrasts <- t(dense_design(with_rows(chunk, distinct), basis))
  gee_contrast_df(fit, contrasts)[match(key, key[distinct])]
}

#' @rdname predict.qgee
#' @export
fitted.qgee <- function(object, ...) {
  need_rows(object)
  napredict(object$na.action, object$fitted.values)
}

#' @rdname predict.qgee
#' @export
residuals.qgee <- function(
  object,
  type = c("pearson", "response", "working"),
  ...
) {
  need_rows(object)
  residuals <- switch(
    check_choice(type, "type", c("pearson", "response", "working")),
    pearson = pearson_residuals(object),
    response = object$y - object$fitted.values,
    working = object$residuals
  )
  naresid(object$na.action, residuals)
}

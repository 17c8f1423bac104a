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
    check_rows_kept(object)
    stored <- if (type == "link") "linear.predictors" else "fitted.values"
    return(napredict(object$na.action, object[[stored]]))
  }
  chunk <- gee_prediction_chunk(object, newdata, na.action)
  eta <- linear_predictor(chunk, object$core)
  eta[is.nan(eta)] <- NA
  transform <- function(eta) {
    if (type == "link") {
      return(list(mu = eta, slope = 1))
    }
    link_values(fit_engine(object), eta)
  }
  centre <- transform(eta)
  restore <- function(x) {
    napredict(chunk$na.action, setNames(x, chunk$row_names))
  }
  fit <- restore(centre$mu)
  if (!with_errors) {
    return(fit)
  }
  covariance <- object$inference$covariance
  error <- prediction_errors(chunk, object$core$basis, covariance)
  error[is.na(eta)] <- NA
  if (interval == "confidence") {
    bounds <- t_interval(eta, error, gee_prediction_df(object, chunk), level)
    ends <- lapply(1:2, function(k) restore(transform(bounds[, k])$mu))
    fit <- cbind(fit, lwr = do.call(pmin, ends), upr = do.call(pmax, ends))
  }
  if (se.fit) {
    list(fit = fit, se.fit = restore(error * abs(centre$slope)))
  } else {
    fit
  }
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
  check_rows_kept(object)
  napredict(object$na.action, object$fitted.values)
}

#' @rdname predict.qgee
#' @export
residuals.qgee <- function(
  object,
  type = c("pearson", "response", "working"),
  ...
) {
  check_rows_kept(object)
  residuals <- switch(
    check_choice(type, "type", c("pearson", "response", "working")),
    pearson = pearson_residuals(object),
    response = object$y - object$fitted.values,
    working = object$residuals
  )
  naresid(object$na.action, residuals)
}

#' Plot a GEE fit
#'
#' `"residuals"` shows Pearson residuals against fitted means. A line joins the
#' mean residuals of groups of similar fitted values, and should stay near zero.
#' `"coefficients"` shows the estimates with their confidence intervals.
#'
#' @param x A [qgee()] fit.
#' @param which String: `"residuals"` or `"coefficients"`.
#' @param level Number: the confidence level.
#' @param ... Graphical parameters for [plot()].
#' @return `x`, invisibly.
#' @examples
#' fit <- qgee(outcome ~ treat + baseline + age, binomial, respiratory_trial,
#'   id = id, corstr = "exchangeable"
#' )
#' plot(fit)
#' plot(fit, "coefficients")
#' @export
plot.qgee <- function(
  x,
  which = c("residuals", "coefficients"),
  level = 0.95,
  ...
) {
  which <- check_choice(which, "which", c("residuals", "coefficients"))
  if (which == "residuals") {
    plot_gee_residuals(x, list(...))
  } else {
    plot_gee_coefficients(x, level, list(...))
  }
  invisible(x)
}

plot_gee_residuals <- function(fit, given) {
  check_rows_kept(fit)
  used <- fit$prior.weights > 0
  mu <- fit$fitted.values[used]
  residual <- pearson_residuals(fit)[used]
  defaults <- list(
    xlab = "Fitted mean",
    ylab = "Pearson residual",
    col = "grey55",
    pch = 20
  )
  do.call(
    plot,
    c(list(quote(mu), quote(residual)), utils::modifyList(defaults, given))
  )
  graphics::abline(h = 0, lty = 3)
  groups <- min(20, max(2, length(mu) %/% 30))
  group <- ceiling(rank(signif(mu, 10L)) * groups / length(mu))
  graphics::lines(
    tapply(mu, group, mean),
    tapply(residual, group, mean),
    type = "o",
    pch = 19,
    lwd = 2,
    col = "firebrick"
  )
}

plot_gee_coefficients <- function(fit, level, given) {
  estimate <- fit$coefficients[!fit$aliased]
  bounds <- confint(fit, level = level)[!fit$aliased, , drop = FALSE]
  places <- rev(seq_along(estimate))
  margins <- graphics::par("mai")
  margins[2L] <- max(graphics::strwidth(names(estimate), "inches")) + 0.4
  old <- graphics::par(mai = margins)
  on.exit(graphics::par(old))
  defaults <- list(
    xlim = range(bounds, estimate, 0, na.rm = TRUE),
    ylim = c(0.5, length(places) + 0.5),
    yaxt = "n",
    xlab = paste0("Estimate and ", 100 * level, "% interval"),
    ylab = "",
    pch = 19
  )
  do.call(plot, c(list(estimate, places), utils::modifyList(defaults, given)))
  graphics::axis(2, places, names(estimate), las = 1)
  graphics::abline(v = 0, lty = 3)
  graphics::segments(bounds[, 1L], places, bounds[, 2L], places)
}

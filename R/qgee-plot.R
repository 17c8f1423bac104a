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
  need_rows(fit)
  used <- fit$prior.weights > 0
  mu <- fit$fitted.values[used]
  residual <- pearson_residuals(fit)[used]
  defaults <- list(
    xlab = "Fitted mean",
    ylab = "Pearson residual",
    col = "grey55",
    pch = 20
  )
  plot_with(mu, residual, defaults, given)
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
  plot_with(estimate, places, defaults, given)
  graphics::axis(2, places, names(estimate), las = 1)
  graphics::abline(v = 0, lty = 3)
  graphics::segments(bounds[, 1L], places, bounds[, 2L], places)
}

#' Plot a fit's residuals and variance
#'
#' `"residuals"` shows standardised Pearson residuals against fitted means, with
#' a line through the means of groups of them. A bend suggests a wrong model for
#' the mean, and a funnel a wrong variance. `"variance"` shows
#' [check_variance()]: its points should stay within the band.
#'
#' Residuals that would hide behind another are not drawn, which keeps the plot
#' of a large fit quick.
#'
#' @inheritParams check_variance
#' @param x A [qglm()] fit, or the value of [check_variance()] or
#'   [compare_variance()].
#' @param which Character: the panels, drawn side by side. Numbers choose those
#'   of [plot.lm()] instead.
#' @param ... Graphical parameters for [plot()].
#' @return `x`, invisibly.
#' @examples
#' fit <- qglm(proportion ~ site + variety, quasibinomial, leaf_blotch)
#' plot(fit)
#' plot(compare_variance(fit))
#' @export
plot.qglm <- function(x, which = c("residuals", "variance"), bins = 5, ...) {
  if (is.numeric(which)) {
    NextMethod()
    return(invisible(x))
  }
  which <- vapply(which, check_choice, "", "which", c("residuals", "variance"))
  check <- check_variance(x, bins)
  in_panels(which, function(panel) {
    if (panel == "variance") {
      plot(check, ...)
    } else {
      plot_standardised(standardised_rows(x, fit_chunk(x)), list(...))
    }
  })
  invisible(x)
}

#' @rdname plot.qglm
#' @export
plot.variance_check <- function(x, ...) {
  defaults <- list(
    xlab = "Fitted mean",
    ylab = "Mean squared residual",
    ylim = range(0, x$ratio, x$upper, na.rm = TRUE),
    log = mean_axis(x$fitted),
    type = "n"
  )
  plot_with(x$fitted, x$ratio, defaults, list(...))
  graphics::polygon(
    c(x$fitted, rev(x$fitted)),
    c(x$lower, rev(x$upper)),
    col = "grey88",
    border = NA
  )
  graphics::abline(h = 1, lty = 3)
  outside <- band_side(x) != 0
  graphics::lines(x$fitted, x$ratio)
  graphics::points(
    x$fitted,
    x$ratio,
    pch = ifelse(outside, 17, 19),
    col = ifelse(outside, "firebrick", "black")
  )
  invisible(x)
}

#' @rdname plot.qglm
#' @export
plot.variance_comparison <- function(x, ...) {
  checks <- attr(x, "checks")[x$variance]
  if (any(vapply(checks, is.null, NA))) {
    abort_needs_rows()
  }
  top <- max(unlist(lapply(checks, `[`, c("ratio", "upper"))), na.rm = TRUE)
  in_panels(seq_along(checks), function(i) {
    title <- paste0(x$variance[i], "\ndelta = ", round(x$delta[i], 1L))
    defaults <- list(main = title, cex.main = 1, ylim = c(0, top))
    do.call(plot, c(unname(checks[i]), utils::modifyList(defaults, list(...))))
  })
  invisible(x)
}

mean_axis <- function(means) {
  if (min(means) > 0 && max(means) > 20 * min(means)) "x" else ""
}

# All but one point in each cell of a grid finer than the plotting symbol.
is_hidden <- function(x, y) {
  cell <- function(v) findInterval(v, seq(min(v), max(v), length.out = 300L))
  length(x) > 5000L & duplicated(cell(x) * 1000L + cell(y))
}

plot_standardised <- function(rows, given) {
  n <- length(rows$residual)
  defaults <- list(
    xlab = "Fitted mean",
    ylab = "Standardised Pearson residual",
    log = mean_axis(rows$fitted),
    col = "grey55",
    pch = 20
  )
  across <- if (defaults$log == "x") log(rows$fitted) else rows$fitted
  zoomed <- any(c("xlim", "ylim", "log") %in% names(given))
  shown <- zoomed | !is_hidden(across, rows$residual)
  plot_with(rows$fitted[shown], rows$residual[shown], defaults, given)
  graphics::abline(h = 0, lty = 3)
  bin <- equal_bins(rows$fitted, min(20, max(4, n %/% 30)))
  graphics::lines(
    bin_means(rows$fitted, bin),
    bin_means(rows$residual, bin),
    lwd = 2,
    col = "firebrick"
  )
}

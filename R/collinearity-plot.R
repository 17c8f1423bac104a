#' Plot a collinearity test
#'
#' The first panel is a Q-Q plot of the distinct candidates' p-values, with a
#' pointwise 95% band for independent ones. The second shows each candidate
#' against the threshold, and names the best of those that pass it. Its scale is
#' the p-value under the saddlepoint calibration, and otherwise \eqn{n R^2}.
#'
#' @param x The result of [collinearity_test()].
#' @param which 1, 2 or both: the panels to draw.
#' @param alpha Number: the family-wise level of the threshold.
#' @param ... Graphical parameters for [plot.default()], such as `main`.
#' @return `x`, invisibly.
#' @examples
#' plot(collinearity_test(mpg ~ wt, ~ .^2, mtcars))
#' @export
plot.collinearity_test <- function(x, which = 1:2, alpha = 0.05, ...) {
  check_level(alpha, "alpha")
  if (!is.numeric(which) || length(which) == 0L || !all(which %in% 1:2)) {
    abort("bad_argument", "`which` must be 1, 2 or both.")
  }
  if (all(1:2 %in% which)) {
    old <- graphics::par(mfrow = c(1L, 2L), mgp = c(2.5, 0.8, 0))
    on.exit(graphics::par(old))
  }
  # A cosine of 1 has a p-value of 0, which is drawn just above the others.
  heights <- -candidate_log_p(x) / log(10)
  heights <- pmin(heights, 1.1 * max(10, heights[is.finite(heights)]))
  if (1L %in% which) {
    plot_candidate_quantiles(heights[x$scan$distinct], list(...))
  }
  if (2L %in% which) {
    plot_candidate_threshold(x, heights, alpha, list(...))
  }
  invisible(x)
}

plot_candidate_quantiles <- function(heights, given) {
  count <- length(heights)
  # Ranks thin out where their points would lie on one another.
  ranks <- unique(round(count^seq(0, 1, length.out = 5000L)))
  expected <- -log10(ranks / (count + 1))
  band <- function(p) -log10(qbeta(p, ranks, count + 1 - ranks))
  upper <- band(0.025)
  open_panel(
    list(
      x = c(0, expected[1L]),
      y = c(0, max(heights, upper)),
      xlab = expression("Expected" ~ -log[10](italic(p))),
      ylab = expression("Observed" ~ -log[10](italic(p)))
    ),
    given
  )
  graphics::polygon(
    c(expected, rev(expected)),
    c(upper, rev(band(0.975))),
    col = "grey90",
    border = NA
  )
  graphics::abline(0, 1, col = "grey50")
  graphics::points(
    expected,
    sort(heights, TRUE)[ranks],
    pch = 20,
    col = given[["col"]] %||% "grey25"
  )
}

plot_candidate_threshold <- function(test, heights, alpha, given) {
  if (test$calibration == "saddlepoint") {
    line <- log10(test$parameter / alpha)
    label <- expression(-log[10](italic(p)))
  } else {
    heights <- test$n * test$scan$cosine^2
    line <- critical_statistic(test, alpha)
    label <- expression(italic(n) * italic(R)^2)
  }
  top <- max(heights, line[is.finite(line)], na.rm = TRUE)
  open_panel(
    list(
      x = c(1, length(heights)),
      y = c(0, 1.08 * top),
      xlab = "Candidate",
      ylab = label
    ),
    given
  )
  colours <- c(given[["col"]][1L] %||% "grey45", "firebrick")
  graphics::points(heights, pch = 20, col = colours[1L + (heights > line)])
  graphics::abline(h = line, lty = 2, col = "grey35")
  best <- leading_candidates(test, 3L)
  for (k in best[heights[best] > line]) {
    # Names point inward, but the second avoids the others: it points outward
    # if there is room, and otherwise hangs below.
    across <- k / length(heights)
    side <- if (across > 0.5) 2L else 4L
    if (match(k, best) == 2L) {
      side <- if (abs(across - 0.5) < 0.35) 6L - side else 1L
    }
    graphics::text(
      k,
      heights[k],
      candidate_names(test$scan$names, k),
      pos = side,
      cex = 0.75,
      xpd = NA
    )
  }
}

#' Methods for collinearity tests
#'
#' Print, summarise and tabulate the result of [collinearity_test()].
#'
#' @param x,object An object of class `collinearity_test`.
#' @param digits Whole number: significant digits to print.
#' @param rows Whole number: how many of the leading candidates to keep.
#' @param alpha Number: the level at which candidates are counted as
#'   significant.
#' @param row.names,optional,... Unused.
#' @return `as.data.frame()` and `tidy()` give a row for each candidate, in the
#'   order given:
#'
#'   * `term`: its name, or `V` and its number;
#'   * `cosine`: its \eqn{R};
#'   * `statistic`: Rao's signed score statistic. It is divided by the root of
#'     the Pearson dispersion unless the family fixes the dispersion;
#'   * `p.value` and `log.p.value`: for this candidate alone. They come from the
#'     t test under `"beta"` and `"gaussian"`, from \eqn{\chi^2_1} under
#'     `"chisq"` and `"asymptotic"`, and otherwise from the saddlepoint;
#'   * `p.adjusted`: adjusted for the search over all candidates. After
#'     importance sampling, all but the smallest are Bonferroni bounds.
#'
#'   `glance()` gives one row for the whole test. `summary()` gives a list of
#'   the `test`, its `leading` candidates, and the `counts` of candidates that
#'   were given, untestable, duplicated and significant.
#' @seealso [plot.collinearity_test()]
#' @examples
#' test <- collinearity_test(mpg ~ wt, ~., mtcars)
#' summary(test)
#' as.data.frame(test)
#' glance(test)
#' @name collinearity-methods
NULL

#' @rdname collinearity-methods
#' @export
as.data.frame.collinearity_test <- function(
  x,
  row.names = NULL,
  optional = FALSE,
  ...
) {
  table <- candidate_table(x, seq_along(x$scan$cosine))
  table[names(table) != "log.p.adjusted"]
}

#' @rdname collinearity-methods
#' @export
tidy.collinearity_test <- function(x, ...) as.data.frame.collinearity_test(x)

#' @rdname collinearity-methods
#' @export
glance.collinearity_test <- function(x, ...) {
  list2DF(list(
    statistic = x$statistic[[1L]],
    p.value = x$p.value,
    log.p.value = x$log.p.value,
    candidates = x$parameter[[1L]],
    nobs = x$n,
    calibration = x$calibration,
    relative.error = x$monte_carlo$relative_error %||% NA_real_
  ))
}

#' @rdname collinearity-methods
#' @export
print.collinearity_test <- function(x, digits = 4L, ...) {
  print_collinearity_heading(x, digits)
  print_candidates(x$leading, digits)
  invisible(x)
}

print_collinearity_heading <- function(x, digits) {
  check_number(digits, "digits", 1, 22, whole = TRUE)
  sampled <- x$monte_carlo
  cat(
    "\n\t",
    x$method,
    "\n\ndata:  ",
    x$data.name,
    "\n",
    names(x$statistic),
    " = ",
    format(x$statistic[[1L]], digits = digits),
    ", candidates = ",
    x$parameter,
    ", n = ",
    x$n,
    ", p-value = ",
    format_from_log(x$log.p.value, digits),
    "\nalternative hypothesis: ",
    x$alternative,
    "\n",
    if (!is.null(sampled)) {
      c(
        "Monte Carlo error: ",
        format(100 * sampled$relative_error, digits = 2L),
        "% of the p-value, from ",
        count_of(sampled$draws, "draw"),
        if (is.null(sampled$maxima)) " by importance sampling",
        if (sampled$stopped) " (stopped early)",
        "\n"
      )
    },
    if (x$separated > 0) {
      c(
        "Left out: ",
        count_of(x$separated, "row"),
        " that the null separates\n"
      )
    },
    sep = ""
  )
}

print_candidates <- function(table, digits) {
  table$p.value <- format_from_log(table$log.p.value, digits)
  table$p.adjusted <- format_from_log(table$log.p.adjusted, digits)
  cat("\nLeading candidates:\n")
  shown <- c("term", "cosine", "statistic", "p.value", "p.adjusted")
  print(table[shown], digits = digits, row.names = FALSE)
}

#' @rdname collinearity-methods
#' @export
summary.collinearity_test <- function(object, rows = 10L, alpha = 0.05, ...) {
  check_number(rows, "rows", 1, .Machine$integer.max, whole = TRUE)
  check_number(alpha, "alpha", 0, 1, open = TRUE)
  scan <- object$scan
  log_p <- candidate_log_p(object, scan$distinct)
  counts <- c(
    given = length(scan$cosine),
    untestable = sum(is.na(scan$cosine)),
    duplicated = sum(!is.na(scan$cosine)) - length(scan$distinct),
    significant = sum(
      adjusted_log_p(object, scan$distinct, log_p) <= log(alpha)
    )
  )
  leading <- candidate_table(object, leading_candidates(object, rows))
  structure(
    list(test = object, leading = leading, counts = counts, alpha = alpha),
    class = "summary.collinearity_test"
  )
}

#' @export
print.summary.collinearity_test <- function(x, digits = 4L, ...) {
  print_collinearity_heading(x$test, digits)
  cat(
    "Null model: ",
    x$test$family,
    ", ",
    count_of(x$test$n - x$test$df, "column"),
    "\nCandidates: ",
    toString(paste(x$counts, names(x$counts))),
    " at ",
    x$alpha,
    "\n",
    sep = ""
  )
  print_candidates(x$leading, digits)
  invisible(x)
}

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
  check_number(alpha, "alpha", 0, 1, open = TRUE)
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

open_panel <- function(defaults, given) {
  arguments <- utils::modifyList(c(defaults, type = "n", las = 1), given)
  do.call(graphics::plot.default, arguments, quote = TRUE)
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

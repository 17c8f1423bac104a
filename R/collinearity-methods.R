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
    "\n\t", x$method, "\n\ndata:  ", x$data.name, "\n", names(x$statistic),
    " = ", format(x$statistic[[1L]], digits = digits), ", candidates = ",
    x$parameter, ", n = ", x$n, ", p-value = ",
    format_from_log(x$log.p.value, digits), "\nalternative hypothesis: ",
    x$alternative, "\n",
    if (!is.null(sampled)) {
      paste0(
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
      paste(
        "Left out:",
        count_of(x$separated, "row"),
        "that the null separates\n"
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
  check_level(alpha, "alpha")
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
    "Null model: ", x$test$family, ", ",
    count_of(x$test$n - x$test$df, "column"), "\nCandidates: ",
    toString(paste(x$counts, names(x$counts))), " at ", x$alpha, "\n",
    sep = ""
  )
  print_candidates(x$leading, digits)
  invisible(x)
}

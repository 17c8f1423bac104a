#' Methods for harmonic mean p-values
#'
#' Print, summarise and tabulate the results of [hmp_test()], [hmp_windows()]
#' and [hmp_search()].
#'
#' @param x,object An object of class `hmp_test`.
#' @param digits Whole number: significant digits to print.
#' @param rows Whole number or `Inf`: the most sets, or tests, to print.
#' @param alpha Number: the level at which sets are counted as significant.
#'   `NULL` means that of the search, or else 0.05.
#' @param row.names,optional,... Unused.
#' @return `as.data.frame()` and `tidy()` give a data frame with a row for each
#'   group, window or set found, or else one row for all of `p`. `glance()`
#'   always gives that one row. The columns are:
#'
#'   * `group`, and any others that identify the set;
#'   * `n`: the number of p-values in the set;
#'   * `weight`: its share of the family's weight;
#'   * `hmp`: its harmonic mean p-value;
#'   * `p.value` and `log.p.value`, which stays right when `p.value` underflows;
#'   * `p.worst_case`: the p-value that is valid under any dependence.
#'
#'   `summary()` gives a list of the `test`; `alpha`; `calibrations`, the log
#'   p-value of all of `p` under each calibration and by Bonferroni's rule; and
#'   `leaders`, the tests with the largest shares of the sum of `weight / p`.
#' @seealso [plot.hmp_test()]
#' @examples
#' p <- c(a = 0.004, b = 0.009, c = 0.2, d = 0.6, e = 0.03, f = 0.8)
#' test <- hmp_test(p, groups = c(1, 1, 1, 2, 2, 2))
#' summary(test)
#' as.data.frame(test)
#' glance(test)
#' @name hmp-methods
NULL

#' @rdname hmp-methods
#' @export
as.data.frame.hmp_test <- function(x, row.names = NULL, optional = FALSE, ...) {
  if (is.null(x$sets)) glance.hmp_test(x) else without_spare_logs(x$sets)
}

#' @rdname hmp-methods
#' @export
tidy.hmp_test <- function(x, ...) as.data.frame.hmp_test(x)

#' @rdname hmp-methods
#' @export
glance.hmp_test <- function(x, ...) {
  total <- x$tests$total
  without_spare_logs(list2DF(c(
    list(group = "(all)", n = total$n, weight = total$weight / x$family$weight),
    x$whole
  )))
}

# These two logarithms are kept for printing alone.
without_spare_logs <- function(sets) {
  sets[setdiff(names(sets), c("log.hmp", "log.p.worst_case"))]
}

#' @rdname hmp-methods
#' @export
print.hmp_test <- function(x, digits = 4L, rows = 10L, alpha = NULL, ...) {
  check_number(digits, "digits", 1, 15, whole = TRUE)
  check_print_rows(rows, 0)
  alpha <- hmp_level(x, alpha)
  n <- x$tests$total$n
  dropped <- length(x$tests$values) - n
  cat(
    "\n\t", x$method, "\n\ndata:  ", x$data.name, ", ", count_of(n, "p-value"),
    if (x$parameter > n) c(" from a family of ", count_of(x$parameter, "test")),
    if (dropped > 0L) c(" (", count_of(dropped, "missing value"), " dropped)"),
    "\nharmonic mean = ", format_from_log(x$whole$log.hmp, digits),
    ", p-value = ", format_from_log(x$log.p.value, digits),
    "\np-value under any dependence = ",
    format_from_log(x$whole$log.p.worst_case, digits), "\n\n",
    sep = ""
  )
  if (!is.null(x$sets)) {
    print_hmp_sets(x, digits, rows, alpha)
  }
  invisible(x)
}

check_print_rows <- function(rows, least) {
  if (!identical(rows, Inf)) check_number(rows, "rows", least, whole = TRUE)
}

hmp_level <- function(x, alpha) {
  if (is.null(alpha)) c(x$alpha, 0.05)[1L] else check_hmp_alpha(alpha)
}

print_hmp_sets <- function(x, digits, rows, alpha) {
  sets <- x$sets
  cat(
    if (inherits(x, "hmp_search")) "The search found ",
    count_of(nrow(sets), x$unit),
    if (x$adjust) ", adjusted for the family" else ", each on its own",
    if (x$set_calibration != x$family$calibration) {
      c(" (", hmp_calibrations[[x$set_calibration]], " calibration)")
    },
    ".\nSignificant at ", alpha, ": ", sum(sets$p.value <= alpha, na.rm = TRUE),
    "; under any dependence: ", sum(sets$p.worst_case <= alpha, na.rm = TRUE),
    ".\n",
    sep = ""
  )
  if (nrow(sets) > rows) {
    if (rows > 0L) {
      cat("Those with the smallest p-values:\n")
    }
    sets <- sets[order(sets$log.p.value)[seq_len(rows)], ]
  }
  if (nrow(sets) > 0L) {
    sets$hmp <- format_from_log(sets$log.hmp, digits)
    sets$p.value <- format_from_log(sets$log.p.value, digits)
    sets$p.worst_case <- format_from_log(sets$log.p.worst_case, digits)
    for (name in intersect(c("start", "end", "width"), names(sets))) {
      sets[[name]] <- format(sets[[name]], digits = 12L, scientific = 10L)
    }
    hidden <- c("log.p.value", if (!is.null(x$track)) c("group", "weight"))
    sets <- without_spare_logs(sets[setdiff(names(sets), hidden)])
    print(sets, digits = digits, row.names = FALSE)
  }
  cat("\n")
}

#' @rdname hmp-methods
#' @export
summary.hmp_test <- function(object, rows = 5L, alpha = NULL, ...) {
  check_print_rows(rows, 1)
  tests <- object$tests
  family <- object$family
  calibrations <- vapply(
    c("landau", "direct", "worst_case"),
    function(name) {
      families <- new_families(family$size, family$weight, name)
      core_hmp_calibrate(tests$total, families)$log.p.value
    },
    0
  )
  chosen <- names(hmp_calibrations)[family$calibration]
  calibrations[chosen] <- object$log.p.value
  log_p <- unname(log_p_of(tests))
  weights <- if (is.null(tests$weights)) 1 else unname(tests$weights)
  log_terms <- log(weights) - log_p
  top <- utils::head(order(-log_terms, na.last = NA), rows)
  largest <- log_terms[top[1L]]
  # P-values of zero divide all the evidence between them.
  terms <- if (largest == Inf) log_terms == Inf else exp(log_terms - largest)
  structure(
    list(
      test = object,
      alpha = hmp_level(object, alpha),
      calibrations = c(
        calibrations,
        bonferroni = min(0, log(family$weight) - largest)
      ),
      leaders = data.frame(
        test = name_tests(tests, top),
        log.p.value = log_p[top],
        share = terms[top] / sum(terms, na.rm = TRUE)
      )
    ),
    class = "summary.hmp_test"
  )
}

#' @rdname hmp-methods
#' @export
print.summary.hmp_test <- function(x, digits = 4L, alpha = x$alpha, ...) {
  print(x$test, digits = digits, alpha = alpha, ...)
  cat("All the p-values combined, by each rule:\n")
  print(noquote(format_from_log(x$calibrations, digits)))
  cat("\nLargest shares of the evidence:\n")
  print(
    data.frame(
      test = x$leaders$test,
      p = format_from_log(x$leaders$log.p.value, digits),
      share = sprintf("%.1f%%", 100 * x$leaders$share)
    ),
    row.names = FALSE
  )
  invisible(x)
}

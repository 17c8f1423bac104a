#' Bayes factors from p-values
#'
#' Reads a set of p-values as evidence that one of their alternatives holds,
#' against a null hypothesis that they share. Each figure is an average of the
#' tests' own Bayes factors, weighted by the alternatives' prior probabilities
#' \eqn{\mu}, so none depends on how the tests are correlated.
#'
#' * `good_lower` and `good_upper`: Good's rule of thumb, from
#'   \eqn{1 / (30 H)} to \eqn{3 / (10 H)} for the harmonic mean \eqn{H}.
#' * `beta`, if `xi` is given: \eqn{\sum \mu \xi p^{\xi - 1}}, the exact factor
#'   when `p` has the Beta(\eqn{\xi}, 1) law under its alternative.
#' * `bound_likelihood_ratio`: \eqn{1 / H}, an upper bound for likelihood-ratio
#'   tests on two degrees of freedom.
#' * `bound_beta`: \eqn{\sum \mu / \{-e (1 - p) \log(1 - p)\}}, an upper bound
#'   over all Beta(1, \eqn{\kappa}) alternatives with \eqn{\kappa \ge 1}. A
#'   p-value above \eqn{1 - 1 / e} has the factor 1. For small p-values the
#'   bound is close to \eqn{1 / (e H)}.
#'
#' @inheritParams hmp
#' @param ... Unused: the arguments after it must be named.
#' @param weights Numeric vector as long as `p`, or `NULL` for equal weights:
#'   the prior probabilities of the alternatives, which are rescaled to sum to
#'   1.
#' @param xi `NULL`, or numbers between 0 and 1: one for all tests, or one for
#'   each. A smaller value stands for a more powerful test.
#' @param x An object of class `hmp_bayes_factor`.
#' @param digits Whole number: significant digits to print.
#' @param row.names,optional Unused.
#' @return An object of class `hmp_bayes_factor`: a list of the named vectors
#'   `bayes_factor` and `log.bayes_factor`, and `log.hmp`. With `xi` it also has
#'   `weights`, proportional to \eqn{(\mu \xi)^{1 / (1 - \xi)}}, which suit
#'   [hmp_test()] to those alternatives. `as.data.frame()` and `tidy()` give a
#'   row for each figure.
#' @references
#' Good, I. J. (1958). Significance tests in parallel and in series. *Journal of
#' the American Statistical Association*, 53, 799--813.
#' \doi{10.1080/01621459.1958.10501480}
#'
#' Held, L. (2019). On the Bayesian interpretation of the harmonic mean p-value.
#' *Proceedings of the National Academy of Sciences*, 116, 5855--5856.
#' \doi{10.1073/pnas.1900671116}
#' @examples
#' p <- c(0.0004, 0.02, 0.3, 0.7)
#' hmp_bayes_factor(p)
#'
#' evidence <- hmp_bayes_factor(p, xi = c(0.1, 0.1, 0.5, 0.5))
#' tidy(evidence)
#' hmp_test(p, weights = evidence$weights)$p.value
#' @export
hmp_bayes_factor <- function(
  p,
  ...,
  weights = NULL,
  xi = NULL,
  scale = c("p", "log", "neglog10"),
  na.rm = FALSE
) {
  check_no_dots(...)
  tests <- read_tests(p, weights, scale, na.rm)
  log_p <- log_p_of(tests)
  prior <- tests$weights
  # The log of the prior mean of Bayes factors, given as -log(factor) <= 0.
  log_mean <- function(log_inverse, weights = prior) {
    -hmp(log_inverse, weights, scale = "log", na.rm = TRUE, log.p = TRUE)
  }
  log_ratio <- log_mean(log_p)
  logs <- c(good_lower = log_ratio - log(30), good_upper = log_ratio + log(0.3))
  matching <- NULL
  if (!is.null(xi)) {
    xi <- check_beta_shapes(xi, log_p)
    mass <- xi * (if (is.null(prior)) 1 else prior) / tests$total$weight
    mass[is.na(log_p)] <- 0
    logs[["beta"]] <- log(sum(mass)) + log_mean((1 - xi) * log_p, mass)
    log_matching <- log(mass) / (1 - xi)
    matching <- exp(log_matching - max(log_matching))
    matching <- setNames(matching / sum(matching), names(log_p))
  }
  logs[["bound_likelihood_ratio"]] <- log_ratio
  logs[["bound_beta"]] <- log_mean(log_inverse_beta_bound(log_p))
  structure(
    list(
      bayes_factor = exp(logs),
      log.bayes_factor = logs,
      log.hmp = -log_ratio,
      weights = matching
    ),
    class = "hmp_bayes_factor"
  )
}

check_beta_shapes <- function(xi, values) {
  if (length(xi) == 1L) {
    return(rep(check_number(xi, "xi", 0, 1, open = TRUE), length(values)))
  }
  xi <- check_per_test(xi, "xi", values, numeric = TRUE)
  xi[is.na(values)] <- 0.5
  if (!isTRUE(all(xi > 0 & xi < 1))) {
    abort("bad_argument", "Every `xi` must lie strictly between 0 and 1.")
  }
  xi
}

# log(-e (1 - p) log(1 - p)), as log(p) plus a term that vanishes with p.
log_inverse_beta_bound <- function(log_p) {
  log_p <- pmin(log_p, log1p(-exp(-1)))
  p <- exp(pmax(log_p, -100))
  pmin(1 + log_p + log((p - 1) * log1p(-p) / p), 0)
}

#' @rdname hmp_bayes_factor
#' @export
print.hmp_bayes_factor <- function(x, digits = 3L, ...) {
  check_number(digits, "digits", 1, 15, whole = TRUE)
  text <- format_from_log(c(x$log.bayes_factor, hmp = x$log.hmp), digits)
  lines <- c(
    "Harmonic mean p-value" = text[["hmp"]],
    "Good's rule of thumb" = paste(text[1:2], collapse = " to "),
    "Beta(xi, 1) alternatives" = if (!is.null(x$weights)) text[["beta"]],
    "Upper bound, likelihood ratios on 2 df" = text[["bound_likelihood_ratio"]],
    "Upper bound, Beta(1, kappa) alternatives" = text[["bound_beta"]]
  )
  cat("\n\tBayes factors against the common null hypothesis\n\n")
  writeLines(c(paste(format(paste0(names(lines), ":")), lines), ""))
  invisible(x)
}

#' @rdname hmp_bayes_factor
#' @export
as.data.frame.hmp_bayes_factor <- function(
  x,
  row.names = NULL,
  optional = FALSE,
  ...
) {
  data.frame(
    rule = names(x$bayes_factor),
    bayes_factor = unname(x$bayes_factor),
    log.bayes_factor = unname(x$log.bayes_factor)
  )
}

#' @rdname hmp_bayes_factor
#' @export
tidy.hmp_bayes_factor <- function(x, ...) as.data.frame(x)

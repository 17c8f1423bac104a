#' Test for omitted predictors
#'
#' Tests whether any of many candidates belongs in a fitted model. There may be
#' far more candidates than rows, and no model is fitted to any of them.
#'
#' Weight a candidate as the null fit weights its rows, and take out what the
#' null model's columns explain. The cosine \eqn{R} of the angle between what is
#' left and the Pearson residuals is Rao's score statistic, over the norm of
#' those residuals. The test statistic is \eqn{T = \max n R^2}.
#'
#' @section Calibrations:
#' * `"saddlepoint"`, the default, finds each candidate's p-value from the tails
#'   of its own score, and multiplies the smallest by the number of candidates.
#'   The errors are binomial, Poisson or negative binomial for whole counts in a
#'   binomial or Poisson family, quasi or not, and are otherwise drawn from the
#'   residuals. Overdispersion and a wrong variance function are allowed for.
#'   Scores within two standard deviations of zero get normal p-values. It is
#'   conservative when candidates are strongly correlated.
#' * `"bootstrap"` draws responses from the null fit, and `"signflip"` gives the
#'   residuals random signs. Both gain power from correlated candidates. The
#'   bootstrap needs the family to be right, and a distribution to draw from:
#'   counts as above, or a Gaussian, gamma or inverse Gaussian family. Sign
#'   flips need errors that are not very skewed, and cost one bootstrap more for
#'   each column of the null model.
#' * `"beta"` is Bonferroni's rule on the t test, and `"gaussian"` is the exact
#'   law of \eqn{T}, both for Gaussian errors of equal variance.
#' * `"chisq"` is Bonferroni's rule on \eqn{\chi^2_1}, and `"asymptotic"` is its
#'   limit for many candidates.
#'
#' The last four reject far too often when candidates are rare or sparse, or
#' variances are unequal: see `vignette("collinearity", "quasifit")`.
#'
#' Resampling follows [set.seed()], whatever the number of threads. It stops
#' once a tenth of `draws`, and at least 20, have exceeded the statistic. A
#' `"gaussian"` p-value whose Bonferroni bound is under 0.1 is found by
#' importance sampling instead, so it can be far below `1 / draws`.
#'
#' @section Candidates:
#' A factor gives an indicator for every level, so no baseline matters. A
#' candidate that the null model spans gets `NA` and is not counted. Candidates
#' that are the same once the null model is taken out count once.
#'
#' Rows are matched by position. The candidates may have the rows of the fit, or
#' those of its data, in which case the rows that `subset` and `na.action`
#' dropped are dropped from them too. The fit's row names in another order are
#' an error. Rows of zero weight, and rows that the null model separates, are
#' left out.
#'
#' @section Assumptions:
#' The rows must be independent, so a fit with a `cluster` is an error.
#'
#' The default lets the variance change with the fitted mean, the weights and
#' the null model's columns, but **not with a candidate**. A candidate that
#' raises the response's variance and leaves its mean alone is reported too
#' often, as it is by the t test. If that may happen, confirm the finding with
#' `"signflip"`, which lets every row have its own variance but has little power
#' for rare candidates. Binary responses are not affected, since their mean
#' fixes their variance.
#'
#' The weights of a binomial null are read as trials. If they are frequencies of
#' identical rows, the default takes the repeats for overdispersion and loses
#' power: give each row once for each time that it occurred.
#'
#' @param null A fit from [qglm()], [glm()] or [lm()], or a formula for
#'   [qglm()].
#' @param candidates A double, integer, logical, raw or sparse matrix with a
#'   column for each candidate; a data frame; a one-sided formula, in which `.`
#'   is every variable of `data` but the response; or [data_parts()] whose parts
#'   are matrices or data frames with all the rows and some of the columns. A
#'   formula may describe up to 100 million candidates.
#' @param data A data frame or list in which to look up the variables of either
#'   formula. The default is the data of the fit.
#' @param calibration String: `"saddlepoint"`, `"bootstrap"`, `"signflip"`,
#'   `"beta"`, `"gaussian"`, `"chisq"` or `"asymptotic"`.
#' @param statistic String: `"max"`, or `"sum"` for \eqn{\sum n R^2}, which is
#'   better at finding many small omissions. The sum must be resampled, by
#'   default with sign flips.
#' @param draws Whole number, up to 10 million: the most draws to resample.
#' @param impute Logical: whether to replace a candidate's missing values by its
#'   mean. Otherwise they are an error.
#' @param ... If `null` is a formula, further arguments for [qglm()], such as
#'   `family`, `weights` and `offset`.
#' @param early_stop Logical: whether resampling may stop early.
#' @return An object of class `c("collinearity_test", "htest")`, with:
#'
#'   * `statistic`, and `parameter`, the number of distinct candidates;
#'   * `p.value`, and `log.p.value`, which stays right when that underflows;
#'   * `leading`: the best five rows of [as.data.frame()][collinearity-methods];
#'   * `n` and `df`: the rows used, and the null's residual degrees of freedom;
#'   * `monte_carlo`, after resampling: a list with the number of `draws` and
#'     the `relative_error`, the p-value's standard error over the p-value.
#'
#'   Pass it to [hmp_test()] or [hmp_search()] to test groups of candidates.
#'   They count every copy of a candidate, so that no group loses a member.
#' @references Besag, J. and Clifford, P. (1991). Sequential Monte Carlo
#'   p-values. *Biometrika* 78, 301-304.
#'
#'   Owen, A. B., Maximov, Y. and Chertkov, M. (2019). Importance sampling the
#'   union of rare events with an application to power systems analysis.
#'   *Electronic Journal of Statistics* 13, 231-254.
#' @seealso [collinearity-methods], [plot.collinearity_test()]
#' @examples
#' fit <- lm(mpg ~ wt, mtcars)
#' collinearity_test(fit, ~ .^2)
#'
#' set.seed(1)
#' x <- matrix(rnorm(100 * 1000), 100)
#' y <- rbinom(100, 1, plogis(2 * x[, 7]))
#' collinearity_test(y ~ 1, x, family = binomial)
#' collinearity_test(y ~ 1, x, family = binomial, calibration = "bootstrap")
#' @export
collinearity_test <- function(
  null,
  candidates,
  data,
  calibration = "saddlepoint",
  statistic = c("max", "sum"),
  draws = 999,
  impute = FALSE,
  ...,
  early_stop = TRUE
) {
  if (missing(null) || missing(candidates)) {
    abort("bad_argument", "Both `null` and `candidates` are needed.")
  }
  statistic <- check_choice(statistic, "statistic", c("max", "sum"))
  if (missing(calibration) && statistic == "sum") {
    calibration <- "signflip"
  }
  settings <- collinearity_settings(
    calibration,
    statistic,
    draws,
    impute,
    early_stop
  )
  label <- paste(
    argument_label(substitute(candidates)), "given",
    argument_label(substitute(null))
  )
  data <- if (!missing(data)) data
  if (inherits(data, "data_parts")) {
    abort(
      "needs_rows", "`data` is in parts, but the test needs its rows in ",
      "memory. `candidates` may be in parts."
    )
  }
  env <- parent.frame()
  if (inherits(null, "formula")) {
    call <- match.call(expand.dots = FALSE)
    null <- fit_null_formula(null, data, call, env)
  } else {
    check_no_dots(...)
  }
  model <- collinearity_null(null, data %||% fit_data(null, env))
  if (inherits(candidates, "formula")) {
    candidates <- formula_block(candidates, data, null, model, impute, env)
  } else if (!inherits(candidates, "data_parts")) {
    candidates <- candidate_block(candidates, model, impute)
  }
  test <- run_collinearity_test(model, candidates, settings)
  test$data.name <- label
  test
}

# do.call() passes whole objects in place of their names.
argument_label <- function(expression) {
  if (is.name(expression)) {
    return(as.character(expression))
  }
  if (is.call(expression)) {
    deparse(expression, 60L, nlines = 1L)
  } else {
    class(expression)[1L]
  }
}

collinearity_settings <- function(
  calibration,
  statistic,
  draws,
  impute,
  early_stop
) {
  calibration <- check_choice(calibration, "calibration", names(marginal_laws))
  resampled <- calibration %in% resampled_calibrations
  if (statistic == "sum" && !resampled) {
    abort(
      "bad_argument", "`statistic = \"sum\"` needs a `calibration` that ",
      "resamples: ", enumerate(resampled_calibrations, quote = "\""), "."
    )
  }
  list(
    calibration = calibration,
    statistic = statistic,
    resampled = resampled,
    draws = check_number(draws, "draws", 2, 1e7, whole = TRUE),
    impute = check_flag(impute, "impute"),
    early_stop = check_flag(early_stop, "early_stop")
  )
}

#' @param null The value of `collinearity_null()`.
#' @param candidates A block, or data in parts.
#' @param settings The value of `collinearity_settings()`.
#' @noRd
run_collinearity_test <- function(null, candidates, settings) {
  calibration <- settings$calibration
  sampler <- if (settings$resampled) residual_sampler(null, calibration)
  law <- if (marginal_laws[[calibration]] == "saddlepoint") error_law(null)
  with_scan(candidates, null, law, settings, function(scan) {
    test <- new_collinearity_test(scan, null, settings)
    test$scan$beta_floor <- is.null(law$mean)
    if (settings$resampled) {
      test$monte_carlo <- monte_carlo_p(
        test,
        scan,
        null,
        c(settings, sampler = sampler)
      )
    }
    test$leading <- candidate_table(test, leading_candidates(test, 5L))
    test$log.p.value <- test$monte_carlo$log_p %||%
      test$leading$log.p.adjusted[1L]
    test$p.value <- exp(test$log.p.value)
    `class<-`(test, c("collinearity_test", "htest"))
  })
}

new_collinearity_test <- function(scan, null, settings) {
  squares <- scan$cosine[scan$distinct]^2
  dispersion <- null$model$engine$dispersion
  list(
    statistic = null$n *
      switch(
        settings$statistic,
        max = c(T = min(1, max(squares))),
        sum = c(S = sum(squares))
      ),
    parameter = c(candidates = length(squares)),
    method = paste0(
      "Collinearity test, ", settings$calibration, " calibration"
    ),
    alternative = "some candidate belongs in the model",
    calibration = settings$calibration,
    family = family_label(null$model$engine$family),
    n = null$n,
    df = null$df,
    separated = null$separated,
    scan = list(
      names = scan$names,
      cosine = scan$cosine,
      log_p = scan$log_p,
      distinct = scan$distinct,
      score_unit = sqrt(
        if (is.na(dispersion)) null$df else null$pearson / dispersion
      )
    )
  )
}

monte_carlo_p <- function(test, scan, null, settings) {
  observed <- test$statistic[[1L]] / null$n
  if (settings$calibration == "gaussian" && settings$statistic == "max") {
    log_bound <- log(length(scan$distinct)) +
      log_beta_p(sqrt(observed), null$df)
    if (log_bound < log(0.1)) {
      return(importance_p(scan, null, observed, log_bound, settings$draws))
    }
  }
  resampled_p(scan, null, observed, settings)
}

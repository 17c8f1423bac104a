#' Confidence intervals for coefficients
#'
#' A profile interval holds the values that the F test of [anova.qglm()] does
#' not reject, or its chi-squared test if the dispersion is fixed. A Wald
#' interval is the estimate plus and minus a multiple of the standard error,
#' with the degrees of freedom of [summary.qglm()].
#'
#' Each end of a profile interval is solved for, not interpolated. A coefficient
#' that diverges has one infinite end and one finite. A penalised fit profiles
#' its penalised deviance, and an estimated variance parameter is held fixed.
#'
#' @inheritParams summary.qglm
#' @param parm Names or numbers of coefficients; all of them by default.
#' @param level Number in (0, 1): the coverage.
#' @param method String: `"profile"` or `"wald"`. `NULL` means the profile,
#'   unless the covariance is robust: a profile relies on the variance function.
#' @return A matrix with a row per coefficient and a column per end.
#' @examples
#' fit <- qglm(count ~ insecticide, quasipoisson, insects)
#' confint(fit)
#' confint(fit, "insecticideC", method = "wald", vcov = "HC3")
#' @export
confint.qglm <- function(
  object,
  parm,
  level = 0.95,
  method = NULL,
  vcov = NULL,
  cluster = NULL,
  ...
) {
  estimates <- object$coefficients
  columns <- if (missing(parm)) {
    seq_along(estimates)
  } else {
    match_columns(parm, estimates)
  }
  covariance <- fit_covariance(object, vcov, cluster)
  method <- method %||% if (covariance$type == "model") "profile" else "wald"
  if (identical(method, "Wald")) {
    method <- "wald"
  }
  if (check_choice(method, "method", c("profile", "wald")) == "wald") {
    errors <- sqrt(diag(coefficient_covariance(object, covariance$matrix)))
    return(wald_interval(estimates, errors, covariance$df, level)[
      columns,
      ,
      drop = FALSE
    ])
  }
  cutoff <- two_sided_quantile(level, dispersion_df(object))
  ends <- with_fit_source(object, function(source) {
    profile <- new_profile(object, source, cutoff)
    each_refit(columns, function(j) profile_interval(profile, j))
  })
  matrix(
    as.double(unlist(ends)),
    ncol = 2L,
    byrow = TRUE,
    dimnames = list(names(estimates)[columns], interval_labels(level))
  )
}

match_columns <- function(parm, estimates) {
  columns <- if (is.character(parm)) {
    match(parm, names(estimates))
  } else {
    rethrow(seq_along(estimates)[parm], "bad_argument", "`parm` cannot be used")
  }
  if (anyNA(columns)) {
    abort(
      "bad_argument",
      "`parm` has coefficients that the fit lacks: ",
      enumerate(parm[is.na(columns)]), "."
    )
  }
  columns
}

two_sided_quantile <- function(level, df) {
  check_number(level, "level", 0, 1, open = TRUE)
  qt((1 + level) / 2, replace(df, df == 0, NaN))
}

interval_labels <- function(level) {
  percents <- 50 * (1 + c(-level, level))
  paste(format(percents, digits = 3L, trim = TRUE, scientific = FALSE), "%")
}

wald_interval <- function(estimate, error, df, level) {
  margin <- two_sided_quantile(level, df) * error
  ends <- cbind(estimate - margin, estimate + margin)
  colnames(ends) <- interval_labels(level)
  ends
}

#' What the profiles of all coefficients share
#'
#' @param cutoff Number: the signed root of the scaled deviance at an end.
#' @noRd
new_profile <- function(fit, source, cutoff) {
  problem <- fit_problem(fit, source)
  model <- own_model(fit)
  list(
    problem = problem,
    model = model,
    estimates = unname(fit$coefficients),
    covariance = unname(vcov(fit, type = "model")),
    dispersion = dispersion(fit),
    least = penalised_deviance(problem, model),
    cutoff = cutoff
  )
}

profile_interval <- function(profile, j) {
  estimate <- profile$estimates[j]
  if (
    profile$model$aliased[j] || !is.finite(profile$cutoff * profile$dispersion)
  ) {
    return(c(NA, NA))
  }
  if (is.na(estimate)) {
    return(c(-Inf, Inf))
  }
  if (is.infinite(estimate)) {
    return(sort(c(estimate, diverging_end(profile, j)), na.last = estimate < 0))
  }
  error <- sqrt(profile$covariance[j, j])
  if (error == 0) {
    return(c(estimate, estimate))
  }
  vapply(
    c(-error, error),
    function(unit) {
      excess <- function(z) profile_excess(profile, j, estimate + z * unit)
      z <- find_root(
        excess,
        0,
        -profile$cutoff,
        profile$cutoff,
        c(0, farthest),
        1e-5
      )
      estimate + unit * if (z < farthest) z else Inf
    },
    0
  )
}

# In standard errors: an end beyond this is taken to be infinite.
farthest <- 1e8

# The finite end for a coefficient whose estimate is infinite.
diverging_end <- function(profile, j) {
  problem <- profile$problem
  if (
    profile$dispersion == 0 ||
      has_infinite_deviance(problem$engine, problem$source$survey)
  ) {
    return(NA)
  }
  source <- problem$source
  unit <- -sign(profile$estimates[j]) *
    ranked_basis(source, problem$engine)$scale[j]
  excess <- function(z) profile_excess(profile, j, z * unit)
  unit * find_root(excess, 0, excess(0), 1, c(-farthest, farthest), 1e-7)
}

# By how much the root of the scaled deviance passes the cutoff when coefficient
# `j` is held at `value`. Infinite if no valid model has that value.
profile_excess <- function(profile, j, value) {
  problem <- profile$problem
  others <- setdiff(which(!profile$model$aliased), j)
  slope <- profile$covariance[others, j] / profile$covariance[j, j]
  start <- profile$estimates[others] + slope * (value - profile$estimates[j])
  held <- function() {
    if (problem$settings$delta > 0) {
      return(refit(problem, c(others, j), c(start, value), held = 1L))
    }
    problem$source <- modify_chunks(problem$source, move_to_offset, j, value)
    refit(problem, others, if (all(is.finite(start))) start)
  }
  deviance <- tryCatch(
    penalised_deviance(problem, held()),
    quasifit_no_valid_start = function(e) Inf
  )
  sqrt(max(deviance - profile$least, 0) / profile$dispersion) - profile$cutoff
}

move_to_offset <- function(chunk, j, value) {
  column <- pick_columns(with_rows(chunk, NULL), j)
  chunk$offset <- linear_predictor(
    column,
    list(basis = one_column_basis, coordinates = value)
  )
  chunk
}

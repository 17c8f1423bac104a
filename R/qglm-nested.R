# The tests that compare two models for the same rows.

#' Which test the arguments ask for
#'
#' @param test String, `FALSE` for none, or NULL for the one that suits the fit.
#' @param dispersion A known dispersion, or NULL.
#' @return A list of the `test`, the `dispersion` and the `vcov` type.
#' @noRd
plan_test <- function(fit, test, dispersion = NULL) {
  check_dispersion(dispersion)
  type <- if (is.null(dispersion)) covariance_type(fit) else "model"
  if (is.null(test)) {
    estimated <- is.null(dispersion) && estimates_dispersion(fit)
    test <- if (type != "model") {
      "Wald"
    } else if (estimated) {
      "F"
    } else {
      "LRT"
    }
  }
  if (isFALSE(test)) {
    test <- "none"
  }
  test <- check_choice(
    test,
    "test",
    c("F", "Chisq", "LRT", "Rao", "Wald", "none")
  )
  if (test == "Rao" && fit$delta > 0) {
    abort(
      "unsupported", "A penalised fit has no score test: use another `test`."
    )
  }
  list(
    test = if (test == "Chisq") "LRT" else test,
    dispersion = dispersion,
    vcov = type
  )
}

#' Test a model against a larger one
#'
#' @param small,large Values of `refit()`.
#' @param plan The value of `plan_test()`.
#' @param scaler The model whose dispersion scales the statistic.
#' @return The numbers `df`, `drop` (of the deviance), `statistic`, `df2` and
#'   `p.value`. The statistic is an F: chi-squared over `df` if `df2` is Inf.
#' @noRd
nested_test <- function(problem, small, large, plan, scaler = large) {
  df <- large$rank - small$rank
  if (is.null(small$core) || is.null(large$core)) {
    return(replace(no_test, "df", df))
  }
  drop <- if (df > 0) deviance_drop(problem, small, large) else 0
  result <- if (df == 0 || plan$test == "none") {
    f_test(NA, df, NA)
  } else if (plan$test == "Wald") {
    nested_wald_test(problem, small, large, plan)
  } else {
    change <- if (plan$test == "Rao") {
      score_statistic(problem, small, large)
    } else {
      drop
    }
    scale <- test_scale(scaler, plan)
    f_test(change / df / scale[1L], df, scale[2L])
  }
  c(df = df, drop = drop, result)
}

# The dispersion and its degrees of freedom.
test_scale <- function(model, plan) {
  if (!is.null(plan$dispersion)) {
    return(c(plan$dispersion, Inf))
  }
  if (plan$test == "F") {
    c(pearson_dispersion(model), model$df.residual)
  } else {
    c(dispersion.qglm(model), Inf)
  }
}

# Penalised fits are compared under one penalty, that of the larger model
# (Heinze and Schemper, 2002).
deviance_drop <- function(problem, small, large) {
  if (problem$settings$delta > 0) {
    columns <- union(small$columns, large$columns)
    held <- length(columns) - length(small$columns)
    start <- c(finite_coefficients(small), numeric(held))
    small <- refit(problem, columns, start, held)
    large <- refit(problem, columns)
  }
  if (escapes_without_bound(problem, small, large)) {
    return(Inf)
  }
  max(
    penalised_deviance(problem, small) - penalised_deviance(problem, large),
    0
  )
}

# If a row's deviance is infinite at every finite fit, separating it gains an
# infinite amount.
escapes_without_bound <- function(problem, small, large) {
  unseparated_count(large) < unseparated_count(small) &&
    has_infinite_deviance(problem$engine, large$survey)
}

# The basis is triangular, so the last coefficients are zero when the last
# coordinates are.
nested_wald_test <- function(problem, small, large, plan) {
  columns <- union(small$columns, large$columns)
  if (!identical(columns, large$columns)) {
    large <- refit(problem, columns)
  }
  tested <- seq_along(columns) > length(small$columns) & !large$aliased
  contrasts <- diag(length(columns))[, tested, drop = FALSE]
  if (any(is_inestimable(large, t(contrasts)))) {
    return(f_test(NA, 0, NA))
  }
  source <- modify_chunks(problem$source, pick_columns, columns)
  covariance <- if (is.null(plan$dispersion)) {
    testing_covariance(large, source, plan$vcov)
  } else {
    model_covariance(large, plan$dispersion)
  }
  wald_test(large, covariance, contrasts)
}

score_statistic <- function(problem, small, large) {
  source <- modify_chunks(problem$source, pick_columns, small$columns)
  columns <- union(small$columns, large$columns)
  source <- modify_chunks(unseparated(source, small), pick_columns, columns)
  basis <- ranked_basis(source, problem$engine)
  start <- c(
    finite_coefficients(small),
    numeric(length(columns) - length(small$columns))
  )
  at <- summarise_at(
    source,
    problem$engine,
    basis,
    drop(core_to_coordinates(basis, start))
  )
  sum(
    at$score *
      core_invert(at$information, basis$aliased, runtime()) %*% at$score
  )
}

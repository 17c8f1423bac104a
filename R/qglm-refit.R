# Other models for the rows of a fit, and the tests that compare two of them.

#' The problem that a fit solved, ready for refits
#'
#' @param source The value that `with_fit_source()` passes on.
#' @param family The fit's family, or another one to use in its place.
#' @noRd
fit_problem <- function(fit, source, family = fit$family) {
  control <- as.list(fit[["control"]])
  settings <- fit_settings(control[intersect(
    names(control),
    c("epsilon", "maxit")
  )])
  settings$delta <- fit$penalty_weight
  new_problem(
    reweigh(source, fit$family, family),
    family_engine(family),
    settings
  )
}

#' Fit some of a problem's columns
#'
#' @param columns Integer: the columns, in order.
#' @param held Integer: how many of the last keep their values in `start`.
#' @noRd
refit <- function(problem, columns, start = NULL, held = 0L) {
  problem$source <- modify_chunks(problem$source, pick_columns, columns)
  problem$settings$held <- held
  c(
    describe_solution(problem, solve_problem(problem, start)),
    list(columns = columns)
  )
}

pick_columns <- function(chunk, columns) {
  chunk$columns <- as.integer(columns)
  chunk
}

# The elements of a fit that tests need, without its values per row.
describe_solution <- function(problem, solution) {
  core <- solution[c("basis", "coordinates", "information")]
  engine <- problem$engine
  totals <- fitted_rows(
    solution$source,
    engine,
    core,
    only_totals,
    problem$options
  )
  model <- list(
    family = engine$family,
    survey = problem$source$survey,
    core = core,
    separation = solution$separation,
    aliased = solution$full_basis$aliased,
    rank = sum(!solution$full_basis$aliased),
    deviance = totals$deviance,
    pearson = totals$pearson
  )
  if (!is.null(model$separation) && engine$variance$support == "real") {
    model$deviance <- model$deviance +
      sum_chunks(
        problem$source,
        deviance_beyond_limit,
        engine,
        model$separation
      )
  }
  model$df.residual <- unseparated_count(model) - sum(!core$basis$aliased)
  model
}

# A response that may be any number can lie beyond the limit of the link.
deviance_beyond_limit <- function(chunk, engine, separation) {
  chunk <- pick_by_separation(chunk, separation, TRUE)
  limits <- link_values(engine, Inf * escape_sides(chunk, engine))$mu
  sum(in_use(chunk, "weights", 1) * (in_use(chunk, "y") - limits)^2)
}

# A fit as the model that refit() would give for all of its columns.
own_model <- function(fit, problem = NULL) {
  columns <- seq_along(fit$coefficients)
  if (!is.null(problem) && !same_parameter(problem$engine$family, fit$family)) {
    return(refit(problem, columns))
  }
  kept <- c(
    "family",
    "survey",
    "core",
    "separation",
    "aliased",
    "rank",
    "deviance",
    "pearson",
    "df.residual"
  )
  c(unclass(fit)[kept], list(columns = columns))
}

penalised_deviance <- function(problem, model) {
  delta <- problem$settings$delta
  if (delta == 0) {
    return(model$deviance)
  }
  basis <- model$core$basis
  live <- !basis$aliased
  information <- model$core$information[live, live, drop = FALSE]
  log_determinant <- determinant(information)$modulus[[1L]] -
    2 * sum(log(basis$scale[live]))
  model$deviance - 2 * delta * log_determinant
}

#' Which test the arguments ask for
#'
#' @param test String, `FALSE` for none, or NULL for the one that suits the fit.
#' @param dispersion A known dispersion, or NULL.
#' @return A list of the `test`, the `dispersion` and the `vcov` type.
#' @noRd
plan_test <- function(fit, test, dispersion = NULL) {
  if (!is.null(dispersion)) {
    check_number(dispersion, "dispersion", 0, open = TRUE)
  }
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
      "unsupported",
      "A penalised fit has no score test: use another `test`."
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

ranked_basis <- function(source, engine) {
  core_rank(core_source(source, engine), engine, NULL, runtime())$basis
}

#' The columns of a table that report tests
#'
#' @param tests Matrix with a value of `nested_test()` in each row.
#' @param labels Character: what the table calls the statistics `F`, `LRT` and
#'   `Rao`. One that has no label is left out.
#' @noRd
test_columns <- function(tests, plan, labels) {
  if (plan$test == "none") {
    return(list())
  }
  tests <- as.data.frame(tests)
  label <- labels[if (plan$test == "Wald") "F" else plan$test]
  columns <- switch(
    plan$test,
    F = list(tests$statistic, `Pr(>F)` = tests$p.value),
    Wald = list(
      tests$statistic,
      `Den Df` = tests$df2,
      `Pr(>F)` = tests$p.value
    ),
    list(tests$statistic * tests$df, `Pr(>Chi)` = tests$p.value)
  )
  names(columns)[1L] <- label
  columns[!is.na(names(columns))]
}

no_test <- c(df = NA_real_, drop = NA, statistic = NA, df2 = NA, p.value = NA)

#' @param columns Named list of vectors.
#' @param heading Character: the lines above the table.
#' @noRd
anova_table <- function(columns, rows, heading) {
  table <- data.frame(
    lapply(columns, unname),
    row.names = rows,
    check.names = FALSE
  )
  structure(table, heading = c(heading, ""), class = c("anova", "data.frame"))
}

test_heading <- function(fit, plan) {
  c(
    paste("Family:", family_label(fit$family)),
    if (plan$test == "Wald") {
      paste0("Wald tests with the ", plan$vcov, " covariance")
    } else if (fit$delta > 0) {
      "Tests compare penalised deviances"
    }
  )
}

# As lapply(), with progress, for work that refits.
each_refit <- function(items, f) {
  progress <- new_progress("Refitting")
  lapply(seq_along(items), function(i) {
    progress(paste(i, "of", length(items)))
    f(items[[i]])
  })
}

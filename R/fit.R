# From a source to the list that glm.fit() returns.

# Which vectors core_fitted() keeps: eta, mu, working residuals, working
# weights and deviances.
working_values <- c(TRUE, TRUE, TRUE, TRUE, FALSE)
only_means <- c(FALSE, TRUE, FALSE, FALSE, FALSE)
only_totals <- logical(5L)

#' @param source A chunk with a response, or data in parts.
#' @param engine The value of `family_engine()`.
#' @param settings The value of `fit_settings()`.
#' @param start Doubles, or NULL.
#' @param intercept Logical: does the null model have an intercept?
#' @noRd
fit_source <- function(
  source,
  engine,
  settings,
  start = NULL,
  intercept = TRUE
) {
  problem <- new_problem(source, engine, settings)
  if (!is.null(start)) {
    start <- check_start(start, column_count(source))
  }
  solution <- solve_penalised(problem, start)
  engine <- problem$engine
  core <- solution[c("basis", "coordinates", "information")]
  values <- fitted_rows(
    solution$source,
    engine,
    core,
    working_values,
    problem$options
  )
  in_memory <- !is_in_parts(source)
  if (in_memory && !is.null(solution$source$rows)) {
    values <- add_unused_rows(values, problem, solution)
  }

  separation <- solution$separation
  aliased <- solution$full_basis$aliased
  coefficients <- solution$coefficients
  names(coefficients) <- column_names(source)
  coefficients[aliased] <- NA
  if (!is.null(separation)) {
    coefficients <- limit_coefficients(coefficients, separation)
  }
  rank <- sum(!aliased)
  rows <- source$survey$rows
  df <- rows - (separation$count %||% 0) - sum(!core$basis$aliased)
  list(
    coefficients = coefficients,
    residuals = values$residuals,
    fitted.values = values$mu,
    rank = rank,
    family = engine$family,
    linear.predictors = values$eta,
    deviance = values$deviance,
    aic = minus_twice_log_likelihood(source, engine, values) + 2 * rank,
    null.deviance = null_deviance(problem, intercept),
    iter = solution$iterations,
    weights = values$weights,
    prior.weights = if (in_memory) source$weights %||% rep(1, source$n),
    df.residual = as_count(df),
    df.null = as_count(rows - intercept),
    y = if (in_memory) source$y,
    converged = TRUE,
    boundary = solution$boundary %||% FALSE,
    pearson = values$pearson,
    aliased = aliased,
    core = core,
    separation = separation,
    null_space = if (rank < length(aliased)) {
      null_space(solution$full_basis, which(aliased))
    },
    survey = source$survey,
    trials = if (in_memory) source$trials,
    delta = settings$delta,
    penalty_weight = solution$penalty_weight %||% settings$delta,
    class = "qglm"
  )
}

as_count <- function(x) if (x <= .Machine$integer.max) as.integer(x) else x

check_start <- function(start, p) {
  if (!is.numeric(start) || length(start) != p) {
    abort(
      "bad_argument",
      "`start` must be ",
      p,
      " numbers, one per coefficient, not ",
      describe(start),
      "."
    )
  }
  replace(as.double(start), !is.finite(start), 0)
}

# A quasi-likelihood is in units of the dispersion. Counts and proportions have
# units of their own; for other responses the penalty is weighted by the Pearson
# dispersion, so that the units of y do not change the fit.
solve_penalised <- function(problem, start) {
  delta <- problem$settings$delta
  if (delta == 0 || has_own_units(problem$engine)) {
    return(solve_problem(problem, start))
  }
  rows <- problem$source$survey$rows
  dispersion <- null_totals(problem, problem$engine$constant[1L])$pearson / rows
  for (round in seq_len(problem$settings$maxit)) {
    problem$settings$delta <- delta * dispersion
    solution <- solve_problem(problem, start)
    start <- solution$coefficients
    core <- solution[c("basis", "coordinates")]
    pearson <- fitted_rows(
      solution$source,
      problem$engine,
      core,
      only_totals
    )$pearson
    previous <- dispersion
    dispersion <- pearson / max(rows - sum(!core$basis$aliased), 1)
    if (
      abs(dispersion - previous) <= 1e-9 * previous ||
        (round > 1L && solution$iterations == 0L)
    ) {
      return(c(solution, list(penalty_weight = delta * previous)))
    }
  }
  abort_unsolved(problem, replace(solution, "status", "iteration_limit"))
}

has_own_units <- function(engine) {
  variance <- engine$variance
  !is.na(engine$dispersion) ||
    variance$support == "unit" ||
    identical(variance$name, "negbin") ||
    identical(variance$parameter, 1)
}

#' The deviance and Pearson's statistic of the rows in use
#'
#' @param core List with a `basis` and `coordinates`.
#' @param outputs Logical: the vectors to return too, as in `working_values`.
#'   Data in parts return none.
#' @noRd
fitted_rows <- function(source, engine, core, outputs, options = runtime()) {
  if (is_in_parts(source)) {
    core <- core[c("basis", "coordinates")]
    return(sum_chunks(source, fitted_chunk, engine, core, only_totals, options))
  }
  fitted_chunk(source, engine, core, outputs, options)
}

fitted_chunk <- function(chunk, engine, core, outputs, options) {
  if (is.null(engine$variance$callback)) {
    return(core_fitted(chunk, engine, core, outputs, options))
  }
  values <- core_fitted(chunk, engine, core, outputs | only_means, options)
  deviances <- host_deviance(chunk, engine, values$mu)
  values$deviance <- sum(deviances)
  if (outputs[5L]) {
    values$unit_deviance <- deviances
  }
  if (!outputs[2L]) {
    values["mu"] <- list(NULL)
  }
  values
}

# Rows of zero weight and separated rows get fitted values, but no weight.
add_unused_rows <- function(values, problem, solution) {
  chunk <- problem$source
  used <- solution$source$rows
  unused <- replace(rep(TRUE, chunk$n), used, FALSE)
  spread <- function(x) replace(numeric(chunk$n), used, x)
  weightless <- which(unused & !counted_rows(chunk))
  separated <- which(unused & counted_rows(chunk))
  eta <- spread(values$eta)
  eta[weightless] <- limit_predictor(
    with_rows(chunk, weightless),
    solution,
    solution$separation
  )
  eta[separated] <- Inf *
    escape_sides(with_rows(chunk, separated), problem$engine)
  link <- suppressWarnings(link_values(problem$engine, eta))
  values$eta <- eta
  values$mu <- replace(link$mu, used, values$mu)
  values$weights <- spread(values$weights)
  values$residuals <- spread(values$residuals)
  working <- ((chunk$y - link$mu) / link$slope)[weightless]
  values$residuals[weightless] <- replace(working, !is.finite(working), 0)
  if (problem$engine$variance$support == "real") {
    # Only here can a response lie beyond the limit that its row reaches.
    beyond <- sum((((chunk$weights %||% 1) * (chunk$y - link$mu)^2))[separated])
    values$deviance <- values$deviance + beyond
  }
  values
}

one_column_basis <- identity_basis(1L)

# Totals at a constant mean, which no link has a part in.
null_totals <- function(problem, mu) {
  engine <- problem$engine
  engine$link <- stock_links$identity
  source <- modify_chunks(problem$source, constant_chunk)
  core <- list(basis = one_column_basis, coordinates = mu)
  fitted_rows(source, engine, core, only_totals, problem$options)
}

constant_chunk <- function(chunk) {
  chunk <- null_chunk(chunk)
  chunk["offset"] <- list(NULL)
  chunk
}

null_deviance <- function(problem, intercept) {
  source <- problem$source
  survey <- source$survey
  mean <- survey$weighted_sum / survey$weight
  if (intercept && is.null(source$offset) && problem$settings$delta == 0) {
    return(
      if (survey$lowest == survey$highest) {
        0
      } else {
        null_totals(problem, mean)$deviance
      }
    )
  }
  problem$source <- modify_chunks(source, null_chunk, intercept)
  problem$settings <- fit_settings(NULL)
  problem$settings$stop_at_edge <- length(problem$engine$edges) > 0L
  # The null model can be invalid where the model is not, as with no intercept
  # and an inverse link.
  tryCatch(
    {
      solution <- solve_problem(problem)
      fitted_rows(
        solution$source,
        problem$engine,
        solution,
        only_totals
      )$deviance
    },
    quasifit_no_valid_start = function(e) NaN,
    quasifit_not_converged = function(e) NaN
  )
}

# Tells the user what is unusual about a fit. Refits stay silent.
announce_fit <- function(fit, singular_ok) {
  if (!singular_ok && any(fit$aliased)) {
    aliased <- which(fit$aliased)
    abort(
      "singular",
      "`singular.ok` is FALSE, but these columns are aliased: ",
      enumerate(names(fit$coefficients)[aliased] %||% aliased),
      "."
    )
  }
  if (!is.null(fit$separation)) {
    warn_separation(fit$separation, names(fit$coefficients))
  }
  if (fit$boundary) {
    warn(
      "boundary",
      "The solution lies on the boundary of the means that the ",
      fit$family$link,
      " link allows. Standard errors treat those means as known."
    )
  }
}

name_fit_rows <- function(fit, names) {
  for (element in c(
    "residuals",
    "fitted.values",
    "linear.predictors",
    "weights",
    "prior.weights",
    "y"
  )) {
    if (!is.null(fit[[element]])) names(fit[[element]]) <- names
  }
  fit
}

# From a source to the list that glm.fit() returns.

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
  fit <- NULL
  if (is.null(start) && is_ordinary(problem)) {
    fit <- core_solve_and_finish(
      source,
      problem$engine,
      problem$settings,
      problem$options
    )
  }
  if (is.null(fit) || names(fit)[1L] == "status") {
    if (!is.null(start)) {
      start <- check_start(start, column_count(source))
    }
    fit <- finish_fit(problem, solve_penalised(problem, start, first = fit))
  } else if (fit$rank < source$p) {
    fit$null_space <- null_space(fit$core$basis, which(fit$aliased))
  }
  if (!intercept || !is.null(source$offset)) {
    fit$null.deviance <- null_deviance(problem, intercept)
    fit$df.null <- fit$df.null + !intercept
  }
  if (engine$likelihood != "none") {
    misfit <- minus_twice_log_likelihood(source, engine, off_zero(fit))
    fit$aic <- misfit + 2 * fit$rank
  }
  fit
}

# A family's `aic` may take 0 * log(0) at a separated row's mean.
off_zero <- function(fit) {
  if (!is.null(fit$separation) && !is.null(fit$fitted.values)) {
    fit$fitted.values[fit$fitted.values == 0] <- .Machine$double.xmin
  }
  fit
}

# Whether the core can do all the work, unless the iteration meets trouble.
is_ordinary <- function(problem) {
  source <- problem$source
  engine <- problem$engine
  is.null(c(source$rows[0L], source$columns[0L], source$etastart[0L])) &&
    length(engine$edges) + engine$batch_rows + problem$settings$delta == 0 &&
    !is_in_parts(source) &&
    !needs_other_starts(problem)
}

# Amends the core's list for all that it knows nothing of.
finish_fit <- function(problem, solution) {
  source <- problem$source
  engine <- problem$engine
  fit <- core_finish(solution$source, engine, solution, problem$options)
  if (is_in_parts(source) || !is.null(engine$variance$callback)) {
    totals <- fitted_rows(solution$source, engine, solution, only_totals)
    fit[c("deviance", "pearson")] <- totals[c("deviance", "pearson")]
  }
  separation <- solution$separation
  if (
    is_in_parts(source) ||
      !is.null(engine$variance$callback) ||
      !is.null(separation)
  ) {
    fit$null.deviance <- constant_deviance(problem)
  }
  if (is_in_parts(source)) {
    fit[c(row_elements, "trials")] <- list(NULL)
  } else if (!is.null(solution$source$rows)) {
    fit <- add_unused_rows(fit, problem, solution)
  }

  aliased <- solution$full_basis$aliased
  names(fit$coefficients) <- column_names(source)
  if (any(aliased)) {
    fit$null_space <- null_space(solution$full_basis, which(aliased))
  }
  if (!is.null(separation)) {
    fit$coefficients <- limit_coefficients(fit$coefficients, separation)
    fit$df.residual <- as_count(fit$df.residual - separation$count)
    fit[c("separation", "aliased", "rank")] <- list(
      separation,
      aliased,
      sum(!aliased)
    )
  }
  fit$boundary <- solution$boundary %||% FALSE
  fit$delta <- problem$settings$delta
  fit$penalty_weight <- solution$penalty_weight %||% fit$delta
  fit
}

row_elements <- c(
  "residuals", "fitted.values", "linear.predictors", "weights", "prior.weights",
  "y"
)

# Rows of zero weight and separated rows get fitted values, but no weight.
add_unused_rows <- function(fit, problem, solution) {
  chunk <- problem$source
  used <- solution$source$rows
  unused <- replace(rep(TRUE, chunk$n), used, FALSE)
  spread <- function(x) replace(numeric(chunk$n), used, x)
  weightless <- which(unused & !counted_rows(chunk))
  separated <- which(unused & counted_rows(chunk))
  eta <- spread(fit$linear.predictors)
  eta[weightless] <- limit_predictor(
    with_rows(chunk, weightless),
    solution,
    solution$separation
  )
  eta[separated] <- Inf *
    escape_sides(with_rows(chunk, separated), problem$engine)
  link <- suppressWarnings(link_values(problem$engine, eta))
  working <- (chunk$y[weightless] - link$mu[weightless]) /
    link$slope[weightless]
  fit$linear.predictors <- eta
  fit$fitted.values <- replace(link$mu, used, fit$fitted.values)
  fit$weights <- spread(fit$weights)
  fit$residuals <- spread(fit$residuals)
  fit$residuals[weightless] <- replace(working, !is.finite(working), 0)
  if (problem$engine$variance$support == "real") {
    # Only here can a response lie beyond the limit that its row reaches.
    beyond <- fit$prior.weights * (chunk$y - link$mu)^2
    fit$deviance <- fit$deviance + sum(beyond[separated])
  }
  fit
}

# Tells the user what is unusual about a fit. Refits stay silent.
announce_fit <- function(fit, singular_ok) {
  if (!singular_ok && any(fit$aliased)) {
    aliased <- which(fit$aliased)
    abort(
      "singular", "`singular.ok` is FALSE, but these columns are aliased: ",
      enumerate(column_labels(names(fit$coefficients), aliased)), "."
    )
  }
  if (!is.null(fit$separation)) {
    warn_separation(fit$separation, names(fit$coefficients), fit$survey$rows)
  }
  if (fit$boundary) {
    warn(
      "boundary", "The solution lies on the boundary of the means that the ",
      fit$family$link,
      " link allows. Standard errors and Wald tests are unreliable there."
    )
  }
}

name_fit_rows <- function(fit, names) {
  for (element in row_elements) {
    if (!is.null(fit[[element]])) names(fit[[element]]) <- names
  }
  fit
}

# The ends of profile intervals.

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
    cutoff = cutoff,
    climb = if (can_climb(fit, problem)) {
      list(
        inverse = inverse_information(fit$core),
        contrasts = coordinate_contrasts(fit$core$basis)
      )
    }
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
  end <- function(unit) {
    climbed_end(profile, j, unit) %||% searched_end(profile, j, unit)
  }
  c(end(-error), end(error))
}

# Whether one pass gives the deviance that is profiled, and its gradient.
can_climb <- function(fit, problem) {
  is.null(fit$separation) &&
    is.null(problem$engine$variance$callback) &&
    problem$settings$delta == 0 &&
    !fit$boundary
}

#' An end of the interval, without refitting (Venzon and Moolgavkar, 1988)
#'
#' Each step goes to the end of the interval under a quadratic deviance, which
#' has the value and gradient found here and the curvature of the fit.
#'
#' @param unit Number: the standard error, negative for the lower end.
#' @return A number, or NULL unless the steps shrink quickly.
#' @noRd
climbed_end <- function(profile, j, unit) {
  if (is.null(profile$climb)) {
    return(NULL)
  }
  core <- profile$model$core
  contrast <- profile$climb$contrasts[, j]
  inverse <- profile$climb$inverse
  # This moves the coefficient by `unit`, and the others as they follow it.
  direction <- drop(inverse %*% contrast) * profile$dispersion / unit
  shift <- profile$cutoff * direction
  last <- profile$cutoff
  for (round in 1:20) {
    at <- summarise_at(
      profile$problem$source,
      profile$problem$engine,
      core$basis,
      core$coordinates + shift,
      with_information = FALSE
    )
    if (!at$valid) {
      break
    }
    to_least <- drop(inverse %*% at$score)
    rise <- at$deviance - profile$least - sum(at$score * to_least)
    reach <- profile$cutoff^2 - rise / profile$dispersion
    step <- to_least + sqrt(max(reach, 0)) * direction
    size <- sqrt(
      abs(sum(step * core$information %*% step)) / profile$dispersion
    )
    if (!isTRUE(reach > 0 && size < last / 2)) {
      break
    }
    shift <- shift + step
    # The steps still to come, in standard errors. The first shows no rate.
    if (size * (if (round > 1L) size / last else 1) < 1e-8) {
      return(profile$estimates[j] + sum(contrast * shift))
    }
    last <- size
  }
  NULL
}

# The same end, by a search that refits at each trial value.
searched_end <- function(profile, j, unit) {
  estimate <- profile$estimates[j]
  excess <- function(z) profile_excess(profile, j, estimate + z * unit)
  cutoff <- profile$cutoff
  z <- profile_root(excess, -cutoff, cutoff, c(0, farthest), 1e-5)
  estimate + unit * if (isTRUE(z >= farthest)) Inf else z
}

#' As `find_root()` from zero, for an `excess` whose refits can fail
#'
#' A trial that fails is taken to be too far out. If the search ends against
#' one, the root is unknown.
#'
#' @param value Number: the excess at zero; or NULL.
#' @return A number, or NaN.
#' @noRd
profile_root <- function(excess, value, ...) {
  failed <- numeric()
  guarded <- function(z) {
    tryCatch(excess(z), quasifit_not_converged = function(e) {
      failed <<- c(failed, z)
      Inf
    })
  }
  z <- find_root(guarded, 0, value %||% guarded(0), ...)
  if (any(abs(failed - z) < 1e-4 * (1 + abs(z)))) NaN else z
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
  unit * profile_root(excess, NULL, 1, c(-farthest, farthest), 1e-7)
}

# By how much the root of the scaled deviance passes the cutoff when coefficient
# `j` is held at `value`. Infinite if no valid model has that value.
profile_excess <- function(profile, j, value) {
  problem <- profile$problem
  others <- setdiff(which(!profile$model$aliased), j)
  slope <- profile$covariance[others, j] / profile$covariance[j, j]
  start <- profile$estimates[others] + slope * (value - profile$estimates[j])
  moved <- modify_chunks(problem$source, move_to_offset, j, value)
  free <- modify_chunks(moved, pick_columns, others)
  start <- valid_start(free, problem$engine, start)
  held <- function() {
    if (problem$settings$delta > 0) {
      return(refit(problem, c(others, j), c(start, value), held = 1L))
    }
    problem$source <- moved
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

# The weight of the Jeffreys penalty.

# A quasi-likelihood is in units of the dispersion. Counts and proportions have
# units of their own; for other responses the penalty is weighted by the Pearson
# dispersion, so that the units of y do not change the fit.
solve_penalised <- function(problem, start, first = NULL) {
  delta <- problem$settings$delta
  if (delta == 0 || has_own_units(problem$engine)) {
    return(solve_problem(problem, start, first))
  }
  dispersion <- starting_dispersion(problem)
  for (round in seq_len(problem$settings$maxit)) {
    problem$settings$delta <- delta * dispersion
    solution <- solve_problem(problem, start)
    start <- solution$coefficients
    previous <- dispersion
    dispersion <- solution_dispersion(problem, solution)
    if (
      abs(dispersion - previous) <= 1e-9 * previous ||
        (round > 1L && solution$iterations == 0L)
    ) {
      return(c(solution, list(penalty_weight = delta * previous)))
    }
  }
  abort_unsolved(problem, replace(solution, "status", "iteration_limit"))
}

# The null model's dispersion is the last resort: it can be so large that the
# penalty outweighs the data.
starting_dispersion <- function(problem) {
  reset <- c("delta", "patience")
  problem$settings[reset] <- default_settings[reset]
  plain <- tryCatch(
    solution_dispersion(problem, solve_problem(problem)),
    quasifit_not_converged = function(e) 0
  )
  null <- null_totals(problem, problem$engine$constant[1L])$pearson /
    problem$source$survey$rows
  if (plain > 1e-12 * null) plain else null
}

solution_dispersion <- function(problem, solution) {
  totals <- fitted_rows(solution$source, problem$engine, solution, only_totals)
  rank <- sum(!solution$basis$aliased)
  totals$pearson / max(problem$source$survey$rows - rank, 1)
}

has_own_units <- function(engine) {
  variance <- engine$variance
  !is.na(engine$dispersion) ||
    variance$support == "unit" ||
    identical(variance$name, "negbin") ||
    identical(variance$parameter, 1)
}

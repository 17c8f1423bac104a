# Around the core's iteration: other starts when one fails, and the hand-over to
# separation and to solutions on an edge.
#
# A problem is a list of a `source`, a situated `engine`, the `settings` of the
# iteration and the runtime `options`.

new_problem <- function(source, engine, settings) {
  engine <- situate_engine(engine, source$survey)
  if (length(engine$edges) > 0L) {
    settings$stop_at_edge <- TRUE
  }
  if (settings$delta > 0) {
    settings$patience <- 0L
  }
  if (is.null(settings$report) && source$survey$rows * source$p > 1e6) {
    progress <- new_progress("Fitting")
    settings$report <- function(iteration, step) {
      progress(iteration_state(iteration, step))
    }
  }
  list(
    source = source,
    engine = engine,
    settings = settings,
    options = runtime()
  )
}

#' Solve a problem, or stop
#'
#' @param start Doubles: coefficients to start from; or NULL. The last
#'   `settings$held` of them are held.
#' @param first What the core has already made of the usual start, or NULL.
#' @return The core's solution. `source` has only the rows that are not
#'   separated, `separation` describes the limit if there are others, and
#'   `full_basis` is the basis of all rows.
#' @noRd
solve_problem <- function(problem, start = NULL, first = NULL) {
  origin <- if (is.null(problem$source$etastart)) "response" else "etastart"
  start <- list(
    origin = if (is.null(start)) origin else "coefficients",
    coefficients = start
  )
  solution <- solve_from_any_start(problem, start, first)
  full_basis <- solution$basis
  if (!is.null(solution$certificate)) {
    solution <- solve_separated(problem, solution, start)
  }
  solution$source <- solution$source %||% problem$source
  solution$full_basis <- full_basis
  solution
}

solve_from_any_start <- function(problem, start, first = NULL) {
  solution <- solve_from(problem, start, first)
  if (succeeded(solution)) {
    doubtful <- !solution$concave || needs_other_starts(problem)
    if (!doubtful || start$origin != "response") {
      return(solution)
    }
    return(best_maximum(problem, start, solution))
  }
  if (solution$status == "invalid_start") {
    map_chunks(problem$source, check_design)
  }
  for (other in other_starts(problem, start)) {
    attempt <- solve_from(problem, other)
    if (succeeded(attempt)) {
      return(attempt)
    }
    if (solution$status == "invalid_start") solution <- attempt
  }
  abort_unsolved(problem, solution)
}

# On few rows, a concave path can end at a lesser maximum. The penalised
# objective is not the deviance by which maxima are compared.
needs_other_starts <- function(problem) {
  problem$engine$several_maxima &&
    problem$source$survey$rows <= 1000 &&
    problem$settings$delta == 0
}

# A quasi-likelihood that is not concave can have several maxima, so we also
# climb from the response itself, where glm() starts, and from the other starts.
best_maximum <- function(problem, start, solution) {
  source <- problem$source
  problem$source <- modify_chunks(source, start_at_response, problem$engine)
  deviance_of <- function(found) {
    if (found$status != "converged" || !is.null(found$certificate)) {
      return(NA_real_)
    }
    fitted_rows(source, problem$engine, found, only_totals)$deviance
  }
  at_response <- replace(start, "origin", "etastart")
  for (from in c(other_starts(problem, start), list(at_response))) {
    least <- deviance_of(solution)
    if (is.na(least)) {
      break
    }
    other <- solve_from(problem, from)
    if (isTRUE(deviance_of(other) < least - 1e-8 * abs(least))) {
      solution <- other
    }
  }
  solution
}

start_at_response <- function(chunk, engine) {
  eta <- rep_len(as.double(probe(engine$family$linkfun, chunk$y)), chunk$n)
  chunk$etastart <- replace(eta, !is.finite(eta), engine$constant[2L])
  chunk
}

succeeded <- function(solution) {
  solution$status == "converged" || !is.null(solution$certificate)
}

other_starts <- function(problem, start) {
  from <- function(origin) replace(start, "origin", origin)
  starts <- lapply(setdiff(c("response", "constant"), start$origin), from)
  # With an offset no mean is constant, but one end of its range may be safe.
  offsets <- unlist(map_chunks(problem$source, offset_range))
  p <- column_count(problem$source)
  ends <- if (length(offsets) > 0L && p > problem$settings$held) range(offsets)
  for (offset in ends) {
    shifted <- from("coefficients")
    held <- utils::tail(start$coefficients, problem$settings$held)
    free <- numeric(p - length(held) - 1L)
    shifted$coefficients <- c(problem$engine$constant[2L] - offset, free, held)
    starts <- c(starts, list(shifted))
  }
  starts
}

offset_range <- function(chunk) {
  offset <- in_use(chunk, "offset")
  if (length(offset) > 0L) range(offset)
}

solve_from <- function(problem, start, first = NULL) {
  solution <- follow(problem, start, first)
  if (
    length(problem$engine$edges) == 0L ||
      !is.null(solution$certificate) ||
      solution$status == "invalid_start"
  ) {
    return(solution)
  }
  if (
    solution$status == "converged" && edge_distance(problem, solution) > 1e-7
  ) {
    return(solution)
  }
  approach_edge(problem, start)
}

# Iterates, pausing to look for separation whenever the steps stop shrinking.
follow <- function(problem, start, first = NULL) {
  settings <- problem$settings
  source <- core_source(problem$source, problem$engine)
  iterations <- 0L
  repeat {
    solution <- (if (iterations == 0L) first) %||%
      core_solve(source, problem$engine, start, settings, problem$options)
    if (iterations > 0L) {
      solution$iterations <- solution$iterations + iterations
      solution$concave <- solution$concave && concave
    }
    status <- solution$status
    if (
      (status == "converged" && solution$settled) ||
        status == "invalid_start" ||
        settings$delta > 0
    ) {
      return(solution)
    }
    solution$certificate <- certify_separation(problem, solution)
    if (status != "drifting" || !is.null(solution$certificate)) {
      return(solution)
    }
    iterations <- solution$iterations
    concave <- solution$concave
    start <- solution[c("basis", "coordinates")]
    settings$maxit <- settings$maxit - settings$patience
    settings$patience <- 3L
  }
}

# Around the core's iteration: other starts when one fails, separation, and
# solutions on the edge of the valid region.
#
# A problem is a list of a `source`, a situated `engine`, the `settings` of the
# iteration and the runtime `options`.

default_settings <- list(
  epsilon = 1e-10,
  maxit = 100L,
  delta = 0,
  patience = 7L,
  held = 0L,
  stop_at_edge = FALSE,
  report = NULL
)

#' @param control List of `epsilon`, `maxit` and `trace`, or some of them.
#' @noRd
fit_settings <- function(control) {
  settings <- default_settings
  if (length(control) == 0L) {
    return(settings)
  }
  known <- c("epsilon", "maxit", "trace")
  if (!is.list(control) || !all((names(control) %||% "") %in% known)) {
    abort(
      "bad_argument",
      "Unknown argument or `control` setting: ",
      enumerate(setdiff(names(control) %||% "(unnamed)", known), quote = "`"),
      ". The settings are `epsilon`, `maxit` and `trace`."
    )
  }
  settings$epsilon <- check_number(
    control$epsilon %||% settings$epsilon,
    "epsilon",
    0,
    open = TRUE
  )
  settings$maxit <- check_number(
    control$maxit %||% settings$maxit,
    "maxit",
    1,
    1e9,
    whole = TRUE
  )
  if (isTRUE(as.logical(control$trace))) {
    settings$report <- function(iteration, step) {
      message(iteration_state(iteration, step))
    }
  }
  settings
}

iteration_state <- function(iteration, step) {
  paste0("iteration ", iteration, ", relative step ", format(step, digits = 2L))
}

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
    chosen <- start$origin != "response"
    return(
      if (solution$concave || chosen) {
        solution
      } else {
        best_maximum(problem, start, solution)
      }
    )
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

# A quasi-likelihood that is not concave can have several maxima, so we also
# climb from the constant mean and from the response itself, where glm() starts.
best_maximum <- function(problem, start, solution) {
  source <- problem$source
  problem$source <- modify_chunks(source, start_at_response, problem$engine)
  deviance_of <- function(found) {
    if (found$status != "converged" || !is.null(found$certificate)) {
      return(NA_real_)
    }
    fitted_rows(source, problem$engine, found, only_totals)$deviance
  }
  for (origin in c("constant", "etastart")) {
    least <- deviance_of(solution)
    other <- if (!is.na(least)) {
      solve_from(problem, replace(start, "origin", origin))
    }
    if (
      !is.na(least) && isTRUE(deviance_of(other) < least - 1e-8 * abs(least))
    ) {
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
  for (offset in if (length(offsets) > 0L && p > problem$settings$held) {
    range(offsets)
  }) {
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
      core_solve(
        source,
        problem$engine,
        start,
        settings,
        problem$options
      )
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

# Responses on an edge are moved inward by ever less. That is a log barrier:
# each solution is interior, and they converge to the one that is sought.
approach_edge <- function(problem, start) {
  inside <- problem
  inside$settings$stop_at_edge <- FALSE
  inside$settings$patience <- 15L
  reached <- NULL
  for (shift in 10^-c(1, 2, 4, 6, 8, 10, 12)) {
    inside$source <- modify_chunks(
      problem$source,
      move_inward,
      problem$engine,
      shift
    )
    solution <- follow(inside, start)
    if (solution$status != "converged" || !is.null(solution$certificate)) {
      # Rounding can bar the last stages, by which time they change little.
      return(if (shift < 1e-8 && !succeeded(solution)) reached else solution)
    }
    solution$distance <- edge_distance(problem, solution)
    solution$boundary <- solution$distance < (reached$distance %||% 0) / 2
    solution$iterations <- solution$iterations + (reached$iterations %||% 0L)
    reached <- solution
    start <- solution[c("basis", "coordinates")]
  }
  reached
}

move_inward <- function(chunk, engine, shift) {
  on_edge <- chunk$y %in% engine$edges
  chunk$y <- chunk$y + on_edge * shift * (engine$constant[1L] - chunk$y)
  chunk
}

# The least distance of a mean from an edge, over that of the constant mean.
edge_distance <- function(problem, solution) {
  engine <- problem$engine
  core <- solution[c("basis", "coordinates")]
  means <- unlist(map_chunks(problem$source, mean_range, engine, core))
  min(
    Inf,
    abs(outer(engine$edges, means, "-") / (engine$edges - engine$constant[1L]))
  )
}

mean_range <- function(chunk, engine, core) {
  mu <- core_fitted(chunk, engine, core, only_means, runtime())$mu
  if (length(mu) > 0L) c(min(mu), max(mu))
}

abort_unsolved <- function(problem, solution) {
  if (solution$status == "invalid_start") {
    engine <- problem$engine
    variance <- probe(engine$family$variance, engine$constant[1L])
    if (!is.null(engine$variance$callback) && !isTRUE(all(variance > 0))) {
      abort(
        "bad_family",
        "The variance function is not positive at the mean response, ",
        format(engine$constant[1L]),
        "."
      )
    }
    abort(
      "no_valid_start",
      "No coefficients were found at which the ",
      engine$family$link,
      " link gives every row a valid mean with a finite, positive variance. ",
      "Supply `start`, add an intercept, or rescale values that are extreme."
    )
  }
  last <- solution$coefficients
  last[solution$basis$aliased] <- NA
  abort(
    "not_converged",
    "The fit did not converge: ",
    if (solution$status == "iteration_limit") {
      paste0(
        "it reached the limit of ",
        problem$settings$maxit,
        " iterations (`maxit`)"
      )
    } else {
      "no step improves it, so it may have no finite, valid solution"
    },
    ". The last iterate is in this condition's `coefficients`.",
    data = list(
      coefficients = setNames(last, column_names(problem$source)),
      iterations = solution$iterations
    )
  )
}

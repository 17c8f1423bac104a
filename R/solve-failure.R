# Words the reason why a problem has no solution.

abort_unsolved <- function(problem, solution) {
  if (solution$status == "invalid_start") {
    abort_no_valid_start(problem$engine)
  }
  last <- solution$coefficients
  last[solution$basis$aliased] <- NA
  names(last) <- column_names(problem$source)
  abort(
    "not_converged", "The fit did not converge: ",
    if (solution$status == "iteration_limit") {
      paste0("it reached the limit `maxit` = ", problem$settings$maxit)
    } else {
      "no step improves it"
    },
    ". ", likely_cause(problem, solution),
    "The last iterate is in this condition's `coefficients`.",
    data = list(coefficients = last, iterations = solution$iterations)
  )
}

abort_no_valid_start <- function(engine) {
  variance <- probe(engine$family$variance, engine$constant[1L])
  if (!is.null(engine$variance$callback) && !isTRUE(all(variance > 0))) {
    abort(
      "bad_family",
      "The variance function is not positive at the mean response, ",
      format(engine$constant[1L]), "."
    )
  }
  abort(
    "no_valid_start", "No coefficients were found at which the ",
    engine$family$link,
    " link gives every row a valid mean with a finite, positive variance. ",
    "Supply `start`, add an intercept, or rescale values that are extreme."
  )
}

# A sentence, or NULL if the iteration may only have been cut short.
likely_cause <- function(problem, solution) {
  engine <- problem$engine
  runaway <- runaway_columns(engine, solution)
  if (length(runaway) > 0L) {
    paste0(
      "There may be no finite estimate for ",
      enumerate(column_labels(column_names(problem$source), runaway)), ". "
    )
  } else if (problem$settings$delta > 0 && has_finite_limit(engine)) {
    paste0(
      "With the ", engine$family$link, " link the penalty can pull a mean ",
      "out of its valid range; try another link, or no penalty. "
    )
  } else if (solution$status != "iteration_limit") {
    "It may have no finite, valid solution. "
  }
}

# Whether a finite predictor can leave the valid means.
has_finite_limit <- function(engine) {
  length(engine$edges) > 0L ||
    (identical(engine$link$name, "power") && engine$variance$support != "real")
}

# The columns whose part in the predictor dwarfs that of the constant mean.
runaway_columns <- function(engine, solution) {
  basis <- solution$basis
  parts <- solution$coefficients / basis$scale
  # An intercept may be large only because another column is far from zero.
  centred <- parts[1L] + sum(solution$coefficients * basis$centre)
  parts[1L] <- min(abs(c(parts[1L], centred)))
  usual <- abs(engine$constant[2L]) + !identical(engine$link$name, "power")
  which(abs(parts) > 30 * usual)
}

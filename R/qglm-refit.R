# Other models for the rows of a fit.

#' The problem that a fit solved, ready for refits
#'
#' @param source The value that `with_fit_source()` passes on.
#' @param family The fit's family, or another one to use in its place.
#' @noRd
fit_problem <- function(fit, source, family = fit$family) {
  control <- as.list(fit[["control"]])
  settings <- fit_settings(control[names(control) %in% c("epsilon", "maxit")])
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

# With no intercept, a smaller model may have no valid means: an empty one has
# none under the inverse link. It then has no deviance, and no test.
refit_if_valid <- function(problem, columns) {
  tryCatch(refit(problem, columns), quasifit_no_valid_start = function(e) {
    source <- modify_chunks(problem$source, pick_columns, columns)
    rank <- sum(!ranked_basis(source, problem$engine)$aliased)
    list(
      columns = columns,
      rank = rank,
      deviance = NaN,
      df.residual = source$survey$rows - rank
    )
  })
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

# A fit as the model that refit() would give for all of its columns.
own_model <- function(fit, problem = NULL) {
  columns <- seq_along(fit$coefficients)
  if (!is.null(problem) && !same_parameter(problem$engine$family, fit$family)) {
    return(refit(problem, columns))
  }
  kept <- c(
    "family", "survey", "core", "separation", "aliased", "rank", "deviance",
    "pearson", "df.residual"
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

# As lapply(), with progress, for work that refits.
each_refit <- function(items, f) {
  progress <- new_progress("Refitting")
  lapply(seq_along(items), function(i) {
    progress(paste(i, "of", length(items)))
    f(items[[i]])
  })
}

# From an arranged source to the root of its estimating equations.

#' @param problem The value of `new_problem()`, on an arranged source. Its
#'   `delta` is positive for all penalised methods.
#' @param spec The value of `gee_specification()`.
#' @param start Doubles: coefficients to start from; or NULL.
#' @return The core's solution, with the `working` association, the `shrinkage`
#'   of odds ratios and whether correlations were `held`.
#' @noRd
solve_gee <- function(problem, spec, start = NULL) {
  independent <- solve_problem(problem, start)
  if (!is.null(independent$separation)) {
    abort_separated(independent$separation, problem)
  }
  initial <- initial_association(problem$source, spec)
  if (initial$working$form == "independence" && spec$method != "hpgee") {
    return(c(independent, initial, list(shrinkage = 1, held = FALSE)))
  }
  initial <- c(independent[c("basis", "coordinates")], initial)
  problem$settings <- gee_settings(problem, spec, independent)
  solution <- if (initial$working$odds_ratio) {
    solve_shrinking(problem, initial, spec$corstr == "fixed")
  } else {
    solve_holding(problem, initial)
  }
  if (solution$status != "converged") {
    abort_gee_unsolved(problem, solution, independent)
  }
  solution
}

gee_settings <- function(problem, spec, independent) {
  rows <- problem$source$survey$rows
  dispersion <- 1
  if (!has_unit_dispersion(spec)) {
    pearson <- fitted_rows(
      problem$source,
      problem$engine,
      independent,
      only_totals,
      problem$options
    )$pearson
    dispersion <- max(pearson / rows, .Machine$double.xmin)
  }
  settings <- problem$settings
  settings[c("patience", "stop_at_edge")] <- list(0L, FALSE)
  settings$one_step <- spec$method %in% c("opgee", "hpgee")
  if (spec$method == "hpgee") {
    settings$delta <- 0
  }
  # Two standard errors, or in large data a tenth of a residual in each row.
  settings$longest_step <- sqrt(dispersion) * max(2, sqrt(rows) / 10)
  settings
}

has_unit_dispersion <- function(spec) spec$odds_ratio || spec$method != "gee"

iterate_gee <- function(problem, initial) {
  source <- problem$source
  engine <- problem$engine
  if (is_in_parts(source)) {
    engine$family <- NULL
    source <- function(request) {
      sum_chunks(
        problem$source,
        core_gee_pass,
        engine,
        request,
        problem$options
      )
    }
  }
  found <- core_gee_solve(
    source,
    engine,
    initial,
    problem$settings,
    problem$options
  )
  solution <- found$solution
  if (
    solution$status == "converged" && has_run_away(problem, initial, solution)
  ) {
    solution$status <- "stalled"
  }
  c(solution, found[c("working", "held")], list(shrinkage = 1))
}

# A working association can cancel the penalty far out in a link's tails, where
# the equations then have a root that says nothing about the data.
has_run_away <- function(problem, initial, solution) {
  if (!is_binomial(problem$engine)) {
    return(FALSE)
  }
  reached <- core_to_coordinates(initial$basis, solution$coefficients)
  max(abs(reached)) > 20 * (1 + max(abs(initial$coordinates)))
}

# Whether a weaker association is worth a try. A low `maxit` is the user's wish.
worth_retrying <- function(solution, problem) {
  solution$status != "iteration_limit" || problem$settings$maxit >= 100
}

# A correlation that is valid is left as it is. One that is not would give some
# contrast almost all the weight if it were held at the very edge.
solve_holding <- function(problem, initial) {
  if (is.null(initial$rules)) {
    return(iterate_gee(problem, initial))
  }
  for (least in c(1e-6, 0.1, 0.3, 0.6, 0.9)) {
    initial$rules$least_eigenvalue <- least
    solution <- iterate_gee(problem, initial)
    done <- if (solution$status == "converged") {
      least > 1e-6 || !solution$held
    } else {
      !worth_retrying(solution, problem)
    }
    if (done) break
  }
  solution
}

# Odds ratios that are estimated pair by pair need not belong to any one law.
solve_shrinking <- function(problem, initial, fixed) {
  working <- initial$working
  element <- if (working$form == "by_wave") "table" else "alpha"
  always_definite <- element == "alpha" && working$alpha >= 1
  usable <- function(core) {
    always_definite || is_definite(problem, core, if (fixed) 1e-3 else 0.1)
  }
  for (shrinkage in (10:0) / 10) {
    initial$working[[element]] <- working[[element]]^shrinkage
    if (shrinkage > 0 && !usable(initial)) {
      next
    }
    solution <- iterate_gee(problem, initial)
    solution$shrinkage <- shrinkage
    done <- if (solution$status == "converged") {
      usable(solution)
    } else {
      !worth_retrying(solution, problem)
    }
    if (done) break
  }
  solution
}

is_definite <- function(problem, core, least_eigenvalue) {
  core$working$least_eigenvalue <- least_eigenvalue
  !anyNA(gee_equations(problem$source, problem$engine, core)$score)
}

# The unpenalised `score` and the `information`, in the basis of `core`.
gee_equations <- function(source, engine, core) {
  core <- list(
    basis = core$basis,
    coordinates = core$coordinates,
    working = core$working
  )
  sum_chunks(source, core_gee_equations, engine, core, runtime())
}

abort_separated <- function(separation, problem) {
  columns <- column_names(problem$source)[diverging_columns(separation)]
  abort(
    "separation", "The data are separated: ", separation$count,
    " of the rows can be fitted ",
    "exactly, so ordinary GEE has no finite estimate for ", enumerate(columns),
    ". ",
    if (is_binomial(problem$engine)) {
      "Use `method = \"pgee\"` for finite estimates."
    } else {
      paste(
        "Merge or drop the levels concerned; `method = \"pgee\"` gives finite",
        "estimates only for a binary response."
      )
    },
    data = list(columns = columns)
  )
}

abort_gee_unsolved <- function(problem, solution, independent) {
  if (isTRUE(independent$boundary)) {
    abort(
      "not_converged",
      "The fit under independence lies on the boundary of the means that the ",
      problem$engine$family$link, " link allows, and no root was found inside ",
      "it. Use corstr = \"independence\" or another link."
    )
  }
  if (solution$status == "invalid_start") {
    solution <- replace(independent, "status", "stalled")
  }
  abort_unsolved(problem, solution)
}

# From an arranged source to a fit, and back.

#' @param source A source from `arrange_clusters()`.
#' @param engine The value of `family_engine()`.
#' @param spec The value of `gee_specification()`.
#' @param start Doubles, or NULL.
#' @noRd
fit_gee <- function(source, engine, spec, start = NULL) {
  settings <- fit_settings(spec$control)
  if (spec$method != "gee") {
    settings$delta <- spec$delta
  }
  if (column_count(source) == 0L) {
    abort("bad_argument", "`formula` has no terms to estimate.")
  }
  if (!is.null(start)) {
    start <- check_start(start, column_count(source))
  }
  problem <- gee_problem(source, engine, settings, start)
  source <- problem$source
  solution <- solve_gee(problem, spec, start)
  aliased <- solution$basis$aliased
  if (all(aliased)) {
    abort("bad_data", "Every column of the design is zero.")
  }
  fit <- c(
    list(
      coefficients = setNames(
        replace(solution$coefficients, aliased, NA),
        column_names(source)
      ),
      aliased = aliased,
      rank = sum(!aliased),
      null_space = if (any(aliased)) null_space(solution$basis, which(aliased)),
      core = solution[c("basis", "coordinates", "information", "working")],
      family = problem$engine$family,
      estimated_parameter = lacks_parameter(engine),
      survey = source$survey,
      layout = source$layout,
      spec = spec,
      iter = solution$iterations,
      converged = TRUE,
      boundary = solution$boundary %||% FALSE
    ),
    solution[c("shrinkage", "held")],
    spec[c("method", "corstr", "association")],
    gee_row_values(problem, solution)
  )
  fit$dispersion <- if (has_unit_dispersion(spec)) {
    1
  } else {
    fit$pearson / source$survey$rows
  }
  fit$cautious <- spec$may_switch && favours_large_clusters(fit)
  fit$spec[c("vcov", "may_switch")] <- list(
    if (fit$cautious) "CR3" else spec$vcov,
    FALSE
  )
  fit$inference <- gee_inference(fit, source, problem$engine, fit$spec$vcov)
  fit
}

lacks_parameter <- function(engine) anyNA(engine$family[["parameter"]])

# A variance's unknown parameter is estimated under independence, and then held.
gee_problem <- function(source, engine, settings, start) {
  if (lacks_parameter(engine)) {
    problem <- list(source = source, engine = engine, settings = settings)
    family <- estimate_parameter(problem, start)$family
    source <- reweigh(source, engine$family, family)
    engine <- family_engine(family)
  }
  new_problem(source, engine, settings)
}

# In the order of the data. Data in parts give only the totals.
gee_row_values <- function(problem, solution) {
  source <- problem$source
  if (is_in_parts(source)) {
    totals <- fitted_rows(source, problem$engine, solution, only_totals)
    return(totals[c("deviance", "pearson")])
  }
  all_count <- source$survey$rows == source$n
  solution$source <- with_rows(source, if (!all_count) sort(source$rows))
  values <- fitted_rows(
    solution$source,
    problem$engine,
    solution,
    working_values,
    problem$options
  )
  rows <- list(
    fitted.values = values$mu,
    linear.predictors = values$eta,
    residuals = values$residuals,
    weights = values$weights,
    prior.weights = source$weights %||% rep(1, source$n),
    y = source$y
  )
  rows <- c(rows, values[c("deviance", "pearson")])
  if (!all_count) {
    rows <- add_unused_rows(rows, problem, solution)
  }
  name_fit_rows(rows, source$row_names)
}

# Calls action(source, engine) on the arranged rows of a fit.
with_gee_rows <- function(fit, action) {
  model <- list(frame = fit[["model"]], contrasts = fit$contrasts)
  if (is.null(model$frame)) {
    call <- fit$call
    call[c("formula", "contrasts")] <- list(fit$formula, fit$contrasts)
    if (!isTRUE(fit$parts)) {
      call$data <- fit$parts
    }
    model <- read_call(call, environment(fit$terms), gee_variables)
  }
  engine <- fit_engine(fit)
  with_gee_source(model, engine, fit$spec, function(source) {
    totals <- c("rows", "weighted_sum")
    if (
      !identical(source$names, names(fit$coefficients)) ||
        !isTRUE(all.equal(source$survey[totals], fit$survey[totals], 1e-12))
    ) {
      abort_changed_data()
    }
    action(source, engine)
  })
}

# The deviance of the model with only an intercept and the offset.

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

constant_deviance <- function(problem) {
  survey <- problem$source$survey
  if (survey$lowest == survey$highest) {
    return(0)
  }
  null_totals(problem, survey$weighted_sum / survey$weight)$deviance
}

null_deviance <- function(problem, intercept) {
  source <- problem$source
  problem$source <- modify_chunks(source, null_chunk, intercept)
  problem$settings <- default_settings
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

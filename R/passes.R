# Passes over the rows of a source at given coordinates.

# Which vectors core_fitted() keeps, of eta, mu, working residuals, working
# weights and deviances.
working_values <- c(TRUE, TRUE, TRUE, TRUE, FALSE)
residual_values <- c(FALSE, TRUE, TRUE, TRUE, FALSE)
only_means <- c(FALSE, TRUE, FALSE, FALSE, FALSE)
only_deviances <- c(FALSE, FALSE, FALSE, FALSE, TRUE)
only_totals <- logical(5L)

#' The deviance and Pearson's statistic of the rows in use
#'
#' @param core List with a `basis` and `coordinates`.
#' @param outputs Logical: the vectors to return too, as in `only_means`.
#'   Data in parts return none.
#' @noRd
fitted_rows <- function(source, engine, core, outputs, options = runtime()) {
  if (is_in_parts(source)) {
    core <- core[c("basis", "coordinates")]
    return(sum_chunks(source, fitted_chunk, engine, core, only_totals, options))
  }
  fitted_chunk(source, engine, core, outputs, options)
}

fitted_chunk <- function(chunk, engine, core, outputs, options) {
  if (is.null(engine$variance$callback)) {
    return(core_fitted(chunk, engine, core, outputs, options))
  }
  values <- core_fitted(chunk, engine, core, outputs | only_means, options)
  deviances <- host_deviance(chunk, engine, values$mu)
  values$deviance <- sum(deviances)
  if (outputs[5L]) {
    values$unit_deviance <- deviances
  }
  if (!outputs[2L]) {
    values["mu"] <- list(NULL)
  }
  values
}

# The `score`, expected `information` and `deviance`, if the point is `valid`.
summarise_at <- function(
  source,
  engine,
  basis,
  coordinates,
  with_information = TRUE
) {
  request <- list(
    basis = basis,
    coordinates = coordinates,
    curvature = as.double(with_information),
    origin = 0
  )
  at <- sum_chunks(source, summarise_chunk, engine, request)
  c(at, valid = at$sums[1L] == 0, deviance = -2 * at$sums[2L])
}

least_squares <- list(
  link = stock_links$identity,
  variance = list(name = "power", parameter = 0),
  margin = 1,
  canonical = TRUE,
  batch_rows = 0L,
  constant = c(0, 0)
)

# Those of least squares, for `weights` and a `response` of the rows in use.
normal_equations <- function(chunk, basis, weights, response = NULL) {
  y <- if (is.null(response)) numeric(chunk$n) else spread_rows(chunk, response)
  weights <- spread_rows(chunk, weights)
  chunk[c("y", "weights", "offset")] <- list(y, weights, NULL)
  at <- summarise_at(chunk, least_squares, basis, numeric(length(basis$scale)))
  at[c("score", "information")]
}

# Z' diag(weights) Z is the information of a weighted least squares fit.
weighted_gram <- function(chunk, basis, weights) {
  p <- length(basis$scale)
  if (!is.finite(sum(weights))) {
    return(matrix(NaN, p, p))
  }
  normal_equations(chunk, basis, weights)$information
}

# A leverage this close to 1 leaves a residual that is only rounding.
full_leverage <- 1 - 1e-8

row_leverage <- function(
  chunk,
  core,
  weights,
  inverse = inverse_information(core)
) {
  weights * core_quadratic_forms(chunk, core$basis, inverse, runtime())
}

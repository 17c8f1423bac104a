# What the null model says of the errors: their law, for the saddlepoint.

#' The response as counts, if it is that
#'
#' @param null The value of `collinearity_null()`.
#' @return NULL, or a list of the counts' `mean`, their `chance` of success (0
#'   if they have no upper limit), the `side` (1 or -1) to which one more moves
#'   the residual, and their `dispersion`, at least 1. Proportions are counted
#'   by their rarer outcome.
#' @noRd
null_counts <- function(null) {
  model <- null$model
  weights <- model$weights
  binomial <- is_binomial(model$engine) && are_whole(weights)
  poisson <- is_poisson(model$engine)
  if (!(binomial || poisson) || !are_whole(weights * model$y)) {
    return(NULL)
  }
  mu <- model$mu
  side <- residual_sides(model)
  if (binomial) {
    side <- side * (1 - 2 * (mu > 0.5))
    mu <- pmin.int(mu, 1 - mu)
  }
  mu <- pmax.int(mu, 1e-200)
  binary <- binomial && all(weights == 1)
  list(
    mean = weights * mu,
    chance = binomial * mu,
    side = side,
    binomial = binomial,
    dispersion = if (binary) 1 else max(1, null$pearson / null$df)
  )
}

are_whole <- function(x) all(abs(x - trunc(x + 0.5)) < 1e-7)

# The residuals are signed as the linear predictor is.
residual_sides <- function(model) {
  if (model$engine$link$name %in% c("logit", "probit", "cloglog", "log")) {
    return(1)
  }
  1 - 2 * (link_values(model$engine, model$eta)$slope < 0)
}

#' The law of the errors, as src/collinearity/scan.h takes it
#'
#' Counts with more than their nominal variance keep their mean, and pass from
#' the binomial through the Poisson to the negative binomial as it grows. Other
#' responses have no `mean`, and are drawn from the residuals.
#'
#' @noRd
error_law <- function(null) {
  counts <- null_counts(null)
  if (is.null(counts)) {
    dispersion <- null$pearson / null$df
    return(list(
      guard = fitted_variances(null),
      dispersion = dispersion,
      lattice_step = 0
    ))
  }
  model <- null$model
  phi <- counts$dispersion
  step <- 1 / sqrt(counts$mean * (1 - counts$chance))
  nominal <- counts$binomial && phi == 1
  constant <- max(model$mu) - min(model$mu) <= 1e-9 * max(model$mu)
  list(
    mean = counts$mean,
    shape = phi * counts$chance + (1 - phi),
    scale = counts$side * step / sqrt(phi),
    guard = if (nominal) {
      null$leverage / model$weights
    } else {
      fitted_variances(null)
    },
    dispersion = if (nominal) 0 else phi,
    lattice_step = if (constant) null$root_weights[1L] * step[1L] else 0
  )
}

#' Each residual's variance, without trust in the variance function
#'
#' A log-linear model of the squared residuals.
#'
#' @noRd
fitted_variances <- function(null) {
  room <- pmax.int(1 - null$leverage, 0)
  dispersion <- null$pearson / null$df
  # A row with a leverage of 1 has no residual to learn from.
  squares <- replace(null$residuals^2 / dispersion / room, room < 1e-8, 1)
  engine <- variance_engine()
  design <- matrix_chunk(variance_design(null, squares))
  chunk <- add_response(design, engine, list(y = squares))
  dispersion * fit_source(chunk, engine, default_settings)$fitted.values
}

# Quadratic in the normal scores of the linear predictor, of the prior weights
# and of the null model's columns.
variance_design <- function(null, squares) {
  model <- null$model
  n <- null$n
  table <- qnorm(seq_len(2 * n - 1) / (2 * n))
  x <- dense_design(model$chunk)
  columns <- lapply(seq_len(ncol(x)), function(j) x[, j])
  covariates <- core_normal_scores(columns, table)[, -1L, drop = FALSE]
  if (n - null$df > n / 20) {
    covariates <- telling_columns(covariates, sqrt(squares), n %/% 10)
  }
  weights <- model$weights
  cbind(
    core_normal_scores(list(model$eta, weights), table),
    # Weights that overstate precision make the variance a power of them.
    if (min(weights) < max(weights)) log(weights),
    covariates
  )
}

# Up to `most` columns whose correlation with `y` is over three standard errors.
telling_columns <- function(x, y, most) {
  n <- length(y)
  y <- y - mean(y)
  spread <- colSums(x^2) - colSums(x)^2 / n
  evidence <- n * drop(crossprod(x, y))^2 / (spread * sum(y^2))
  passed <- which(evidence > 9)
  best <- core_smallest(-evidence, passed, most)
  x[, best, drop = FALSE]
}

# Kept apart, so that it does not push the null's engine out of the cache.
variance_engine <- function() {
  engines$variances <- engines$variances %||% new_engine(quasipoisson())
  engines$variances
}

# What the null model says of the errors: their law, for the saddlepoint, and
# how to draw them, for the bootstrap.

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
  variance <- model$engine$variance
  weights <- model$weights
  binomial <- identical(variance$name, "binomial") && are_whole(weights)
  poisson <- identical(variance$name, "power") && variance$parameter == 1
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

#' A function of `count` that draws that many vectors of Pearson residuals
#'
#' @noRd
bootstrap_sampler <- function(null) {
  model <- null$model
  n <- null$n
  counts <- null_counts(null)
  if (!is.null(counts)) {
    draw <- count_sampler(counts, round(model$weights))
    scale <- counts$side / sqrt(counts$mean * (1 - counts$chance))
    return(function(count) (draw(n * count) - counts$mean) * scale)
  }
  name <- model$engine$likelihood
  if (!name %in% c("gaussian", "Gamma", "inverse.gaussian")) {
    abort(
      "unsupported", "The bootstrap draws responses from the null model, but ",
      "the ", model$engine$family$family[1L], " family gives no distribution ",
      "for this response. Use `calibration = \"signflip\"`."
    )
  }
  # The squared coefficient of variation, for the two positive families.
  spread <- null$pearson /
    null$df /
    model$weights *
    (if (name == "inverse.gaussian") model$mu else 1)
  scale <- residual_sides(model) / sqrt(spread)
  switch(
    name,
    gaussian = function(count) rnorm(n * count),
    Gamma = function(count) {
      (rgamma(n * count, 1 / spread, scale = spread) - 1) * scale
    },
    function(count) (draw_inverse_gaussian(n * count, spread) - 1) * scale
  )
}

count_sampler <- function(counts, trials) {
  excess <- counts$dispersion - 1
  chance <- counts$chance
  if (!counts$binomial) {
    if (excess == 0) {
      return(function(size) rpois(size, counts$mean))
    }
    return(function(size) rnbinom(size, counts$mean / excess, mu = counts$mean))
  }
  if (all(trials == 1)) {
    return(function(size) runif(size) < chance)
  }
  # A beta-binomial with this precision has the dispersion, as far as it can.
  precision <- pmin(pmax((trials - 1) / max(excess, 1e-12) - 1, 1e-3), 1e12)
  function(size) {
    rbinom(
      size,
      trials,
      rbeta(size, chance * precision, (1 - chance) * precision)
    )
  }
}

# With mean 1, by the transformation of Michael, Schucany and Haas (1976).
draw_inverse_gaussian <- function(size, variance) {
  half <- rnorm(size)^2 * variance / 2
  larger <- 1 + half + sqrt(half * (2 + half))
  ifelse(runif(size) * (1 + larger) < 1, larger, 1 / larger)
}

# The families that have a likelihood, in which the dispersion is a parameter.
scale_families <- c("gaussian", "Gamma", "inverse.gaussian")

#' What a family's `aic` member computes, from the deviance where that is
#' quicker
#'
#' @param chunk A chunk with a response.
#' @param values List with the `deviance`, and the `fitted.values` of all rows.
#' @noRd
minus_twice_log_likelihood <- function(chunk, engine, values) {
  name <- engine$likelihood
  if (name == "none" || is.nan(values$deviance)) {
    return(NA_real_)
  }
  survey <- chunk$survey
  if (name == "binomial" && is.null(chunk$weights) && survey$fractional == 0) {
    return(values$deviance)
  }
  constant <- if (name == "own") {
    NaN
  } else {
    sum_chunks(chunk, likelihood_constant, name)
  }
  if (is.nan(constant)) {
    return(
      if (is_in_parts(chunk)) {
        NA_real_
      } else {
        own_likelihood(chunk, engine, values)
      }
    )
  }
  # Rounding can leave an exact fit just below zero.
  deviance <- max(values$deviance, 0)
  weight <- survey$weight
  if (deviance == 0 && name %in% c("Gamma", "inverse.gaussian")) {
    return(-Inf)
  }
  shape <- weight / deviance
  switch(
    name,
    binomial = ,
    poisson = deviance - 2 * constant,
    gaussian = survey$rows *
      (log(2 * pi * deviance / survey$rows) + 1) +
      2 -
      constant,
    Gamma = weight *
      (1 - 2 * dgamma(1, shape, shape, log = TRUE)) +
      2 * constant +
      2,
    inverse.gaussian = weight * (1 + log(2 * pi / shape)) + 3 * constant + 2
  )
}

# The part of the log-likelihood that depends on the data alone.
likelihood_constant <- function(chunk, name) {
  weights <- in_use(chunk, "weights")
  switch(
    name,
    binomial = core_saturated_binomial(chunk$y, chunk$weights, chunk$trials),
    poisson = core_saturated_poisson(chunk$y, chunk$weights),
    gaussian = if (is.null(weights)) 0 else core_sum_of_logs(weights, NULL),
    core_sum_of_logs(in_use(chunk, "y"), weights)
  )
}

own_likelihood <- function(chunk, engine, values) {
  y <- in_use(chunk, "y")
  ones <- rep(1, length(y))
  weights <- in_use(chunk, "weights", ones)
  counts <- if (engine$likelihood == "binomial") {
    in_use(chunk, "trials", weights) * y
  } else {
    y
  }
  if (engine$likelihood != "own" && any(abs(counts - round(counts)) > 1e-3)) {
    warn(
      "not_counts", "The ", engine$likelihood,
      " family is for whole counts, and some are not. Use quasi",
      engine$likelihood, "() to estimate the dispersion."
    )
  }
  trials <- in_use(chunk, "trials", ones)
  mu <- values$fitted.values[used_rows(chunk)]
  rethrow(
    suppressWarnings(engine$family$aic(
      y,
      trials,
      mu,
      weights,
      values$deviance
    )),
    "bad_family",
    "The family's `aic` failed"
  )
}

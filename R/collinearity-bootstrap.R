# Drawing errors from the null model.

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
  if (!name %in% scale_families) {
    abort(
      "unsupported", "The bootstrap draws responses from the null model, but ",
      "the ", model$engine$family$family[1L], " family gives no distribution ",
      "for this response. Use `calibration = \"signflip\"`."
    )
  }
  # The squared coefficient of variation, for the two positive families.
  spread <- null$pearson / null$df / model$weights
  if (name == "inverse.gaussian") {
    spread <- spread * model$mu
  }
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

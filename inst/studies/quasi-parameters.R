# The bias of the estimated power and size, with log mean = 2x and x uniform on
# (0, 2). Also how often a bin of check_variance() leaves its 95% band, and how
# often the slope's 95% interval covers it.
source("inst/studies/harness.R")

# A Poisson sum of gammas, which has zeros and a power between 1 and 2.
tweedie <- function(mu, p) {
  events <- rpois(length(mu), mu^(2 - p) / (2 - p))
  rgamma(length(mu), events * (2 - p) / (p - 1), scale = (p - 1) * mu^(p - 1))
}

laws <- list(
  list(parameter = "p", truth = 1.2, draw = function(mu) tweedie(mu, 1.2)),
  list(parameter = "p", truth = 1.5, draw = function(mu) tweedie(mu, 1.5)),
  list(parameter = "p", truth = 2, draw = function(mu) rgamma(mu, 4, 4 / mu)),
  list(parameter = "k", truth = 2, draw = function(mu) rnbinom(mu, 2, mu = mu)),
  list(parameter = "k", truth = 8, draw = function(mu) rnbinom(mu, 8, mu = mu))
)

study <- function(law, n) {
  family <- if (law$parameter == "p") quasi_power() else quasi_negbin()
  found <- simulate_runs(500, function() {
    x <- runif(n, 0, 2)
    y <- law$draw(exp(2 * x))
    fit <- suppressWarnings(qglm(y ~ x, family), "quasifit_parameter_at_limit")
    ends <- confint(fit, "x", method = "wald")
    known <- update(fit, family = get(family$family)(law$truth))
    check <- check_variance(known)
    c(
      estimate = variance_parameter(fit)[[1]],
      covered = ends[1] < 2 && 2 < ends[2],
      outside = mean(check$ratio < check$lower | check$ratio > check$upper)
    )
  })
  quartiles <- quantile(found[, "estimate"], 1:3 / 4, names = FALSE)
  data.frame(
    law[c("parameter", "truth")],
    n,
    mean = round(mean(found[, "estimate"]), 3),
    median = round(quartiles[2], 3),
    lower_quartile = round(quartiles[1], 3),
    upper_quartile = round(quartiles[3], 3),
    t(percent(found[, c("covered", "outside")]))
  )
}

save_study(
  do.call(rbind, Map(study, rep(laws, each = 3), c(50, 200, 2000))),
  "quasi-parameters"
)

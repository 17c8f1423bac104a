# Do tests and intervals keep their level when the data are overdispersed?
source("inst/studies/harness.R")

runs <- 4000

summarise_rates <- function(study, measure, events) {
  rate <- percent(events)
  data.frame(
    study,
    measure,
    method = colnames(events),
    value = rate,
    error = round(sqrt(rate * (100 - rate) / nrow(events)), 2)
  )
}

# Four cells of 8 plates of 30 seeds, correlated at 0.06, with no interaction.
plates <- expand.grid(plate = 1:8, seed = 0:1, extract = 0:1)
chance <- plogis(0.6 * plates$seed - 0.8 * plates$extract)
size <- 1 / 0.06 - 1
rejected <- simulate_runs(runs, function() {
  plates$y <- rbinom(32, 30, rbeta(32, chance * size, (1 - chance) * size))
  fit <- qglm(cbind(y, 30 - y) ~ seed * extract, quasibinomial, plates)
  c(
    binomial = drop1(fit, scale = 1)[2, "Pr(>Chi)"],
    quasibinomial = drop1(fit)[2, "Pr(>F)"]
  ) <
    0.05
})

covers <- function(fit, slope, quantile, ...) {
  abs(coef(fit)[[2]] - slope) < quantile * sqrt(vcov(fit, ...)[2, 2])
}
z <- qnorm(0.975)

count_coverage <- function(n) {
  t <- qt(0.975, n - 2)
  covered <- simulate_runs(runs, function() {
    x <- runif(n, 0, 2)
    mu <- exp(1 + 0.5 * x)
    fit <- qglm(rnbinom(n, size = mu / 2, mu = mu) ~ x, quasipoisson)
    c(
      "Poisson" = covers(fit, 0.5, z, dispersion = 1),
      "quasi, normal" = covers(fit, 0.5, z),
      "quasi, t" = covers(fit, 0.5, t),
      "HC0, normal" = covers(fit, 0.5, z, type = "HC0"),
      "HC3, t" = covers(fit, 0.5, t, type = "HC3")
    )
  })
  summarise_rates(paste("Var = 3 mu, n =", n), "coverage (%)", covered)
}

covered <- simulate_runs(runs, function() {
  x <- runif(50, 0, 2)
  y <- rgamma(50, 4, 4 / exp(1 + 1.5 * x))
  wrong <- qglm(y ~ x, quasipoisson)
  t <- qt(0.975, 48)
  c(
    "V = mu, t" = covers(wrong, 1.5, t),
    "V = mu, HC0, normal" = covers(wrong, 1.5, z, type = "HC0"),
    "V = mu^2, t" = covers(qglm(y ~ x, quasi_power(2)), 1.5, t)
  )
})

dispersions <- simulate_runs(runs, function() {
  x <- rnorm(200)
  y <- rbinom(200, 1, plogis(x + rnorm(200, sd = 1.5)))
  dispersion(qglm(y ~ x, quasibinomial))
})

save_study(
  rbind(
    summarise_rates("Plates of seeds", "rejections (%)", rejected),
    count_coverage(50),
    count_coverage(12),
    summarise_rates("Var = mu^2 / 4, n = 50", "coverage (%)", covered),
    data.frame(
      study = "0/1, hidden heterogeneity",
      measure = "mean dispersion",
      method = "quasibinomial",
      value = round(mean(dispersions), 4),
      error = round(sd(dispersions) / sqrt(length(dispersions)), 4)
    )
  ),
  "quasi-calibration"
)

# The settings in which the collinearity test's size and power are studied.
source("inst/studies/harness.R")

normal <- function(n, p) matrix(rnorm(n * p), n)

correlated <- function(n, p) sqrt(0.8) * rnorm(n) + sqrt(0.2) * normal(n, p)

# Each column has between 1 and `most` carriers; the first has `most`.
carriers <- function(most) {
  function(n, p) {
    counts <- c(most, ceiling(most^runif(p - 1)))
    rows <- unlist(lapply(counts, sample.int, n = n))
    Matrix::sparseMatrix(rows, rep(seq_len(p), counts), x = 1, dims = c(n, p))
  }
}

# `response` takes the linear predictor and a matrix of the null model's
# covariates, followed by the first candidate.
# `effect` is the first candidate's coefficient when power is measured.
setting <- function(
  family,
  response,
  effect,
  n = 200,
  p = 100,
  covariates = 2,
  candidates = carriers(20),
  weights = NULL
) {
  list(
    family = family,
    response = response,
    effect = effect,
    weights = weights,
    design = function() {
      x <- normal(n, covariates)
      v <- if (is.null(candidates)) products(x) else candidates(n, p)
      list(
        x = x,
        v = v,
        first = v[, 1],
        eta = rowSums(x) / sqrt(2 * covariates)
      )
    }
  )
}

products <- function(x) {
  pairs <- which(upper.tri(diag(ncol(x)), diag = TRUE), arr.ind = TRUE)
  x[, pairs[, 1]] * x[, pairs[, 2]]
}

binary <- function(shift = 0) {
  function(eta, x) runif(length(eta)) < plogis(eta + shift)
}

logistic <- function(p, effect = 1, candidates = normal, ...) {
  setting(binomial(), binary(), effect, 100, p, candidates = candidates, ...)
}

# The trials' correlation is 1 / (1 + precision).
proportions <- function(shift, precision, trials = 20) {
  function(eta, x) {
    mu <- plogis(eta + shift)
    chance <- rbeta(length(mu), mu * precision, (1 - mu) * precision)
    rbinom(length(mu), trials, chance) / trials
  }
}

unequal <- function(n, effect) {
  response <- function(eta, x) eta + exp(x[, 1] / 2) * rnorm(n)
  setting(gaussian(), response, effect, n, covariates = 8, candidates = NULL)
}

uneven <- round(200^(1:200 / 200))

settings <- list(
  "logistic, n = 100, p = 12" = logistic(12),
  "logistic, n = 100, p = 49" = logistic(49),
  "logistic, n = 100, p = 1000" = logistic(1000),
  "candidates correlated 0.8" = logistic(100, 0.7, correlated),
  "logistic, 25 null columns" = logistic(100, 1.5, covariates = 24),
  "Gaussian errors" = setting(
    gaussian(),
    function(eta, x) eta + rnorm(100),
    0.4,
    100,
    candidates = normal
  ),
  "rare variants, 1 case in 100, n = 5000" = setting(
    binomial(),
    binary(-4.85),
    2.5,
    5000,
    200,
    candidates = carriers(50)
  ),
  "low counts, sparse candidates" = setting(
    poisson(),
    function(eta, x) rpois(200, exp(eta - 1.5)),
    1.5
  ),
  "t(3) errors, sparse candidates" = setting(
    gaussian(),
    function(eta, x) eta + rt(200, 3),
    2.5
  ),
  "quasi-Poisson on negative binomial data" = setting(
    quasipoisson(),
    function(eta, x) rnbinom(200, 1, mu = exp(eta + 1)),
    1.5
  ),
  "unequal variances, interactions, n = 200" = unequal(200, 0.6),
  "unequal variances, interactions, n = 1000" = unequal(1000, 0.3),
  "quasi-binomial on beta-binomial data" = setting(
    quasibinomial(),
    proportions(-1, 5),
    1,
    weights = rep(20, 200)
  ),
  "binomial on rare, overdispersed counts" = setting(
    binomial(),
    proportions(-3, 10),
    1.5,
    weights = rep(20, 200)
  ),
  "quasi-binomial on continuous proportions" = setting(
    quasibinomial(),
    function(eta, x) rbeta(200, 6 * plogis(eta - 1.5), 6 * plogis(1.5 - eta)),
    1
  ),
  "inverse Gaussian, sparse candidates" = setting(
    inverse.gaussian("log"),
    function(eta, x) statmod::rinvgauss(200, exp(eta / 2), 2),
    2.5
  ),
  "negative binomial, low counts" = setting(
    quasi_negbin(1),
    function(eta, x) rnbinom(200, 1, mu = exp(eta - 1)),
    2
  ),
  "quasi-binomial, 1 to 200 trials" = setting(
    quasibinomial(),
    proportions(-1, 10, uneven),
    0.35,
    candidates = normal,
    weights = uneven
  ),
  "Gaussian, weights that are not precisions" = setting(
    gaussian(),
    function(eta, x) eta + rnorm(200),
    0.5,
    candidates = normal,
    weights = uneven
  ),
  "spread proportional to a covariate, n = 100" = setting(
    gaussian(),
    function(eta, x) eta + x[, 1] * rnorm(100),
    1,
    100,
    covariates = 8,
    candidates = NULL
  ),
  # This breaks an assumption of the default.
  "spread that follows a candidate" = setting(
    gaussian(),
    function(eta, x) eta + exp(x[, 3] / 2) * rnorm(200),
    0.5,
    p = 10,
    candidates = normal
  )
)

# A function that gives p-values for a new response. Drawing the design is the
# dearest step, so each serves 20 responses.
tester <- function(setting, calibrations, effect = 0, statistic = "max") {
  design <- NULL
  calls <- 0
  function() {
    if (calls %% 20 == 0) {
      design <<- setting$design()
    }
    calls <<- calls + 1
    y <- setting$response(
      design$eta + effect * design$first,
      cbind(design$x, design$first)
    )
    fit <- suppressWarnings(qglm_fit(
      cbind(1, design$x),
      y,
      setting$weights,
      family = setting$family
    ))
    vapply(
      calibrations,
      function(calibration) {
        tryCatch(
          collinearity_test(
            fit,
            design$v,
            calibration = calibration,
            statistic = statistic,
            draws = 59
          )$p.value,
          quasifit_unsupported = function(e) NA_real_
        )
      },
      0
    )
  }
}

# `study` gives a setting's figures. They are saved after each setting, so a run
# that is cut short keeps what it has found.
study_settings <- function(name, study) {
  table <- NULL
  for (label in names(settings)) {
    setting <- settings[[label]]
    run <- function(runs, ...) simulate_runs(runs, tester(setting, ...))
    row <- data.frame(setting = label, study(run, setting$effect))
    table <- rbind(table, row)
    message(toString(row))
    capture.output(save_study(table, name))
  }
}

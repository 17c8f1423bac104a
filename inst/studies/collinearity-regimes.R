# Logistic regression with n = 100 and few, many and very many candidates: the
# collinearity test beside the likelihood-ratio and Wald tests.
source("inst/studies/harness.R")

n <- 100

# The Jeffreys penalty keeps the full model's estimates finite.
classical_tests <- function(v, y) {
  if (ncol(v) >= n) {
    return(c(`likelihood ratio` = NA, Wald = NA))
  }
  fit <- function(x) {
    control <- list(penalty = "jeffreys", maxit = 2000)
    qglm_fit(x, y, family = binomial(), control = control)
  }
  full <- fit(cbind(1, v))
  slopes <- coef(full)[-1]
  statistics <- c(
    `likelihood ratio` = deviance(fit(rep(1, n))) - deviance(full),
    Wald = sum(slopes * solve(vcov(full)[-1, -1], slopes))
  )
  pchisq(statistics, ncol(v), lower.tail = FALSE)
}

# The omitted predictors share equally in a signal of standard deviation 2.1.
all_tests <- function(p, omitted) {
  v <- matrix(rnorm(n * p), n)
  eta <- v[, seq_len(omitted), drop = FALSE] %*%
    rep(2.1 / sqrt(omitted), omitted)
  y <- rbinom(n, 1, plogis(eta))
  null <- qglm_fit(rep(1, n), y, family = binomial())
  default <- collinearity_test(null, v)
  c(
    default = default$p.value,
    chisq = collinearity_test(null, v, calibration = "chisq")$p.value,
    `harmonic mean` = hmp_test(default)$p.value,
    sum = collinearity_test(null, v, statistic = "sum", draws = 99)$p.value,
    classical_tests(v, y)
  )
}

regime <- function(p) {
  run <- function(omitted, runs) {
    simulate_runs(runs, function() all_tests(p, omitted), seed = omitted + 1)
  }
  none <- run(0, 1000)
  one <- run(1, 300)
  ten <- run(10, 300)
  # Each test's own cut-off, at which it rejects 5% of true nulls.
  cut <- apply(none, 2, quantile, 0.05, type = 1, na.rm = TRUE)
  power <- function(p_values) percent(sweep(p_values, 2, cut, "<="))
  rows <- data.frame(
    p,
    test = colnames(none),
    size = percent(none <= 0.05),
    power_1 = power(one),
    power_10 = power(ten),
    median_p_1 = signif(apply(one, 2, median), 2)
  )
  rows[!is.na(rows$size), ]
}

save_study(
  do.call(rbind, lapply(c(12, 49, 1000), regime)),
  "collinearity-regimes"
)

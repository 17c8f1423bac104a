# A response against x = 0, 1, 2, ...
along_x <- function(y, ...) data.frame(x = seq_along(y) - 1, y = y, ...)

rising_counts <- c(2, 5, 3, 9, 4, 12, 7, 19, 11, 26, 14, 35)
digits_of_pi <- c(3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8)

standard_errors <- function(fit) unname(sqrt(diag(vcov(fit))))

# expect_equal() averages over elements, which would hide a small coefficient.
expect_close <- function(actual, expected, tolerance = 1e-8) {
  actual <- as.vector(actual)
  expected <- as.vector(expected)
  finite <- is.finite(expected)
  expect_identical(as.double(actual[!finite]), as.double(expected[!finite]))
  size <- ifelse(expected == 0, 1, abs(expected))
  expect_lt(max(0, (abs(actual - expected) / size)[finite]), tolerance)
}

expect_estimates <- function(fit, coefficients, errors) {
  expect_close(coef(fit), coefficients)
  expect_close(standard_errors(fit), errors)
}

# glm() stops on the deviance, whose change vanishes long before that of the
# coefficients, so it is restarted until they settle.
converged_glm <- function(...) {
  call <- match.call()
  call[[1]] <- quote(stats::glm)
  call$control <- glm.control(1e-14, 200)
  for (round in 1:25) {
    fit <- suppressWarnings(eval(call, parent.frame()))
    start <- replace(coef(fit), is.na(coef(fit)), 0)
    if (isTRUE(all.equal(start, call$start, tolerance = 1e-12))) {
      break
    }
    call$start <- start
  }
  fit
}

expect_same_fit <- function(fit, oracle, tolerance = 1e-8) {
  expect_equal(coef(fit), coef(oracle), tolerance = tolerance)
  expect_equal(vcov(fit), suppressWarnings(vcov(oracle)), tolerance = tolerance)
  totals <- c("deviance", "null.deviance", "df.residual", "df.null", "rank")
  expect_equal(fit[totals], oracle[totals], tolerance = tolerance)
}

# Data whose means are valid for every link of the family.
simulate_rows <- function(n, family) {
  data <- data.frame(
    a = runif(n),
    b = rnorm(n, sd = 0.3),
    g = sample(rep_len(letters[1:4], n)),
    w = sample(10:30, n, TRUE),
    o = runif(n, 0, 0.01)
  )
  mu <- exp(1.5 + data$a / 3 + data$b / 4)
  data$y <- switch(
    family$family,
    binomial = ,
    quasibinomial = rbinom(n, data$w, mu / 15) / data$w,
    quasi_wedderburn = rbeta(n, 2 * mu, 30 - 2 * mu),
    poisson = ,
    quasipoisson = ,
    quasi_negbin = rpois(n, mu) + 1,
    rgamma(n, 30, 30 / mu)
  )
  data
}

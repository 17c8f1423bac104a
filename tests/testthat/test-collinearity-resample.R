test_that("resampled p-values equal those of plain R on the same draws", {
  d <- scan_data(250, 30)
  fit <- settled_glm(size ~ x + g, Gamma("log"), d$rows)
  g <- plain_geometry(fit, d$v)
  phi <- sum(g$r^2) / g$df
  size <- 250 * 99
  projected <- function(e) {
    e <- matrix(e, 250)
    e <- e - g$q %*% crossprod(g$q, e)
    sweep(crossprod(g$u, e)^2, 2, colSums(e^2), "/")
  }
  flipped <- function(f) {
    crossprod(g$u, f * g$r)^2 /
      sum(g$r^2) /
      (1 - colSums(crossprod(g$q, f * g$u)^2))
  }
  plain <- list(
    gaussian = function() projected(rnorm(size)),
    bootstrap = function() projected(rgamma(size, 1 / phi, scale = phi) - 1),
    signflip = function() {
      apply(matrix(2 * (runif(size) < 0.5) - 1, 250), 2, flipped)
    }
  )
  for (name in names(plain)) {
    set.seed(2)
    squares <- plain[[name]]()
    for (statistic in c("max", "sum")) {
      observed <- match.fun(statistic)(g$z^2 / sum(g$r^2))
      expected <- (1 + sum(apply(squares, 2, statistic) >= observed)) / 100
      for (width in vector_widths()) {
        withr::local_options(quasifit.vector_width = width)
        set.seed(2)
        test <- collinearity_test(
          fit,
          d$v,
          calibration = name,
          statistic = statistic,
          draws = 99,
          early_stop = FALSE
        )
        expect_equal(test$p.value, expected)
        expect_equal(
          test$monte_carlo$maxima,
          apply(squares, 2, max),
          tolerance = 1e-5
        )
      }
    }
  }
})

test_that("the bootstrap's residuals have the null model's mean and variance", {
  rows <- scan_data(40)$rows
  rows$spread <- rnbinom(40, 2, mu = 5)
  rows$clumped <- rbinom(40, 10, rbeta(40, 2, 2)) / 10
  for (fit in list(
    qglm(hit ~ x, binomial, rows),
    qglm(clumped ~ x, quasibinomial, rows, rep(10, 40)),
    qglm(spread ~ x, quasipoisson, rows),
    qglm(size ~ x, Gamma, rows, w),
    qglm(size ~ x, inverse.gaussian, rows)
  )) {
    null <- collinearity_null(fit)
    e <- bootstrap_sampler(null)(2000)
    expect_lt(abs(mean(e)) / sd(e), 0.015)
    variance <- null_counts(null)$dispersion %||% (null$pearson / null$df)
    # Only the direction of a draw matters, so it need not have the dispersion.
    expect_lt(min(abs(var(c(e)) / c(1, variance) - 1)), 0.03)
  }
})

test_that("resampling stops at the hit that makes enough", {
  d <- scan_data()
  run <- function(...) {
    set.seed(1)
    collinearity_test(hit ~ x, d$v, d$rows, "bootstrap", family = binomial, ...)
  }
  whole <- run(early_stop = FALSE)
  last <- which(whole$monte_carlo$maxima * 60 >= whole$statistic)[100]
  expect_equal(run()$monte_carlo$draws, last)
  expect_equal(run()$p.value, 100 / last)
  expect_output(print(run()), "stopped early")
})

test_that("importance sampling finds the exact chance of overlapping caps", {
  # In a plane, the direction of a Gaussian vector is a uniform angle, and its
  # squared length a beta share of the whole.
  set.seed(1)
  n <- 30
  plane <- qr.Q(qr(cbind(1, rnorm(n), rnorm(n))))[, 2:3]
  angles <- c(0, 0.05, 0.15, 0.3)
  v <- plane %*% rbind(cos(angles), sin(angles))
  y <- 9 * v[, 2] + rnorm(n)
  test <- collinearity_test(y ~ 1, v, calibration = "gaussian", draws = 4000)
  nearest <- apply(cos(outer(angles, pi * (1:20000) / 20000, "-"))^2, 2, max)
  exact <- mean(pbeta(
    test$statistic / n / nearest,
    1,
    (n - 3) / 2,
    lower.tail = FALSE
  ))
  error <- test$monte_carlo$relative_error
  expect_lt(exact, 1e-6)
  expect_lt(error, 0.02)
  expect_lt(abs(test$p.value / exact - 1), 3 * error)
  expect_output(print(test), "importance sampling")
})

test_that("the number of threads changes no bit", {
  d <- scan_data(500, 1200)
  fit <- qglm(hit ~ x, binomial, d$rows)
  for (name in c("saddlepoint", resampled_calibrations)) {
    run <- function(threads) {
      withr::local_options(quasifit.threads = threads)
      set.seed(1)
      collinearity_test(fit, d$v, calibration = name, draws = 64)
    }
    expect_identical(run(2), run(1))
  }
})

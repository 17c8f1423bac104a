# The share of 150 true nulls that a calibration rejects at the 5% level.
false_rejections <- function(draw_fit, v, calibration) {
  set.seed(1)
  mean(replicate(150, {
    collinearity_test(draw_fit(), v, calibration = calibration)$p.value <= 0.05
  }))
}

test_that("overdispersion that grows with the trials is allowed for", {
  set.seed(2)
  trials <- round(200^(1:200 / 200))
  v <- matrix(rnorm(200 * 100), 200)
  draw_fit <- function() {
    y <- rbinom(200, trials, rbeta(200, 3, 7)) / trials
    qglm_fit(rep(1, 200), y, trials, family = quasibinomial())
  }
  expect_gt(false_rejections(draw_fit, v, "beta"), 0.5)
  expect_lte(false_rejections(draw_fit, v, "saddlepoint"), 0.06)
})

test_that("a spread that follows one of many null columns is allowed for", {
  set.seed(2)
  x <- matrix(rnorm(100 * 8), 100)
  draw_fit <- function() qglm_fit(cbind(1, x), x[, 1] + x[, 3] * rnorm(100))
  v <- x * x[, 3]
  expect_gt(false_rejections(draw_fit, v, "beta"), 0.4)
  expect_lte(false_rejections(draw_fit, v, "saddlepoint"), 0.06)
})

test_that("the variance model of a weighted fit equals that of glm()", {
  d <- scan_data(100)
  fit <- settled_glm(size ~ x, gaussian, d$rows, weights = w)
  g <- plain_geometry(fit, d$v)
  squares <- g$r^2 / (1 - rowSums(g$q^2))
  curve <- function(x) poly(qnorm((rank(x) - 0.5) / 100), 2)
  expected <- glm(
    squares ~ curve(x) + curve(w) + log(w),
    quasipoisson,
    d$rows,
    epsilon = 1e-14
  )
  expect_equal(
    fitted_variances(collinearity_null(fit)),
    unname(fitted(expected)),
    tolerance = 1e-7
  )
})

test_that("other responses use the residuals' law and the variance model", {
  d <- scan_data(50, 1)
  v <- d$v + 2 * d$rows$size * d$rows$x
  fit <- settled_glm(size ~ x + g, gaussian, d$rows)
  g <- plain_geometry(fit, v)
  e <- g$r / sqrt(mean(g$r^2))
  cumulants <- function(theta) {
    m <- exp(outer(theta, e)) %*% cbind(1, e, e^2) / length(e)
    cbind(log(m[, 1]), m[, 2] / m[, 1], m[, 3] / m[, 1] - (m[, 2] / m[, 1])^2)
  }
  guard <- sum(g$u^2 * plain_variances(fit, g))
  expect_gt(guard, sum(g$r^2) / g$df)
  expected <- plain_saddlepoint(g$u[, 1], g$z / sqrt(guard), cumulants)
  expect_equal(
    collinearity_test(fit, v)$log.p.value,
    log(expected),
    tolerance = 1e-6
  )
})

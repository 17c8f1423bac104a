# Reference values are from quadrature in 30-digit arithmetic.
test_that("both tails match high-precision values", {
  expect_ratio_one(
    plandau(c(-2, 0, 1, 10, 100, 1e6), 0, pi / 2, lower.tail = FALSE),
    c(
      0.95490621454262,
      0.634761298487625,
      0.48771940124313,
      0.111875515960484,
      0.0103805996419256,
      1.00001294129541e-6
    )
  )
  x <- c(-4.9, -5.01, -6, -10)
  expect_ratio_one(
    dlandau(x, log = TRUE),
    -c(512.938441141406, 610.100073893367, 2898.59630969419, 1554052.00804613),
    1e-13
  )
  expect_ratio_one(
    plandau(x, log.p = TRUE),
    -c(519.636310714089, 616.970577814655, 2907.02125987386, 1554066.71600972),
    1e-13
  )
  expect_ratio_one(plandau(1e308, lower.tail = FALSE), 2 / pi / 1e308)
  expect_equal(dlandau(1e300, log = TRUE), log(2 / pi) - 600 * log(10))
})

test_that("the density integrates to the distribution function", {
  area <- integrate(dlandau, -1, 7, location = 2, scale = 3)$value
  expect_equal(area, diff(plandau(c(-1, 7), 2, 3)))
})

test_that("quantiles invert probabilities in every form", {
  x <- c(-4.5, -1, 0.3, 8, 1e5, 1e30)
  for (lower in c(TRUE, FALSE)) {
    log_p <- plandau(x, lower.tail = lower, log.p = TRUE)
    expect_ratio_one(qlandau(log_p, lower.tail = lower, log.p = TRUE), x)
  }
  far <- c(-5.2, -9, -400)
  expect_ratio_one(qlandau(plandau(far, log.p = TRUE), log.p = TRUE), far)
  expect_equal(plandau(qlandau(c(0.1, 0.9), 2, 3), 2, 3), c(0.1, 0.9))
})

test_that("R's conventions hold", {
  expect_identical(plandau(c(-Inf, Inf, NA, NaN)), c(0, 1, NA, NaN))
  expect_identical(dlandau(c(-Inf, Inf, -1e300)), c(0, 0, 0))
  expect_identical(qlandau(c(0, 1)), c(-Inf, Inf))
  expect_identical(dlandau(numeric(), 1:3), numeric())
  expect_equal(plandau(1:4, 0:1), plandau(c(1, 1, 3, 3)))
  expect_identical(dim(dlandau(diag(2))), c(2L, 2L))
  expect_warning(expect_identical(qlandau(2), NaN), class = "quasifit_warning")
  expect_warning(dlandau(1, scale = -1), class = "quasifit_nan_produced")
  expect_error(plandau("1"), class = "quasifit_bad_argument")
  withr::local_seed(1)
  expect_length(rlandau(c(5, 5), location = 1:3), 2)
  expect_gt(ks.test(rlandau(2000, 1, 2), plandau, 1, 2)$p.value, 0.01)
})

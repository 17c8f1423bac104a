# A factor is kept as codes and a dgCMatrix as its entries. Both must give what
# the same columns give as an ordinary matrix.

many_levels <- function(n = 1200, levels = 40) {
  data <- data.frame(
    x = rnorm(n, 50),
    z = runif(n),
    g = sample(gl(levels, 1, n)),
    h = sample(gl(7, 1, n)),
    site = sample(30, n, TRUE),
    w = sample(0:3, n, TRUE)
  )
  effect <- rnorm(levels, 1, 0.3)[data$g]
  data$y <- rnbinom(n, 4, mu = exp(effect + data$z / 2))
  data
}

three_ways <- function(formula, family, data) {
  skip_if_not_installed("Matrix")
  x <- model.matrix(formula, data)
  intercept <- attr(terms(formula), "intercept") == 1
  from_matrix <- function(x) {
    qglm_fit(x, data$y, data$w, family = family, intercept = intercept)
  }
  suppressWarnings(
    list(
      dense = from_matrix(x),
      sparse = from_matrix(Matrix::Matrix(x, sparse = TRUE)),
      codes = qglm(formula, family, data, weights = w)
    ),
    classes = "quasifit_separation"
  )
}

expect_as_dense <- function(fits, cluster) {
  for (fit in fits[c("sparse", "codes")]) {
    expect_same_fit(fit, fits$dense, 1e-10)
    expect_equal(
      unname(fitted(fit)),
      unname(fitted(fits$dense)),
      tolerance = 1e-10
    )
    expect_identical(fit$separation$count, fits$dense$separation$count)
    for (type in c("HC0", "HC1", "HC2", "HC3", "CR0", "CR2", "CR3")) {
      by <- if (startsWith(type, "CR")) cluster
      expect_equal(
        vcov(fit, type = type, cluster = by),
        vcov(fits$dense, type = type, cluster = by),
        tolerance = 1e-10
      )
    }
  }
}

test_that("factors with many levels give the fit of glm()", {
  set.seed(1)
  data <- many_levels()
  for (formula in c(y ~ x + g + h * z, y ~ 0 + g + g:z + x)) {
    fits <- three_ways(formula, quasipoisson(), data)
    oracle <- converged_glm(formula, quasipoisson, data, weights = w)
    expect_same_fit(fits$codes, oracle)
    expect_as_dense(fits, data$site)
  }
})

test_that("sum-to-zero contrasts of many levels stay sparse", {
  set.seed(7)
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  data <- transform(many_levels(), site = factor(site))
  for (formula in c(y ~ x + g + site + h, y ~ g * z)) {
    fits <- three_ways(formula, quasipoisson(), data)
    oracle <- converged_glm(formula, quasipoisson, data, weights = w)
    expect_same_fit(fits$codes, oracle)
    expect_as_dense(fits, data$site)
    new <- transform(data[1:9, ], g = replace(g, 2, NA))
    expect_equal(predict(fits$codes, new), predict(oracle, new))
  }
  frame <- model.frame(y ~ g, data)
  chunk <- design_chunk(terms(frame), frame)
  expect_lt(object.size(chunk), object.size(dense_design(chunk)) / 10)
  # The first part has only the level whose row of contrasts is full.
  expect_as_bound(y ~ x + g, unname(split(data, data$g != 40)))
})

test_that("robust covariances of a sparse fit are the sandwich package's", {
  skip_if_not_installed("sandwich")
  set.seed(2)
  data <- many_levels()
  fit <- qglm(y ~ z + g, quasipoisson, data)
  oracle <- converged_glm(y ~ z + g, quasipoisson, data)
  expect_equal(vcov(fit, type = "HC3"), sandwich::vcovHC(oracle, "HC3"))
  expect_equal(
    vcov(fit, type = "CR0", cluster = data$site),
    sandwich::vcovCL(oracle, data$site, type = "HC0", cadjust = FALSE)
  )
})

test_that("nested factors and empty cells are aliased as by lm()", {
  set.seed(3)
  data <- many_levels()
  data$region <- factor(as.integer(data$g) %% 5)
  data$level_mean <- ave(data$x, data$g)
  data$h[data$region == 2 & data$h == 3] <- 4
  data$w[data$g == 11] <- 0
  formulas <- c(
    y ~ region + g,
    y ~ g + region + level_mean + z,
    y ~ level_mean + g,
    y ~ region * h
  )
  for (formula in formulas) {
    fits <- three_ways(formula, quasipoisson(), data)
    aliased <- is.na(coef(lm(formula, data, weights = w)))
    expect_true(any(aliased))
    expect_identical(is.na(coef(fits$codes)), aliased)
    expect_as_dense(fits, data$site)
  }
})

test_that("levels whose counts are all zero go to minus infinity", {
  set.seed(4)
  data <- many_levels()
  empty <- data$g %in% c(5, 17, 40)
  data$y[empty] <- 0
  expect_warning(
    qglm(y ~ z + g, quasipoisson, data),
    "g5, g17, g40",
    class = "quasifit_separation"
  )
  fits <- three_ways(y ~ z + g, quasipoisson(), data)
  rest <- converged_glm(y ~ z + g, quasipoisson, data[!empty, ], weights = w)
  estimates <- coef(fits$codes)
  expect_identical(unname(estimates[c("g5", "g17", "g40")]), rep(-Inf, 3))
  expect_close(estimates[is.finite(estimates)], coef(rest))
  expect_as_dense(fits, data$site)
})

test_that("a separated reference level leaves the slopes finite", {
  set.seed(5)
  data <- many_levels()
  data$y <- as.double(data$y > 3 & data$g != 1 | data$g == 9)
  fits <- three_ways(y ~ z + g, quasibinomial(), data)
  kept <- data[!data$g %in% c(1, 9), ]
  rest <- converged_glm(y ~ z + g, quasibinomial, kept, weights = w)
  expect_identical(unname(coef(fits$codes)[c(1, 3)]), c(-Inf, Inf))
  expect_close(coef(fits$codes)["z"], coef(rest)["z"])
  expect_as_dense(fits, data$site)
})

test_that("levels too rare for the starting subsample are fitted", {
  set.seed(6)
  n <- 60000
  g <- factor(c(sample(50, n - 100, TRUE), rep(51:100, 2)))
  y <- rpois(n, 3) + 1
  fit <- function(threads) {
    withr::local_options(quasifit.threads = threads)
    coef(qglm(y ~ 0 + g, quasipoisson))
  }
  expect_close(fit(1), log(tapply(y, g, mean)), 1e-10)
  expect_identical(fit(2), fit(1))
})

test_that("a sparse matrix that is too wide or not finite is refused", {
  skip_if_not_installed("Matrix")
  wide <- Matrix::sparseMatrix(1:3, 1:3, x = 1, dims = c(3, 10001))
  expect_error(qglm_fit(wide, 1:3), "10000", class = "quasifit_too_large")
  holed <- Matrix::sparseMatrix(1:4, c(1, 1, 2, 2), x = c(1, 2, NA, 1))
  expect_error(qglm_fit(holed, 1:4), class = "quasifit_bad_data")
})

test_that("a model that is too wide is refused before its contrasts are made", {
  data <- data.frame(y = 1:6000, a = factor(1:6000), b = factor(6000:1))
  unwanted <- function(...) stop("The contrasts were made.")
  for (formula in c(y ~ a + b, y ~ a * b)) {
    expect_error(
      qglm(formula, poisson, data, contrasts = list(a = unwanted)),
      class = "quasifit_too_large"
    )
  }
})

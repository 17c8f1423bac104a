rows <- overdispersed_rows()
fit <- qglm(y ~ x + g, quasipoisson, rows, weights = w, offset = o)
oracle <- converged_glm(y ~ x + g, quasipoisson, rows, weights = w, offset = o)

test_that("HC0 to HC3 are sandwich's", {
  skip_if_not_installed("sandwich")
  probit <- qglm(y > 3 ~ x + g, binomial("probit"), rows)
  peer <- converged_glm(y > 3 ~ x + g, binomial("probit"), rows)
  for (type in c("HC0", "HC1", "HC2", "HC3")) {
    expect_equal(vcov(fit, type = type), sandwich::vcovHC(oracle, type))
    expect_equal(vcov(probit, type = type), sandwich::vcovHC(peer, type))
  }
  expect_close(
    standard_errors(qglm(
      count ~ insecticide,
      quasipoisson,
      insects,
      vcov = "HC0"
    )),
    c(0.1059396235, 0.1534172216, 0.3155725279, 0.2277083427)
  )
})

# clubSandwich, on the whitened working regression.
whitened <- function(fit) {
  root <- sqrt(fit$weights)
  x <- root * model.matrix(fit)
  lm(drop(x %*% coef(fit)) + root * fit$residuals ~ 0 + x)
}

test_that("clustered covariances and tests are clubSandwich's", {
  skip_if_not_installed("clubSandwich")
  for (type in c("CR0", "CR3")) {
    peer <- clubSandwich::vcovCR(oracle, rows$id, type)
    expect_close(vcov(fit, type = type, cluster = ~id), as.matrix(peer), 1e-7)
  }
  clustered <- update(fit, cluster = id)
  linear <- whitened(oracle)
  peer <- clubSandwich::vcovCR(linear, rows$id, "CR2")
  expect_close(vcov(clustered), as.matrix(peer), 1e-7)
  expect_close(
    coef(summary(clustered))[, 4],
    clubSandwich::coef_test(linear, peer)$p_Satt,
    1e-6
  )
  joint <- clubSandwich::Wald_test(linear, diag(4)[3:4, ], peer)
  expected <- joint[c("Fstat", "df_denom", "p_val")]
  expect_numbers(
    drop1(clustered)["g", c("F value", "Den Df", "Pr(>F)")],
    expected,
    1e-6
  )
  expect_numbers(
    anova(clustered)["g", c("F", "Den Df", "Pr(>F)")],
    expected,
    1e-6
  )
})

test_that("the covariance chosen at the fit reaches every method", {
  unit <- data.frame(x = 0, g = "a", o = 0)
  for (robust in list(update(fit, vcov = "HC2"), update(fit, cluster = ~id))) {
    table <- coef(summary(robust))
    expect_gt(max(abs(table[, 2] / standard_errors(fit) - 1)), 0.01)
    expect_close(table[, 2], standard_errors(robust))
    expect_close(predict(robust, unit, se.fit = TRUE)$se.fit, table[1, 2])
    expect_close(
      predict(robust, unit, interval = "confidence")[, -1],
      confint(robust, 1)
    )
    expect_close(drop1(robust)["x", "Pr(>F)"], table["x", 4])
    expect_equal(vcov(robust, type = "model"), vcov(fit))
    expect_output(print(summary(robust)), "robust")
  }
})

test_that("rows that do not count change no robust covariance", {
  rows$w[1:7] <- 0
  rows$x[8] <- NA
  padded <- qglm(y ~ x + g, quasipoisson, rows, weights = w)
  clean <- update(padded, subset = -(1:8))
  for (type in c("HC1", "HC3")) {
    expect_equal(vcov(padded, type = type), vcov(clean, type = type))
  }
  expect_equal(vcov(padded, cluster = rows$id), vcov(clean, cluster = ~id))
  rest <- qglm(
    y ~ g + x,
    quasipoisson,
    separated_rows,
    subset = g != "b",
    vcov = "HC3"
  )
  expect_equal(vcov(separated_fit(vcov = "HC3"))[-2, -2], vcov(rest))
})

test_that("bad clusters are refused", {
  expect_error(
    vcov(fit, cluster = 1:5),
    "120 rows",
    class = "quasifit_bad_argument"
  )
  expect_error(
    update(fit, cluster = 1:5),
    "cluster",
    class = "quasifit_bad_data"
  )
  expect_error(vcov(fit, type = "CR2"), class = "quasifit_bad_argument")
  expect_error(
    vcov(fit, type = "HC3", cluster = ~id),
    class = "quasifit_bad_argument"
  )
  expect_error(vcov(fit, cluster = rep(1, 120)), class = "quasifit_one_cluster")
  expect_error(vcov(fit, cluster = c(NA, 2:120)), class = "quasifit_bad_data")
})

test_that("influence measures are those of a glm()", {
  rows$w[4] <- 0
  weightless <- qglm(y ~ x + I(-x) + g, quasipoisson, rows, weights = w)
  weightless_peer <- glm(
    y ~ x + I(-x) + g,
    quasipoisson,
    rows,
    weights = w,
    mustart = fitted(weightless)
  )
  rows$x[9] <- NA
  pairs <- list(
    list(fit, oracle),
    list(weightless, weightless_peer),
    list(
      qglm(y ~ x, poisson, rows, na.action = na.exclude),
      converged_glm(y ~ x, poisson, rows, na.action = na.exclude)
    )
  )
  measures <- list(
    hatvalues,
    rstandard,
    rstudent,
    cooks.distance,
    influence,
    dfbeta,
    dfbetas,
    dffits,
    covratio,
    function(x) rstandard(x, type = "pearson"),
    function(x) influence.measures(x)$infmat
  )
  for (pair in pairs) {
    for (measure in measures) {
      expect_equal(
        measure(pair[[1]]),
        suppressWarnings(measure(pair[[2]])),
        tolerance = 1e-7
      )
    }
  }
  expect_identical(dimnames(fit$R), dimnames(oracle$R))
})

test_that("separated rows have no influence", {
  fit <- separated_fit()
  rest <- qglm(y ~ g + x, quasipoisson, separated_rows, subset = g != "b")
  expect_close(hatvalues(fit), c(numeric(6), hatvalues(rest)))
  expect_close(rstudent(fit)[-(1:6)], rstudent(rest))
  expect_close(cooks.distance(fit)[-(1:6)], cooks.distance(rest))
  expect_close(dfbetas(fit)[-(1:6), -2], dfbetas(rest))
})

test_that("a fit survives saveRDS(), with or without its frame", {
  path <- withr::local_tempfile()
  for (model in c(TRUE, FALSE)) {
    original <- update(fit, cluster = id, model = model)
    saveRDS(original, path)
    restored <- readRDS(path)
    expect_equal(drop1(restored), drop1(update(fit, cluster = id)))
    expect_equal(hatvalues(restored), hatvalues(fit))
  }
})

test_that("a large fit is at most half the size of glm()'s", {
  skip_on_cran()
  withr::local_seed(1)
  data <- data.frame(matrix(rnorm(49e5), 1e5), y = rpois(1e5, 3))
  fit <- qglm(y ~ ., quasipoisson, data)
  peer <- glm(y ~ ., quasipoisson, data, start = coef(fit))
  expect_lt(object.size(fit), object.size(peer) / 2)
  expect_lt(object.size(update(fit, model = FALSE)), object.size(fit) * 0.6)
})

test_that("unusual fits have the terms, design and factor of a glm()", {
  constant <- qglm(carb ~ 1, poisson, mtcars)
  expect_identical(dim(predict(constant, type = "terms")), c(32L, 0L))
  peer <- glm(carb ~ factor(gear), poisson, mtcars)
  expect_equal(
    model.matrix(update(peer, method = qglm_fit)),
    model.matrix(peer)
  )
  wide <- matrix(sin(1:12)^3, 3)
  expect_close(abs(qglm_fit(wide, 1:3)$R), abs(glm.fit(wide, 1:3)$R))
})

test_that("a fit keeps its data only if its formula cannot find them", {
  model <- y ~ x
  fit_to <- function(own_rows) qglm(model, quasipoisson, own_rows)
  direct <- qglm(model, quasipoisson, rows)
  expect_null(direct[["data"]])
  expect_equal(vcov(fit_to(rows), cluster = ~id), vcov(direct, cluster = ~id))
  expect_equal(add1(fit_to(rows), ~ . + g), add1(direct, ~ . + g))
})

test_that("row order and the type of id do not matter", {
  data <- panel(1, keep = 0.8)
  shuffled <- data[sample(nrow(data)), ]
  ids <- list(
    paste0("caf\u00e9 ", shuffled$id),
    factor(-shuffled$id, -50:0),
    shuffled$id + 2^52,
    as.Date("2020-01-01") + shuffled$id
  )
  fits <- list(
    qgee(count ~ x, poisson, data, id = id, corstr = "exchangeable"),
    qgee(y ~ x, binomial, data, id = id, corstr = "exch", method = "pgee"),
    qgee(normal ~ x, data = data, id = id, waves = time, corstr = "ar1"),
    qgee(
      y ~ x,
      binomial,
      data,
      id = id,
      waves = time,
      corstr = "unstr",
      method = "pgee"
    )
  )
  for (k in seq_along(fits)) {
    shuffled$id <- ids[[k]]
    other <- update(fits[[k]], data = shuffled)
    expect_same_gee(other, fits[[k]])
    expect_equal(fitted(other), fitted(fits[[k]])[rownames(shuffled)])
    expect_equal(residuals(other), residuals(fits[[k]])[rownames(shuffled)])
  }
})

test_that("waves may be dates, factors or in any unit", {
  data <- panel(2, keep = 0.8)
  fit <- qgee(normal ~ x, data = data, id = id, waves = time, corstr = "ar1")
  expect_same_gee(update(fit, waves = time / 10), fit)
  expect_same_gee(update(fit, waves = as.Date("2020-01-01") + 7 * time), fit)
  expect_same_gee(update(fit, waves = factor(time, labels = letters[5:1])), fit)
  expect_error(update(fit, waves = letters[time]), class = "quasifit_bad_data")

  data$time <- data$time + runif(nrow(data), 0, 0.9)
  uneven <- update(fit, data = data)
  expect_lt(max(abs(plain_equations(uneven, data)$score)), 1e-8)
  expect_same_gee(update(uneven, waves = 86400 * time), uneven, 1e-7)
})

test_that("missing values and zero weights are as if dropped", {
  data <- panel(3)
  fit <- qgee(
    count ~ x,
    poisson,
    data[-(1:7), ],
    w,
    id = id,
    waves = time,
    corstr = "unstructured"
  )
  holed <- within(data, x[1:3] <- id[4:5] <- time[6:7] <- NA)
  other <- update(fit, data = holed, na.action = na.exclude)
  expect_same_gee(other, fit)
  expect_output(print(summary(other)), "7 observations deleted")
  expect_equal(which(is.na(residuals(other))), 1:7, ignore_attr = TRUE)
  expect_equal(predict(other, type = "response"), fitted(other))

  data$w[1:7] <- 0
  weightless <- update(fit, data = data[200:1, ])
  expect_same_gee(weightless, fit)
  expect_equal(glance(weightless), glance(fit))
  expect_equal(fitted(weightless)[200:1], predict(fit, data, "response"))
})

test_that("aliased columns and unused levels are as in glm()", {
  data <- panel(4)
  data$f <- factor(data$g, 0:2)
  fit <- qgee(
    y ~ f + x,
    binomial,
    data,
    id = id,
    corstr = "exch",
    method = "pgee"
  )
  aliased <- update(fit, . ~ . + I(2 * x))
  expect_named(which(is.na(coef(aliased))), "I(2 * x)")
  expect_same_gee(aliased, fit)
  expect_equal(vcov(aliased, complete = FALSE), vcov(fit))
  expect_equal(drop1(aliased)$Df, c(1, 0, 0))
})

test_that("the units of the response and of a column do not matter", {
  data <- panel(5)
  fit <- qgee(normal ~ g + x, data = data, id = id, corstr = "ar1")
  for (unit in c(1e-30, 1e30)) {
    other <- update(fit, I(unit * normal) ~ g + I((x + 1e4) * 1e-9))
    expect_equal(
      coef(summary(other))[-1, 3:5],
      coef(summary(fit))[-1, 3:5],
      ignore_attr = TRUE
    )
  }
})

test_that("clusters of one row inform the coefficients alone", {
  data <- panel(6)
  fit <- qgee(normal ~ x, data = data, id = seq_len(200), corstr = "ar1")
  expect_equal(coef(fit), coef(lm(normal ~ x, data)))
  expect_length(working_association(fit)$parameters, 0)
})

test_that("a correlation outside its range is held inside, with a warning", {
  set.seed(7)
  data <- data.frame(id = c(rep(1:2, each = 6), 3:42))
  data$y <- c(rep(c(-5, 5), each = 6), numeric(40)) + rnorm(52, sd = 0.1)
  expect_warning(
    fit <- qgee(y ~ 1, data = data, id = id, corstr = "exchangeable"),
    class = "quasifit_association_held"
  )
  expect_equal(working_association(fit)$parameters[[1]], 0.9)
  expect_output(print(fit), "valid range")
})

test_that("pairs of waves that never meet do not weaken the others", {
  data <- panel(8, clusters = 100)
  data <- data[data$time <= 2, ]
  data$normal <- data$normal + 3 * rnorm(100)[data$id]
  expected <- qgee(normal ~ x, data = data, id = id, corstr = "exchangeable")
  expect_same_gee(
    update(expected, waves = time + id %% 6, corstr = "toeplitz"),
    expected
  )
})

test_that("large clusters are linear, or refused at once", {
  set.seed(9)
  data <- data.frame(id = rep(1:4, each = 20000), x = rnorm(80000))
  data$y <- data$x + c(stats::filter(rnorm(80000), 0.6, "recursive"))
  fit <- qgee(y ~ x, data = data, id = id, corstr = "ar1")
  expect_equal(working_association(fit)$parameters[[1]], 0.6, tolerance = 0.03)
  expect_equal(coef(update(fit, corstr = "exch"))[["x"]], 1, tolerance = 0.02)
  expect_error(
    update(fit, corstr = "unstructured"),
    "\"ar1\"",
    class = "quasifit_too_large"
  )
  expect_error(
    qgee(y > 0 ~ x, binomial, data, id = id, corstr = "exch", method = "pgee"),
    class = "quasifit_too_large"
  )
})

test_that("data that cannot be fitted are refused by cause", {
  data <- panel(10)
  fit <- qgee(y ~ x, binomial, data, id = id, corstr = "ar1")
  expect_output(print(summary(fit)), "row order")
  refused <- function(expr, cause, pattern = NULL) {
    expect_error(expr, pattern, class = paste0("quasifit_", cause))
  }
  refused(update(fit, data = data[-1, ]), "needs_waves", "`waves`")
  refused(update(fit, id = rep(1, 200)), "one_cluster")
  refused(update(fit, data = data[0, ]), "bad_data", "no rows")
  refused(update(fit, weights = 0 * w), "bad_data")
  refused(
    update(fit, waves = replace(time, 12, 1)),
    "repeated_wave",
    "cluster 3\\."
  )
  refused(update(fit, id = NULL), "bad_argument", "`id`")
  refused(update(fit, id = 1:3), "bad_data")
  refused(update(fit, waves = time / (time > 1)), "bad_data", "`waves`")
  refused(update(fit, corstr = "banded"), "bad_argument", "`corstr`")
  refused(update(fit, method = "pgee"), "bad_argument", "correlation")
  refused(update(fit, family = poisson, method = "pgee"), "bad_family")
  refused(update(fit, family = poisson, vcov = "CR2P"), "bad_argument")
  refused(update(fit, delta = 0), "bad_argument", "`delta`")
  refused(update(fit, corstr = "fixed"), "bad_argument", "`working`")
  refused(
    update(fit, corstr = "fixed", working = diag(4)),
    "bad_argument",
    "5 waves"
  )
  refused(
    update(fit, corstr = "fixed", working = matrix(1, 5, 5)),
    "bad_argument",
    "definite"
  )
  refused(
    update(fit, y / 2 ~ x, corstr = "exch", method = "pgee"),
    "bad_data",
    "0s and 1s"
  )
  refused(update(fit, maxit = 1), "not_converged")
  refused(update(fit, . ~ 0), "bad_argument")
  refused(
    qgee(trial_formula, binomial, centre_two(), id = id, corstr = "exch"),
    "separation",
    "treatA.*method = \"pgee\""
  )
})

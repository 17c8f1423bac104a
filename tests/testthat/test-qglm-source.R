test_that("a method that reads the data again notices a changed predictor", {
  rows <- overdispersed_rows()
  fit <- qglm(y ~ x + g, quasipoisson, rows)
  lean <- update(fit, model = FALSE)
  clustered <- vcov(fit, cluster = ~id)
  expect_close(vcov(lean, type = "HC3"), vcov(fit, type = "HC3"), 1e-10)

  rows <- rows[order(rows$z), ]
  row.names(rows) <- NULL
  expect_close(vcov(fit, cluster = ~id), clustered, 1e-10)
  expect_error(vcov(lean, type = "HC3"), class = "quasifit_bad_data")

  rows <- transform(overdispersed_rows(), x = 3 * x)
  expect_error(vcov(fit, cluster = ~id), class = "quasifit_bad_data")
  expect_error(hatvalues(lean), class = "quasifit_bad_data")
  expect_error(model.matrix(lean), class = "quasifit_bad_data")
})

test_that("unchanged data pass that check, however awkward the fit", {
  rows <- overdispersed_rows()
  rows$x[5] <- NA
  rows$w[7] <- 0
  rows$exact <- exp(rows$z)
  fits <- list(
    qglm(y ~ poly(z, 2) + x + offset(o), quasi_power(), rows, weights = w),
    qglm(y ~ g + z + I(2 * z), poisson, rows, penalty = "jeffreys"),
    qglm(cbind(y, 3 * w + 1) ~ g, quasi_williams(), rows),
    qglm(1e14 * exact ~ poly(z, 2), gaussian("log"), rows),
    suppressWarnings(qglm(z > 0.3 ~ z, binomial("log"), rows)),
    qglm(y ~ x, quasi_family(function(mu) mu + mu^1.5, "log"), rows),
    qglm(1e9 * exact ~ z, gaussian("log"), rows),
    suppressWarnings(qglm(y * (g != "b") ~ g + x, poisson, rows, weights = w))
  )
  for (fit in fits) {
    lean <- fit
    lean["model"] <- list(NULL)
    expect_equal(hatvalues(lean), hatvalues(fit))
  }
})

test_that("a cluster's variable is found where its formula was written", {
  rows <- overdispersed_rows()
  fit <- qglm(y ~ x + g, quasipoisson, rows, subset = z > 0.1)
  site <- rows$g
  inside <- function(site) vcov(fit, cluster = ~site)
  expect_close(inside(rows$id), vcov(fit, cluster = ~id), 1e-10)

  by_level <- vcov(fit, type = "CR0", cluster = ~site)
  rm(rows)
  expect_close(vcov(fit, type = "CR0", cluster = ~g), by_level, 1e-10)
})

test_that("fits with a recoded variable of the same name are not nested", {
  rows <- overdispersed_rows()
  large <- qglm(y ~ x + g, quasipoisson, rows, vcov = "HC3")
  recoded <- function(...) qglm(y ~ x, quasipoisson, transform(rows, ...))
  expect_error(anova(recoded(x = z), large), class = "quasifit_not_nested")
  expect_equal(
    anova(recoded(x = 2 * x), large)[["F"]],
    anova(update(large, . ~ x), large)[["F"]]
  )
})

test_that("a covariance that is asked for is never ignored", {
  rows <- overdispersed_rows()
  fit <- qglm(y ~ x + g, quasipoisson, rows)
  expect_equal(
    tidy(fit, conf.int = TRUE, cluster = ~id),
    tidy(update(fit, cluster = id), conf.int = TRUE)
  )
  refused <- alist(
    vcov(fit, vcov = "HC3"),
    summary(fit, type = "HC3"),
    confint(fit, type = "HC3"),
    tidy(fit, type = "HC3"),
    anova(fit, vcov = "HC3"),
    drop1(fit, vcov = "HC3"),
    add1(fit, ~ . + z, cluster = ~id),
    predict(fit, se.fit = TRUE, vcov = "HC3"),
    augment(fit, se_fit = TRUE, cluster = ~id)
  )
  for (call in refused) {
    expect_error(eval(call), "Choose the cov", class = "quasifit_bad_argument")
  }
  expect_error(summary(fit, vcov = "HC9"), "`vcov` must")
})

test_that("diagnostics line up with rows that are excluded or weightless", {
  rows <- overdispersed_rows()
  rows$x[c(2, 50)] <- NA
  rows$w[c(1, 9)] <- 0
  fit <- qglm(y ~ x + g, quasipoisson, rows, w, na.action = na.exclude)
  peer <- glm(
    y ~ x + g,
    quasipoisson,
    rows[-c(1, 9), ],
    w,
    epsilon = 1e-13,
    na.action = na.exclude
  )
  expect_equal(influence(fit)[-2], influence(peer)[-2], tolerance = 1e-6)
  expect_equal(dfbeta(fit), dfbeta(peer), tolerance = 1e-6)

  # The same frame with other contrasts has another design.
  summed <- update(fit, contrasts = list(g = "contr.sum"))
  expect_equal(hatvalues(summed), hatvalues(peer), tolerance = 1e-6)
})

test_that("extractAIC() is glm()'s where there is a likelihood", {
  rows <- overdispersed_rows()
  for (family in list(poisson(), gaussian(), Gamma("log"))) {
    expect_equal(
      extractAIC(qglm(y + 1 ~ x + g, family, rows), k = 3),
      extractAIC(glm(y + 1 ~ x + g, family, rows), k = 3)
    )
  }
})

test_that("excluded rows come back under their own names", {
  rows <- overdispersed_rows()[120:21, ]
  rows$x[c(1, 50, 100)] <- NA
  lettered <- `row.names<-`(rows, paste0("plot", 1:100))
  for (data in list(rows, lettered)) {
    fit <- qglm(y ~ x + g, poisson, data, na.action = na.exclude)
    peer <- glm(y ~ x + g, poisson, data, na.action = na.exclude)
    terms <- function(fit) predict(fit, type = "terms")[, c("x", "g")]
    for (method in c(fitted, residuals, weights, predict, hatvalues, terms)) {
      expect_equal(method(fit), method(peer), tolerance = 1e-4)
    }
  }
})

test_that("arguments from the caller's frame outlive it", {
  rows <- overdispersed_rows()
  rows$x[3] <- NA
  model <- y ~ x
  inside <- function(data, by, action) {
    qglm(model, quasipoisson, data, cluster = by, na.action = action)
  }
  fit <- inside(rows, ~id, na.exclude)
  direct <- qglm(model, quasipoisson, rows, cluster = id)
  expect_equal(add1(fit, ~ . + g), add1(direct, ~ . + g))

  by <- ~id
  named <- qglm(model, quasipoisson, rows, cluster = by)
  by <- ~g
  expect_equal(add1(named, ~ . + z), add1(direct, ~ . + z))
})

test_that("step() works in a function whose formula was written outside", {
  rows <- overdispersed_rows()
  model <- y ~ x
  inside <- function(data, variance, by) {
    step(qglm(model, variance, data, cluster = by), ~ x + g + z, trace = 0)
  }
  for (family in list(quasipoisson(), quasi_negbin())) {
    direct <- qglm(model, family, rows, cluster = id)
    expect_equal(
      inside(rows, family, ~id)$anova,
      step(direct, ~ x + g + z, trace = 0)$anova
    )
  }
})

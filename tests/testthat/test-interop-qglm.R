rows <- overdispersed_rows()
fit <- qglm(y ~ x * g + z, quasipoisson, rows, weights = w)
oracle <- converged_glm(y ~ x * g + z, quasipoisson, rows, weights = w)
robust <- update(fit, vcov = "HC3")
clustered <- update(fit, cluster = id)
counts <- update(fit, family = poisson)
every_kind <- list(fit, robust, clustered, counts)

test_that("broom's tables are those of a glm(), with the fit's covariance", {
  skip_if_not_installed("broom")
  expect_equal(
    broom::tidy(fit),
    as.data.frame(broom::tidy(oracle)),
    tolerance = 1e-7
  )
  expect_numbers(broom::glance(fit)[1:8], broom::glance(oracle))
  added <- c(
    ".fitted", ".se.fit", ".resid", ".std.resid", ".hat", ".sigma", ".cooksd"
  )
  expect_numbers(
    broom::augment(fit, se_fit = TRUE)[added],
    broom::augment(oracle, se_fit = TRUE)[added]
  )
  for (model in every_kind) {
    table <- tidy(model, conf.int = TRUE, exponentiate = TRUE)
    expect_close(table$p.value, coef(summary(model))[, 4])
    expect_numbers(table[c("conf.low", "conf.high")], exp(confint(model)))
  }
})

test_that("augment() keeps incomplete and weightless rows in place", {
  rows$x[2] <- NA
  rows$w[5] <- 0
  model <- qglm(y ~ x, quasipoisson, rows, weights = w)
  table <- augment(model, data = rows)
  expect_close(table$.cooksd[-c(2, 5)], cooks.distance(model))
  expect_identical(table$.cooksd[c(2, 5)], c(NA, 0))
  expect_identical(nrow(augment(model)), 119L)
})

test_that("sandwich gives what it gives for a glm()", {
  skip_if_not_installed("sandwich")
  estimators <- list(
    sandwich::sandwich,
    sandwich::estfun,
    sandwich::bread,
    sandwich::vcovHC,
    sandwich::vcovHAC,
    sandwich::vcovOPG,
    function(x) sandwich::vcovHC(x, "HC4"),
    # It warns of any class that it does not know.
    function(x) suppressWarnings(sandwich::vcovCL(x, rows$id, type = "HC2")),
    function(x) sandwich::vcovCL(x, ~id)
  )
  for (estimator in estimators) {
    expect_close(estimator(robust), estimator(oracle), 1e-6)
  }
  rows$w[1:5] <- 0
  weightless <- qglm(y ~ x + I(-x) + g, quasipoisson, rows, weights = w)
  peer <- converged_glm(
    y ~ x + g,
    quasipoisson,
    rows,
    weights = w,
    subset = w > 0
  )
  for (type in c("HC1", "HC3", "HC4", "const")) {
    expect_equal(
      sandwich::vcovHC(weightless, type),
      sandwich::vcovHC(peer, type)
    )
  }
})

test_that("lmtest gives the tests of summary() and anova()", {
  skip_if_not_installed("lmtest")
  for (model in every_kind) {
    wald <- confint(model, method = "wald")
    expect_close(lmtest::coeftest(model), coef(summary(model)))
    expect_close(lmtest::coefci(model), wald)
    expect_close(confint(lmtest::coeftest(model)), wald)
    test <- lmtest::waldtest(model, . ~ . - x:g)
    expect_close(
      test[2, ncol(test)],
      drop1(model, test = "Wald")["x:g", "Pr(>F)"]
    )
  }
  expect_close(lmtest::coeftest(fit, vcov(robust)), coef(summary(robust)))
  expect_close(
    lmtest::lrtest(counts, update(counts, . ~ . - z))$Chisq[2],
    drop1(counts)["z", "LRT"]
  )
})

test_that("emmeans gets the fit's covariance and degrees of freedom", {
  skip_if_not_installed("emmeans")
  means <- function(model, ...) {
    suppressMessages(emmeans::emmeans(model, "g", at = list(x = 0, z = 0), ...))
  }
  for (model in every_kind) {
    contrasts <- summary(
      emmeans::contrast(means(model), "trt.vs.ctrl"),
      adjust = "none"
    )
    expect_numbers(
      contrasts[c(2, 3, 5, 6)],
      coef(summary(model))[c("gb", "gc"), ]
    )
  }
  expect_numbers(
    summary(means(fit, type = "response"))[2:3],
    summary(means(oracle, type = "response"))[2:3]
  )
  expect_close(summary(means(fit, vcov. = "HC3"))$SE, summary(means(robust))$SE)
  expect_close(
    summary(means(fit, vcov. = vcov(robust)))$SE,
    summary(means(robust))$SE
  )
  limit <- summary(emmeans::emmeans(separated_fit(), "g", at = list(x = 0)))
  rest <- qglm(y ~ g + x, quasipoisson, separated_rows, subset = g != "b")
  expect_identical(limit$emmean[2], NA_real_)
  expect_numbers(
    limit[-2, -1],
    summary(emmeans::emmeans(rest, "g", at = list(x = 0)))[-1]
  )
})

test_that("car's tests are those of a glm(), or of the fit's covariance", {
  skip_if_not_installed("car")
  for (type in 2:3) {
    expect_numbers(
      car::Anova(fit, type)[2:3],
      car::Anova(oracle, type, "F")[1:4, 3:4],
      1e-6
    )
    expect_numbers(
      car::Anova(fit, type, "LR")[c(2, 1, 3)],
      car::Anova(oracle, type),
      1e-6
    )
    wald <- suppressMessages(car::Anova(
      oracle,
      type,
      "Wald",
      vcov. = vcov(robust)
    ))
    expect_close(
      car::Anova(robust, type)$`F value`,
      tail(wald$Chisq / wald$Df, 4)
    )
  }
  for (model in every_kind) {
    test <- car::linearHypothesis(model, c("x:gb", "x:gc"))
    expected <- drop1(model, test = "Wald")["x:g", "Pr(>F)"]
    expect_close(test[2, ncol(test)], expected)
    expect_close(
      car::Anova(model, test.statistic = "Wald")["x:g", "Pr(>F)"],
      expected
    )
  }
  given <- suppressMessages(car::Anova(fit, vcov. = vcov(robust)))
  expect_close(given$F[1:4], car::Anova(robust)$`F value`)
  expect_equal(
    suppressMessages(car::vif(fit)),
    suppressMessages(car::vif(oracle))
  )
  expect_error(
    car::linearHypothesis(separated_fit(), "x"),
    class = "quasifit_separation"
  )
})

test_that("multcomp uses t and the fit's covariance", {
  skip_if_not_installed("multcomp")
  for (model in list(fit, robust, counts)) {
    test <- summary(multcomp::glht(model), test = multcomp::univariate())$test
    # multcomp rounds the smallest p-values to zero.
    expect_lt(max(abs(test$pvalues - coef(summary(model))[, 4])), 1e-12)
  }
  additive <- update(clustered, . ~ x + g)
  pairs <- multcomp::glht(additive, multcomp::mcp(g = "Dunnett"))
  expect_close(vcov(pairs), vcov(additive)[3:4, 3:4])
  expect_identical(pairs$df, floor(min(summary(additive)$test.df)))
  expect_error(multcomp::glht(separated_fit()), class = "quasifit_separation")
})

test_that("insight reads the fit", {
  skip_if_not_installed("insight")
  for (model in every_kind) {
    expect_close(insight::get_varcov(model), vcov(model))
    expect_close(
      insight::get_statistic(model)$Statistic,
      coef(summary(model))[, 3]
    )
    expect_close(insight::get_df(model, "wald"), min(summary(model)$test.df))
    expect_close(
      as.data.frame(insight::get_predicted(model, ci = 0.95))$SE,
      predict(model, type = "response", se.fit = TRUE)$se.fit
    )
  }
  expect_equal(insight::get_parameters(fit), insight::get_parameters(oracle))
  expect_identical(
    insight::find_predictors(fit),
    insight::find_predictors(oracle)
  )
  expect_identical(insight::n_obs(fit), 120L)
})

test_that("marginaleffects gives a glm()'s slopes, with the fit's covariance", {
  local_marginaleffects()
  slopes <- function(model, vcov = TRUE) {
    found <- marginaleffects::avg_slopes(model, newdata = rows, vcov = vcov)
    c(found$estimate, found$std.error)
  }
  for (model in list(fit, robust, clustered)) {
    expect_close(slopes(model), slopes(oracle, vcov = vcov(model)), 1e-4)
  }
  expect_close(slopes(fit, vcov = "HC3"), slopes(robust), 1e-6)
  expect_close(
    marginaleffects::predictions(robust, type = "link")$std.error,
    predict(robust, se.fit = TRUE)$se.fit,
    1e-5
  )
})

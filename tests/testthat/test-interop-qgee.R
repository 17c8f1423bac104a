test_that("emmeans gets each contrast's error and degrees of freedom", {
  skip_if_not_installed("emmeans")
  data <- panel(8, clusters = 12, keep = 0.7)
  fit <- qgee(
    y ~ factor(g) + x + I(2 * x),
    binomial,
    data,
    id = id,
    corstr = "exch",
    method = "pgee"
  )
  means <- emmeans::emmeans(fit, "g", data = data)
  difference <- summary(emmeans::contrast(means, "revpairwise"))
  expect_equal(
    unlist(difference[2:6]),
    coef(summary(fit))[2, ],
    ignore_attr = TRUE
  )
  expect_equal(
    as.matrix(summary(means, type = "response")[c(2, 5, 6)]),
    predict(
      fit,
      data.frame(g = 0:1, x = mean(data$x)),
      "response",
      interval = "confidence"
    ),
    ignore_attr = TRUE
  )
})

test_that("marginaleffects gets the delta method's answer", {
  local_marginaleffects()
  data <- panel(9)
  fit <- qgee(count ~ g + x, poisson, data, id = id, corstr = "exch")
  effect <- marginaleffects::avg_comparisons(
    fit,
    variables = "g",
    newdata = data
  )
  at <- function(g) {
    x <- cbind(1, g, data$x)
    colMeans(x * drop(exp(x %*% coef(fit))))
  }
  gradient <- at(1) - at(0)
  expect_equal(effect$estimate, gradient[[1]])
  expect_equal(
    effect$std.error,
    sqrt(sum(gradient * vcov(fit) %*% gradient)),
    tolerance = 1e-5
  )
})

test_that("lmtest gets each coefficient's degrees of freedom", {
  skip_if_not_installed("lmtest")
  fit <- qgee(y ~ g + x + I(2 * x), binomial, panel(1, clusters = 8), id = id)
  expect_equal(lmtest::coeftest(fit)[1:3, 4], coef(summary(fit))[, 5])
  expect_equal(lmtest::coefci(fit), confint(fit))
  expect_equal(
    lmtest::coefci(fit, vcov. = vcov(fit, "CR0")),
    confint(fit, vcov = "CR0")
  )
})

test_that("car, lmtest and multcomp give the fit's own tests", {
  for (package in c("car", "lmtest", "multcomp")) {
    skip_if_not_installed(package)
  }
  data <- panel(2, clusters = 14, keep = 0.8)
  fit <- binary_gee(data, formula = y ~ g * x + factor(time), corstr = "exch")
  same <- function(a, b) expect_equal(a, b, ignore_attr = TRUE)
  own <- drop1(fit, c("g", "x", "factor(time)", "g:x"))
  same(car::Anova(fit, type = 3), own)
  same(car::Anova(fit)[3:4, ], own[3:4, ])
  plain <- car::Anova(fit, vcov. = "CR0")
  same(plain$F * plain$Df, car::Anova(fit, vcov. = vcov(fit, "CR0"))$Chisq)
  same(car::linearHypothesis(fit, paste0("factor(time)", 2:5)), own[3, ])
  end <- confint(fit)["x", 2]
  same(car::linearHypothesis(fit, paste("x =", end))$`Pr(>F)`, 0.05)
  same(car::linearHypothesis(fit, diag(8)[3, ], end)$`Pr(>F)`, 0.05)
  smaller <- update(fit, . ~ . - factor(time))
  same(lmtest::waldtest(fit, smaller)[2, -(1:2)], own[3, c(3, 2, 4)])
  same(multcomp::glht(fit, "x = 0")$df, floor(min(tidy(fit)$df)))
  same(car::Anova(update(fit, . ~ g * x + I(2 * x)))$Df, c(1, 0, 0, 1))
})

test_that("emmeans does not lend the fit's df to another covariance", {
  skip_if_not_installed("emmeans")
  fit <- binary_gee(panel(3, clusters = 12))
  means <- function(vcov) summary(emmeans::emmeans(fit, "g", vcov. = vcov))
  expect_equal(means(vcov(fit, "CR0")), means("CR0"))
})

test_that("anova() tests each term in the model of the terms so far", {
  data <- panel(1)
  fit <- qgee(
    count ~ x + factor(time) + g,
    poisson,
    data,
    id = id,
    corstr = "exch"
  )
  smaller <- update(fit, . ~ . - g)
  smallest <- update(fit, . ~ x)
  table <- anova(fit)
  expect_equal(table$F[1], coef(summary(smallest))["x", "t value"]^2)
  expect_equal(table[2, ], drop1(smaller)[2, ], ignore_attr = TRUE)
  expect_equal(
    table[2:3, ],
    anova(smallest, smaller, fit)[2:3, ],
    ignore_attr = TRUE
  )
  expect_equal(anova(fit, smaller)$F, anova(smaller, fit)$F)
  expect_equal(drop1(fit, ~g)$`Pr(>F)`, coef(summary(fit))["g", 5])
})

test_that("nesting is judged by the columns' span, not their names", {
  data <- panel(2)
  line <- qgee(normal ~ time, data = data, id = id)
  free <- update(line, . ~ factor(time))
  by_name <- drop1(update(line, . ~ time + factor(time)))[2, ]
  expect_equal(anova(line, free)[2, ], by_name, ignore_attr = TRUE)
  expect_equal(by_name$Df, 3)
  for (other in list(
    update(line, . ~ x + g),
    update(free, subset = id > 1),
    update(free, offset = x)
  )) {
    expect_error(anova(line, other), class = "quasifit_not_comparable")
  }
})

test_that("a test with too few clusters is NA", {
  fit <- qgee(normal ~ factor(time), data = panel(3, clusters = 3), id = id)
  expect_equal(unlist(drop1(fit)), c(4, NA, NA, NA), ignore_attr = TRUE)
})

test_that("an interval for a prediction is that of the same contrast", {
  data <- panel(4, clusters = 12)
  fit <- qgee(
    y ~ g + x,
    binomial,
    data,
    id = id,
    corstr = "exch",
    method = "pgee"
  )
  shifted <- update(fit, . ~ I(g - 1) + I(x - 2))
  new <- data.frame(g = c(1, NA, 0), x = c(2, 1, 0))
  predicted <- predict(
    fit,
    new,
    "response",
    interval = "confidence",
    level = 0.9
  )
  expected <- rbind(confint(shifted, 1, 0.9), NA, confint(fit, 1, 0.9))
  expect_equal(predicted[, -1], plogis(expected), ignore_attr = TRUE)
  expect_equal(dim(predict(fit, new[0, ], interval = "confidence")), c(0, 3))
})

test_that("qic() follows Pan's definition", {
  skip_if_not_installed("geepack")
  data <- panel(5)
  independent <- qgee(y ~ g + x, binomial, data, id = id)
  exchangeable <- update(independent, corstr = "exch")
  table <- qic(independent, exchangeable)
  peer <- geepack::QIC(geepack::geeglm(y ~ g + x, binomial, data, id = id))
  expect_equal(table$QICu[1], peer[["QICu"]], tolerance = 1e-7)
  # geepack estimates a dispersion even for a binary response.
  cic <- peer[["CIC"]] * dispersion(independent)
  expect_equal(table["independent", "CIC"], cic, tolerance = 1e-6)
  expect_equal(table$QIC, table$QICu + 2 * (table$CIC - 3))
  mu <- fitted(exchangeable)
  information <- crossprod(model.matrix(exchangeable) * sqrt(mu * (1 - mu)))
  expect_equal(table$CIC[2], sum(information * vcov(exchangeable, "CR0")))
  expect_error(
    qic(independent, update(independent, 1 - y ~ .)),
    class = "quasifit_not_comparable"
  )
})

test_that("a fit survives saving, and needs no data to stay around", {
  data <- panel(6)
  fit <- qgee(y ~ g + x, binomial, data, id = id, waves = time, corstr = "ar1")
  expected <- anova(fit, vcov = "CR3")
  rm(data)
  expect_equal(anova(unserialize(serialize(fit, NULL)), vcov = "CR3"), expected)
})

test_that("tidiers and plots describe the fit", {
  data <- panel(7)
  data$x[3] <- NA
  fit <- qgee(count ~ g + x, poisson, data, id = id, corstr = "exch")
  table <- tidy(fit, conf.int = TRUE, exponentiate = TRUE)
  expect_equal(table$conf.low, exp(confint(fit)[, 1]), ignore_attr = TRUE)
  expect_equal(glance(fit)$nobs, 199)
  expect_equal(augment(fit)$.resid, residuals(fit), ignore_attr = TRUE)
  expect_equal(
    augment(fit, data)$.fitted,
    predict(fit, data),
    ignore_attr = TRUE
  )
  withr::local_pdf(NULL)
  plot(fit, "coefficients", xlim = c(-3, 3), xaxs = "i")
  expect_equal(graphics::par("usr")[1:2], c(-3, 3))
  expect_invisible(plot(fit))
})

test_that("a misnamed choice of covariance is refused, not ignored", {
  fit <- binary_gee(panel(1))
  for (method in list(summary, confint, tidy, drop1)) {
    expect_error(method(fit, type = "CR0"), class = "quasifit_bad_argument")
  }
  for (method in list(vcov, predict, augment)) {
    expect_error(method(fit, vcov = "CR0"), class = "quasifit_bad_argument")
    expect_error(method(fit, cluster = ~g), class = "quasifit_bad_argument")
  }
})

test_that("stored predictions are those computed afresh", {
  data <- panel(2)
  data$x[3] <- NA
  data$w[5] <- 0
  fit <- binary_gee(
    data,
    weights = data$w,
    offset = data$w,
    corstr = "ar1",
    na.action = na.exclude
  )
  for (type in c("link", "response")) {
    expect_equal(predict(fit, type = type), predict(fit, NULL, type, TRUE)$fit)
  }
})

test_that("a level of `waves` that no row has keeps its place", {
  data <- panel(3)
  data$visit <- factor(data$time)
  data <- data[data$time != 3, ]
  for (corstr in c("ar1", "toeplitz")) {
    fit <- qgee(normal ~ x, data = data, id = id, waves = time, corstr = corstr)
    by_level <- update(fit, waves = visit)
    expect_same_gee(by_level, fit)
    expect_equal(drop1(by_level), drop1(fit))
    parts <- data_parts(0:1, function(k) data[data$g == k, ])
    expect_same_gee(update(by_level, data = parts), fit, 1e-7)
  }
})

test_that("variance_parameter() gives the estimate under independence", {
  data <- panel(1)
  fit <- qgee(size ~ x, quasi_power(), data, id = id, corstr = "exch")
  expected <- variance_parameter(qglm(size ~ x, quasi_power(), data))
  expect_equal(variance_parameter(fit), expected)
  expect_same_gee(update(fit, family = quasi_power(expected[[1]])), fit, 1e-7)
  expect_null(variance_parameter(binary_gee(data)))
})

test_that("an interval holds its mean when the link's interval crosses zero", {
  fit <- qgee(uptake ~ conc, Gamma, CO2, id = Plant)
  far <- data.frame(conc = -0.99 * coef(fit)[[1]] / coef(fit)[[2]])
  link <- predict(fit, far, interval = "confidence")
  expect_lt(link[, "lwr"], 0)
  expect_equal(
    c(predict(fit, far, "response", interval = "confidence")),
    c(1 / link[, "fit"], 1 / link[, "upr"], Inf),
    ignore_attr = TRUE
  )
})

test_that("a variance's unknown parameter is qglm's, and is then held", {
  data <- panel(1, clusters = 60, keep = 0.85)
  data <- data[sample(nrow(data)), ]
  data$count <- rpois(nrow(data), 2 * exp(data$x + data$normal / 4))
  data$n <- sample(5:30, nrow(data), replace = TRUE)
  data$k <- rbinom(nrow(data), data$n, plogis(data$normal))
  parts <- data_parts(split(data, data$id %% 3), identity)
  models <- list(
    list(count ~ g + x, quasi_power),
    list(count ~ g + x, quasi_negbin),
    list(cbind(k, n - k) ~ g + x, quasi_williams)
  )
  for (model in models) {
    family <- model[[2]]
    value <- unname(variance_parameter(qglm(model[[1]], family(), data)))
    fit <- qgee(model[[1]], family(), data, id = id, corstr = "exchangeable")
    given <- update(fit, family = family(value))
    expect_same_gee(fit, given, 1e-6)
    expect_same_gee(update(fit, data = parts), given, 1e-6)
    expect_equal(anova(fit), anova(given), tolerance = 1e-6)
    expect_equal(anova(update(fit, . ~ g), fit)$F[2], drop1(fit)$F[2])
    expect_error(
      qic(update(fit, . ~ g), fit),
      class = "quasifit_not_comparable"
    )
    expect_output(print(fit), "estimated under independence")
  }
})

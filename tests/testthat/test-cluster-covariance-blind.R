# Cluster 1 has a column to itself, and `twice` is aliased.
lone_fits <- function() {
  data <- panel(1, clusters = 12, keep = 0.85)
  data$lone <- as.numeric(data$id == 1)
  data$twice <- 2 * data$g
  formula <- y ~ x + lone + g + twice
  list(
    qgee(formula, data = data, id = id, corstr = "exch"),
    qgee(formula, data = data, id = id, vcov = "CR3"),
    qgee(formula, binomial, data, id = id, corstr = "exch", method = "pgee"),
    qglm(formula, data = data, cluster = id)
  )
}

lone_rows <- data.frame(x = 0, lone = 1:0, g = 1, twice = 2)

test_that("what rests on one cluster has no error, interval or test", {
  for (fit in lone_fits()) {
    blank <- function(x) unname(which(is.na(x)))
    expect_equal(blank(diag(vcov(fit))), c(3, 5))
    expect_equal(blank(confint(fit)[, 1]), c(3, 5))
    expect_false(anyNA(vcov(fit, type = "model", complete = FALSE)))
    expect_match(summary(fit)$notes, "exists for lone: a single", all = FALSE)
    expect_equal(blank(drop1(fit)[c("x", "lone"), "Pr(>F)"]), 2)
    predicted <- predict(fit, lone_rows, interval = "confidence")
    expect_equal(blank(predicted), c(3, 5))
  }
})

test_that("other packages see what rests on one cluster", {
  for (package in c("car", "emmeans", "multcomp")) {
    skip_if_not_installed(package)
  }
  local_marginaleffects()
  for (fit in lone_fits()) {
    means <- summary(emmeans::emmeans(fit, "lone", at = list(g = 1, twice = 2)))
    expect_equal(is.na(means$SE), c(FALSE, TRUE))
    p <- car::linearHypothesis(fit, "x", singular.ok = TRUE)$`Pr(>F)`
    expect_equal(p[length(p)], tidy(fit)$p.value[2])
    expect_error(multcomp::glht(fit, "x = 0"), class = "quasifit_one_cluster")
    expect_warning(
      covariance <- marginaleffects::get_vcov(fit),
      class = "quasifit_one_cluster"
    )
    expect_equal(covariance, vcov(fit, complete = FALSE))
  }
})

test_that("cluster fixed effects leave a slope its CR2 error", {
  skip_if_not_installed("clubSandwich")
  data <- panel(2, clusters = 9, keep = 0.8)
  formula <- normal ~ I(1e6 * x) + factor(id)
  peer <- clubSandwich::coef_test(lm(formula, data), "CR2", cluster = data$id)
  parts <- data_parts(0:1, function(k) data[data$g == k, ])
  for (source in list(data, parts)) {
    table <- tidy(qgee(formula, data = source, id = id))
    expect_equal(which(!is.na(table$std.error)), 2)
    expect_equal(table$std.error[2] / peer$SE[2], 1)
    expect_equal(table$df[2], peer$df[2])
    penalised <- qgee(
      y ~ x + factor(id),
      binomial,
      source,
      id = id,
      method = "pgee"
    )
    expect_equal(which(!is.na(tidy(penalised)$std.error)), 2)
  }
})

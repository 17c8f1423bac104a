rows <- overdispersed_rows(200)

test_that("Williams's correlation has its reference value", {
  fit <- germination_fit()
  expect_close(variance_parameter(fit), 0.0249379734)
  expect_close(dispersion(fit), 1)
  expect_close(
    coef(fit),
    c(-0.5354107199, 0.0700854648, 1.3297941337, -0.8195598762)
  )
  expect_close(
    standard_errors(fit),
    c(0.1937448214, 0.3114636630, 0.2781707984, 0.4352169700)
  )
  shares <- qglm(
    germinated / n ~ seed * extract,
    quasi_williams(),
    germination,
    weights = n
  )
  expect_equal(vcov(shares), vcov(fit))
  given <- quasi_williams(variance_parameter(fit))
  expect_same_fit(fit, converged_glm(formula(fit), given, germination))
  expect_equal(confint(fit), confint(germination_fit(given)))
})

test_that("an estimated power or size solves its equation under glm()", {
  slopes <- list(
    quasi_power = function(mu, p) log(mu),
    quasi_negbin = function(mu, k) mu / (k + mu)
  )
  rows$y <- withr::with_seed(2, rnbinom(200, size = 3, mu = exp(1.5 + rows$x)))
  for (name in names(slopes)) {
    family <- get(name)
    fit <- qglm(y ~ x + g, family(), rows, weights = w)
    equation <- function(value) {
      peer <- converged_glm(y ~ x + g, family(value), rows, weights = w)
      squares <- residuals(peer, "pearson")^2 / summary(peer)$dispersion
      sum((squares - 1 + hatvalues(peer)) * slopes[[name]](fitted(peer), value))
    }
    estimate <- variance_parameter(fit)
    expect_lt(
      equation(estimate * (1 - 1e-5)) * equation(estimate * (1 + 1e-5)),
      0
    )
    expect_equal(vcov(fit), vcov(update(fit, family = family(estimate))))
    from_matrix <- qglm_fit(
      model.matrix(fit),
      rows$y,
      rows$w,
      family = family()
    )
    expect_close(variance_parameter(from_matrix), estimate)
  }
})

test_that("the estimated power does not depend on the response's units", {
  fit <- qglm(y ~ x + g, quasi_power(), rows)
  expect_close(
    variance_parameter(update(fit, 1e4 * y ~ .)),
    variance_parameter(fit),
    1e-7
  )
})

test_that("parameters stop at their limits, or say why they cannot be found", {
  even <- data.frame(x = 1:12, y = round(exp(1:12 / 3)) + c(-1, 1))
  expect_identical(
    variance_parameter(qglm(y ~ x, quasi_negbin(), even)),
    c(k = Inf)
  )
  halves <- qglm(cbind(x + 10, x + 11) ~ 1, quasi_williams(), even)
  expect_identical(variance_parameter(halves), c(rho = 0))
  expect_close(dispersion(qglm(y ~ 1, quasi_negbin(), rows)), 1, 1e-6)
  expect_error(
    qglm(y ~ 1, quasi_power(), rows),
    class = "quasifit_unidentified"
  )
  expect_error(
    qglm(am ~ wt, quasi_williams(), mtcars),
    class = "quasifit_unidentified"
  )
  expect_error(glm(y ~ x, quasi_power(), rows), class = "quasifit_bad_family")
  expect_null(variance_parameter(qglm(y ~ x, poisson, rows)))
})

test_that("nested tests hold the larger model's parameter", {
  large <- qglm(y ~ x + g, quasi_power(), rows)
  small <- update(large, . ~ x)
  held <- update(large, family = quasi_power(variance_parameter(large)))
  expected <- anova(held)$F[3]
  expect_close(anova(large)$F[3], expected)
  expect_close(anova(small, large)$F[2], expected)
  expect_close(add1(small, ~ . + g)$`F value`[2], expected, 1e-6)
})

test_that("the extended quasi-likelihood matches known likelihoods", {
  expect_close(
    extended_ql(qglm(count ~ insecticide, quasipoisson, insects)),
    -140.051894
  )
  for (family in list(gaussian(), inverse.gaussian("log"))) {
    expect_close(
      extended_ql(qglm(mpg ~ wt, family, mtcars)),
      logLik(converged_glm(mpg ~ wt, family, mtcars))
    )
  }
  # With the dispersion set to 1, only Stirling's error is left.
  seeds <- germination_fit(binomial())
  at_one <- extended_ql(seeds) +
    (21 + 21 * log(seeds$deviance / 21) - seeds$deviance) / 2
  expect_close(at_one - sum(log(germination$n)), logLik(seeds), 1e-3)
  expect_identical(
    extended_ql(qglm(proportion ~ site, quasibinomial, leaf_blotch)),
    NA_real_
  )
  expect_identical(extended_ql(qglm(y ~ x, quasi_power(2), rows)), NA_real_)
})

blotch <- qglm(proportion ~ site + variety, quasibinomial, leaf_blotch)

test_that("check_variance() bins the standardised residuals", {
  check <- check_variance(blotch)
  peer <- converged_glm(formula(blotch), quasibinomial, leaf_blotch)
  bin <- ceiling(rank(fitted(peer)) / 18)
  expect_close(
    check$ratio,
    tapply(rstandard(peer, type = "pearson")^2, bin, mean)
  )
  expect_lt(check$ratio[1], check$lower[1])
  expect_output(print(check), "low")
  expect_identical(
    check_variance(qglm(count ~ insecticide, quasipoisson, insects), 10)$n,
    rep(12L, 4)
  )
  expect_identical(sum(check_variance(separated_fit())$n), 12L)
  expect_error(check_variance(blotch, 0), class = "quasifit_bad_argument")
  expect_error(check_variance(lm(y ~ x, rows)), class = "quasifit_bad_argument")
})

test_that("compare_variance() prefers Wedderburn's variance for leaf blotch", {
  comparison <- compare_variance(blotch)
  expect_identical(comparison$variance, c("binomial", "Wedderburn"))
  expect_close(comparison$pseudo_likelihood, c(130.668659, 166.552907))
  expect_close(comparison$dispersion[2], 0.988546419)
  expect_close(comparison$delta, c(2 * (166.552907 - 130.668659), 0), 1e-7)
})

test_that("each row of a comparison is that family's own fit", {
  families <- list(quasibinomial(), quasi_williams(), quasi_williams(0.1))
  for (start in families) {
    comparison <- compare_variance(germination_fit(start), families)
    fits <- lapply(families, germination_fit)
    expect_close(comparison$dispersion, vapply(fits, dispersion, 0))
    expect_close(comparison$extended_ql, vapply(fits, extended_ql, 0))
  }
  counts <- qglm(y ~ x + g, quasipoisson, rows)
  expect_close(
    compare_variance(counts)$parameter[3],
    variance_parameter(update(counts, family = quasi_power()))
  )
  expect_error(compare_variance(counts, binomial), class = "quasifit_bad_data")
  expect_error(
    compare_variance(counts, list(1)),
    class = "quasifit_bad_argument"
  )
})

test_that("plots draw their panels and restore the layout", {
  withr::local_pdf(NULL)
  panels <- 0
  hooks <- getHook("plot.new")
  withr::defer(setHook("plot.new", hooks, "replace"))
  setHook("plot.new", function() panels <<- panels + 1)
  plot(blotch)
  plot(compare_variance(blotch))
  plot(separated_fit(), "residuals", main = "Separated")
  plot(blotch, which = 4)
  expect_identical(panels, 6)
  expect_identical(par("mfrow"), c(1L, 1L))
})

test_that("a large plot hides only points that others cover", {
  withr::local_seed(1)
  x <- c(rnorm(2e4), 9)
  y <- c(rnorm(2e4), 9)
  hidden <- is_hidden(x, y)
  expect_gt(mean(hidden), 0.25)
  nearest <- vapply(
    which(hidden)[1:200],
    function(i) min(pmax(abs(x - x[i]), abs(y - y[i]))[!hidden]),
    0
  )
  expect_lt(max(nearest), 14 / 299)
})
